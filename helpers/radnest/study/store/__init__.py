"""This package keeps a study's finished work on disk, so that a run does only what is not yet done.

1. `keys` makes the key of a piece of work from all that the work depends on.
2. `batches` stores small pieces under their keys: prepared images, rows of features and fitted folds.
   `measurements` looks up the first two of these by patient.
3. `folder` saves each step's result files, with a manifest that gives their key, and the study's records.
   `tables` writes and reads the CSV files among them, and `edits` recognises those that the user changed.
4. `disk` writes each of those files so that it is never left half written.
"""
