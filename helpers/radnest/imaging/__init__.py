"""Finding, reading and preparing scans and their outlines."""
