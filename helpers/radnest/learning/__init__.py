"""The engine: everything that learns from more than one patient, fitted on training rows alone.

A `dataset` and a protocol give the `candidate_models`. `validation` fits them in nested folds, each time
through `transforms`, `selection` and a classifier, or as one of the `named_models` that combine several.
`importance` and `descriptions` then say what the final model rests on, and how it came about.
"""
