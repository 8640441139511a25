"""The Methods section and the reporting checklists."""
