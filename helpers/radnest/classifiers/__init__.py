"""The classifiers, each in a file of its own."""
