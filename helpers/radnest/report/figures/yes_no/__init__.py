"""Figures that make sense only for a yes/no outcome, because they show two classes or a probability."""
