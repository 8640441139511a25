"""Fitted models as plain arrays, evaluated with NumPy alone."""
