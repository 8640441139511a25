"""Material for teaching: the `experiments` of the lessons, and the checks of `published` tables."""
