"""What a document says, and how it is written as HTML and Word."""
