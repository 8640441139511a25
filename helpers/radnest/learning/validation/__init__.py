"""Folds, the test set, nested cross-validation and its scores."""
