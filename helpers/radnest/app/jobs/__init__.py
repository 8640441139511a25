"""This package holds all that is too slow for a click. Each job is done by a process of the `background`.

A job takes `Workers` first, knows nothing of widgets, and gives plain data. `intake` reads files that have
just been given, `overview` sees where a study stands, `running` takes its steps, `results` reads and packs
what they made, and `predicting` works on one new patient. For several, `new_sheets` and `new_outlines` look
at their files, `batch` predicts, and `validating` tests the model.
"""
