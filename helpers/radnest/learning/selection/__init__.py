"""Filters and selectors. Each sees training rows alone."""
