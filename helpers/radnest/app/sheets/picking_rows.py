"""This module gives the controls that choose which rows are read, as where each structure has a row."""

from functools import partial

from radnest.app.sheets.editor import SheetEditor
from radnest.app.sheets.values import commonest_values
from radnest.app.widgets.parts import Part, button, choice, row, said, tick
from radnest.errors import counted


def first_choice_of_rows(editor: SheetEditor, header: str) -> Part:
    """Give the list that keeps the rows with one value in this column."""
    options: dict[str | None, str] = {None: "(choose)"}
    for value, rows in commonest_values(editor.inspection.columns_of_all_rows[header]).items():
        options[value] = f"{value} ({counted(rows, 'row')})"
    return choice("Keep only the rows with", options, None, lambda value: _keep(editor, header, [value]))


def row_controls(editor: SheetEditor) -> list[Part]:
    """Give ticks for the values of each column that picks rows, and a list for adding such a column."""
    controls = []
    for header in editor.settings.keep_rows:
        controls += _ticks(editor, header)

    columns = editor.inspection.columns_of_all_rows
    options: dict[str | None, str] = {None: "(choose a column)"}
    for header in editor.other_headers:
        has_repeats = header in columns and len(set(columns[header].typed)) < len(columns[header].typed)
        if has_repeats and header not in editor.settings.keep_rows:
            options[header] = header
    if len(options) == 1:
        return controls

    picking_by = editor.memory.get("picking by")
    if picking_by not in options:
        picking_by = None
    controls.append(
        choice("Read only some rows, by", options, picking_by, partial(editor.remember, "picking by"))
    )
    if picking_by:
        controls.append(first_choice_of_rows(editor, picking_by))
    return controls


def _ticks(editor: SheetEditor, header: str) -> list[Part]:
    kept = list(editor.settings.keep_rows[header])
    column = editor.inspection.columns_of_all_rows.get(header)
    rows_with = {}
    if column is not None:
        rows_with = commonest_values(column)

    def change(value: str, on: bool) -> None:
        values = [other for other in kept if other != value]
        if on:
            values.append(value)
        _keep(editor, header, values)

    ticks = []
    for value in dict.fromkeys([*kept, *rows_with]):
        label = value
        if value in rows_with:
            label = f"{value} ({rows_with[value]:,})"
        ticks.append(tick(label, value in kept, partial(change, value)))
    keep_all = button("Read all rows again", lambda: _keep(editor, header, []), key=header)
    return [row(said(f"The rows that are read, by “{header}”:"), keep_all), row(*ticks)]


def _keep(editor: SheetEditor, header: str, values: list[str]) -> None:
    rules = dict(editor.settings.keep_rows)
    rules[header] = tuple(values)
    if not values:
        del rules[header]
        editor.memory.pop("picking by", None)
    editor.change_settings(keep_rows=rules)
