"""These modules give each row its outcome: from a ready column, or from what happened after treatment."""
