"""The draft of a paper, written from the record. What only the author can know is left as a marked gap.

`displays` picks its few tables and figures from the sections of results; all the rest is the supplement.
`study` writes the text for a study from its `draft`, and `external` that for an external validation. `common`
has the parts that the two share.
"""
