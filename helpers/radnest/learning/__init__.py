"""Feature selection, classifiers and nested validation."""
