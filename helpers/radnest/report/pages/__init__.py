"""Pages that stand alone: the check gallery, a prediction, and the note in a bundle."""
