"""These are the controls with which a user says, by mouse, what a sheet holds.

They know nothing of notebooks, stages or studies. Each is drawn from an `editor.SheetEditor`, which holds one
reading of the sheet and the function that takes changed settings.

`study_columns` puts a study's panel together, and `new_columns` that for a model's new patients. Both are
made of `questions`, `settings` (the outcome, the ID and the layout), `headers`, `values` and `picking_rows`.
`column_rows` is the table of a study's columns, and `wording` keeps options and settings out of messages.
"""
