"""Fitted models as plain arrays, which NumPy evaluates. What is validated is the very thing that is frozen.

A row passes through `harmoniser` (ComBat), `encoder` (imputing and scaling) and one of the `scorers`; a
`pipeline` is those three. A `predictor` adds up the scores of its pipelines, and one of the `links` turns
that sum into the prediction. `shapley` gives the reasons.
"""
