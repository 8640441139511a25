"""The tables, laid out for a reader."""
