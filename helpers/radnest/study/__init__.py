"""A study is a folder. This package reads and writes that folder, and runs the steps that fill it.

Begin with `study.Study`, on which the notebooks, the command line and a user's own Python all rest. A run
passes through these packages:

1. `records` holds what cannot be computed again: the inputs, the patients, the split and the test log.
2. `steps` does the work, in the order prepare, extract, train, explain and report.
3. `store` keeps finished work on disk under keys, so that nothing is done twice.
4. `sharing` makes what leaves a study: its documents, a bundle for a colleague, an external validation.

`parallel` spreads jobs over the cores, or over a `cluster`. `batch_prediction` does so for new patients.
`feature_maps` shows where in a stored tumour a leading feature is high.
"""
