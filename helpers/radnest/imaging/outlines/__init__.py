"""Turning outlines of every format into masks."""
