"""The report of a study, from its results to a web page and a Word file.

The study gathers its results as `evidence`. `contents` says which `sections` are written from that, and in
which order; `methods` writes the Methods and the checklists. Sections are made of `tables`, `figures` and
`prose`, and together form a `document`. `verdict` has the sentences that also follow training, `external`
is the short report of an external validation, and `pages` are the other things that a user reads.
"""
