"""This module gives the controls for what holds for the whole sheet: its layout, its ID and its outcome."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from radnest.app.sheets.editor import SheetEditor
from radnest.app.sheets.outcome_source import OutcomeSource
from radnest.app.sheets.values import distinct_values
from radnest.app.widgets.parts import Part, choice, tick
from radnest.cohort.columns.statements import with_statement
from radnest.cohort.columns.template import COLUMNS
from radnest.cohort.endpoints.time_columns import unit_in_header
from radnest.cohort.reading import cells
from radnest.cohort.reading.dates import are_excel_days
from radnest.cohort.reading.tables import SheetColumn
from radnest.columns import image_group
from radnest.errors import counted

_MOST_OUTCOME_VALUES = 12
_TIME_UNITS = ("days", "weeks", "months", "years")
_LIKE_A_DATE = re.compile(r"\d+[-./]\w+[-./]\d+|[A-Za-z]{3}\W+(\d+\W+)?(19|20)\d\d")
_LAST_ROW_OF_HEADERS = 20
_MOST_ROWS_OF_HEADERS = 5


def setting_controls(editor: SheetEditor, *names: str) -> list[Part]:
    """Give the control for each of these settings, unless it has none, or is shown already."""
    controls = []
    for name in names:
        if name in _CONTROLS and editor.place(name):
            controls += _CONTROLS[name](editor)
    return controls


def outcome_header(editor: SheetEditor) -> str | None:
    """Give the header of the ready outcome, if the sheet has that column."""
    name = editor.settings.outcome
    if not name:
        return None
    sheet = editor.inspection.sheet
    if sheet is None:
        return None
    return sheet.table.find(name) or sheet.headers.get(name)


def _dropdown(editor: SheetEditor, name: str, label: str, options: dict[Any, str]) -> list[Part]:
    def choose(value: Any) -> None:
        editor.change_settings(**{name: value})

    return [choice(label, options, getattr(editor.settings, name), choose)]


def _column_for(
    editor: SheetEditor, name: str, statement: str, label: str, unset: str, headers: list[str] | None = None
) -> list[Part]:
    """Give a list of headers for a setting.

    The chosen column loses any other role that it had. It gets that back if another is chosen in its place,
    so that a slip of the hand costs nothing.
    """
    earlier_roles = editor.memory.setdefault("earlier roles", {})
    earlier_events = editor.memory.setdefault("earlier events", {})

    def choose(header: str | None) -> None:
        released = getattr(editor.settings, name)
        settings = editor.settings.model_copy(update={name: None})
        if earlier_roles.get(released):
            settings = with_statement(settings, released, earlier_roles.pop(released))
        if header:
            earlier_roles[header] = editor.statement(header).role or earlier_roles.get(header)
            settings = with_statement(settings, header, statement)
        if name == "outcome":
            earlier_events[released] = editor.settings.positive
            settings = settings.model_copy(
                update={"positive": earlier_events.get(header) if header else None}
            )
        editor.change(settings)

    options: dict[str | None, str] = {None: unset}
    for header in editor.other_headers if headers is None else headers:
        options[header] = header
    stated = getattr(editor.settings, name)
    return [choice(label, _with_absent_column(editor, options, stated), stated, choose)]


def _with_absent_column(
    editor: SheetEditor, options: dict[str | None, str], stated: str | None
) -> dict[str | None, str]:
    """Add a line for a stated column that this sheet lacks, as a new cohort's may lack the model's."""
    is_in_a_file = any(table.find(stated or "") for table in editor.inspection.tables)
    if stated and not (is_in_a_file or stated in options or stated in COLUMNS):
        return options | {stated: f"(choose: there is no column {stated})"}
    return options


def _found(editor: SheetEditor, name: str, otherwise: str) -> str:
    sheet = editor.inspection.sheet
    if sheet is not None and name in sheet.headers:
        return f"(found: {sheet.headers[name]})"
    return otherwise


def _id(editor: SheetEditor) -> list[Part]:
    return _column_for(editor, "id", "id", "Patient ID", _found(editor, "id", "(choose)"))


def _date(editor: SheetEditor) -> list[Part]:
    unset = _found(editor, "treatment_date", "(none: any test set is drawn at random)")
    return _column_for(editor, "date", "date", "Treatment date", unset)


def ready_outcome_controls(editor: SheetEditor, source: OutcomeSource) -> list[Part]:
    """Give the lists for an outcome that the sheet states. Each offers only the columns that could be it."""
    if not editor.place("outcome"):
        return []
    controls = _outcome(editor, source)
    if source == "yes/no":
        return controls + setting_controls(editor, "positive")
    return controls


def _outcome(editor: SheetEditor, source: OutcomeSource | None = None) -> list[Part]:
    source = source or editor.outcome_source
    if source == "measurement":
        editor.place("positive")
        editor.place("time")
        headers = _headers_with(editor, lambda column: len(set(column.numbers.known)) > 2)
        return _column_for(editor, "outcome", "outcome", "The outcome's column", "(choose)", headers)
    if source != "time":
        headers = _headers_with(editor, _has_few_values)
        return _column_for(editor, "outcome", "outcome", "The outcome's column", "(choose)", headers)
    headers = _headers_with(editor, lambda column: _has_few_values(column) or _has_dates(column))
    controls = _column_for(
        editor, "outcome", "outcome", "The event: yes or no, or its date", "(choose)", headers
    )
    return controls + setting_controls(editor, "positive", "time", "time_unit", "competing")


def _headers_with(editor: SheetEditor, suits: Callable[[SheetColumn], bool]) -> list[str]:
    return [header for header in editor.other_headers if suits(editor.inspection.columns[header])]


def _has_few_values(column: SheetColumn) -> bool:
    return 0 < len(set(map(str.casefold, column.filled))) <= _MOST_OUTCOME_VALUES


def _has_dates(column: SheetColumn) -> bool:
    if are_excel_days(column):
        return not image_group(column.header)
    return not column.numbers.are_plain and any(map(_LIKE_A_DATE.search, column.filled))


def _time(editor: SheetEditor) -> list[Part]:
    headers = _headers_with(editor, lambda column: len(set(column.numbers.known)) > 2 or _has_dates(column))
    options: dict[str | None, str] = {None: "(choose)"}
    options |= {header: header for header in headers}
    options = _with_absent_column(editor, options, editor.settings.time)

    def choose(header: str | None) -> None:
        editor.change_settings(time=header, time_unit=None)

    return [choice("Time to it, or to the last contact", options, editor.settings.time, choose)]


def _time_unit(editor: SheetEditor) -> list[Part]:
    header = editor.settings.time
    if not header or header not in editor.inspection.columns or _has_dates(editor.inspection.columns[header]):
        return []
    found = unit_in_header(header)
    options: dict[str | None, str] = {None: f"(taken as {found})" if found else "(choose)"}
    return _dropdown(
        editor, "time_unit", "Those times are in", options | {unit: unit for unit in _TIME_UNITS}
    )


def _competing(editor: SheetEditor) -> list[Part]:
    outcome = outcome_header(editor)
    options: dict[str | None, str] = {None: "(none)"}
    if outcome and 2 < len(distinct_values(editor.inspection.columns[outcome])) <= _MOST_OUTCOME_VALUES:
        for value in distinct_values(editor.inspection.columns[outcome]):
            options[value] = f"“{value}” in the event's column"
    for header in _headers_with(editor, lambda column: _has_few_values(column) or _has_dates(column)):
        if header != outcome:
            options[header] = header
    options = _with_absent_column(editor, options, editor.settings.competing)
    return _dropdown(editor, "competing", "What can prevent it, such as death", options)


def _positive(editor: SheetEditor) -> list[Part]:
    header = outcome_header(editor)
    if header is None or _has_dates(editor.inspection.columns[header]):
        return []
    values = distinct_values(editor.inspection.columns[header])
    options: dict[str | None, str] = {None: "(choose)"}
    if any(cells.answer(value) == 1 for value in values):
        options[None] = "(yes, or 1)"
    for value in values:
        options[value] = value
    return _dropdown(editor, "positive", "The event to predict is", options)


def _sheet_of_workbook(editor: SheetEditor, name: str, label: str, unset: str) -> list[Part]:
    titles = editor.inspection.sheet_names
    if len(titles) < 2:
        return []
    return _dropdown(editor, name, label, {None: unset} | {title: title for title in titles})


def _header_rows(editor: SheetEditor) -> list[Part]:
    starts = {number: f"row {number}" for number in range(1, _LAST_ROW_OF_HEADERS + 1)}
    depths = {number: counted(number, "row") for number in range(1, _MOST_ROWS_OF_HEADERS + 1)}
    return [
        *_dropdown(editor, "header_row", "Headers start in", {None: "(find it)"} | starts),
        *_dropdown(editor, "header_rows", "Headers take", depths),
    ]


def _find_patients(editor: SheetEditor) -> list[Part]:
    words = "Keep rows together that seem to be one patient's (untick only if they are different people)"
    return [tick(words, editor.settings.find_patients, lambda on: editor.change_settings(find_patients=on))]


_CONTROLS: dict[str, Callable[[SheetEditor], list[Part]]] = {
    "id": _id,
    "outcome": _outcome,
    "positive": _positive,
    "time": _time,
    "time_unit": _time_unit,
    "competing": _competing,
    "date": _date,
    "group": partial(
        _column_for,
        name="group",
        statement="patient",
        label="Patient, if one has several rows",
        unset="(as the IDs show)",
    ),
    "site": partial(
        _column_for, name="site", statement="site", label="Hospital, if there are several", unset="(none)"
    ),
    "sheet": partial(_sheet_of_workbook, name="sheet", label="Sheet with the patients", unset="(find it)"),
    "volumes_sheet": partial(
        _sheet_of_workbook,
        name="volumes_sheet",
        label="Sheet with serial volumes",
        unset="(none, or the one called Volumes)",
    ),
    "header_row": _header_rows,
    "date_order": partial(
        _dropdown,
        name="date_order",
        label="03/04/2020 means",
        options={None: "(as the sheet shows)", "day-first": "3 April", "month-first": "March 4"},
    ),
    "decimal": partial(
        _dropdown,
        name="decimal",
        label="1,234 means",
        options={None: "(as the sheet shows)", "point": "1234", "comma": "1.234"},
    ),
    "find_patients": _find_patients,
}
