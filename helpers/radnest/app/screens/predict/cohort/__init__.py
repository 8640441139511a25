"""These screens take several new patients through the steps, to predict for them or to test a model.

`screens` chooses among `files`, `columns`, `outlines` and `results`. `given` reads what the user has given,
`lesions` asks which lesion is which row, and `moving_on` has the main button, which leads to the next step or
starts the work.
"""
