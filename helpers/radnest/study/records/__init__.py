"""What a study cannot compute again: its inputs, its patients, the split and the test log."""
