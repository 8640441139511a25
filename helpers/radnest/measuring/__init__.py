"""The one path from a patient's files to a row of features, for training and prediction alike."""
