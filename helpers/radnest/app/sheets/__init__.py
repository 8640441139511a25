"""These are the controls with which a user says, by mouse, what a sheet holds.

They know nothing of screens or studies. Each is drawn from an `editor.SheetEditor`, which holds one reading
of the sheet and the function that takes changed settings.

`study_columns` puts them together for a study's sheet, and `new_columns` for that of a model's new patients.
Both are made of `questions`, `settings` (the outcome, the ID and the layout), `headers`, `values` and
`picking_rows`. `column_rows` is the table of a study's columns.
"""
