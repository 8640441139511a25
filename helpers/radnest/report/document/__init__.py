"""A report as a document: `parts` holds what it says, and `as_html` and `as_word` write that as a file."""
