"""The report of a study, from its results to a web page, a manuscript and a supplement.

The study gathers its results as `evidence`. `contents` says which `sections` of results are written from
that; `methods` writes the Methods and the checklists. Sections are made of `tables`, `figures` and `prose`.
`manuscript` writes the paper around a few of those tables and figures, and the rest is the supplement. Both
are a `document`. `verdict` has the sentences that also follow training, `external` has those of an external
validation, and `pages` are the other things that a user reads.
"""
