"""The checks of the five papers. Each paper has a module, whose `check` gives a section for each table."""
