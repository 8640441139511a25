"""The frozen model: its file, and predictions for new patients."""
