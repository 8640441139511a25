"""What is learned from training rows before features are selected."""
