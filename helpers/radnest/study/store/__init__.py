"""What a study can compute again, kept on disk under keys."""
