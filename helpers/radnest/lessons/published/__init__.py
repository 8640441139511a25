"""What can be recomputed from the numbers that a paper prints."""
