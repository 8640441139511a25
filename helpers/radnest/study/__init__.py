"""The study folder and its steps."""
