"""This package takes the user's sheets in: for a study, for new patients, and for an external validation.

`sheets` opens the files, `reading/` turns cells into values, `patients/` finds who each row is, `columns/`
says what each column means, and `endpoints/` gives the outcomes. `loading` puts these together for a study,
and `new_patients` for a model. `log` gathers what the user must be told or asked on the way, and
`recognition` knows a row again after the sheet was edited, by its `row_marks` and their `agreement`.
"""
