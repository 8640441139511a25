"""The limit that keeps any one patient out of a fitted model."""

FEWEST_PATIENTS = 5
"""No leaf, category or stored value of a model rests on fewer patients than this."""
