"""Intervals, tests and performance measures."""
