"""This module gives the controls for one column's values: their kind, their unit, and what each counts as."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from radnest.app.sheets.editor import SheetEditor
from radnest.app.widgets.parts import Part, choice, said
from radnest.cohort.columns.dictionary import UNKNOWN, ColumnMeaning
from radnest.cohort.columns.template import COLUMNS, TEMPLATE_UNITS
from radnest.cohort.reading import cells
from radnest.cohort.reading.tables import SheetColumn
from radnest.cohort.reading.units import UNITS, units_of
from radnest.errors import counted

KINDS = {
    "number": "Number",
    "category": "Category",
    "yes/no": "Yes or no",
    "date": "Date",
    "text": "Text",
    "empty": "Empty",
}
_MOST_VALUES = 30
_EXTREMES = 2
_FACTORS = (0.001, 0.01, 0.1, 10.0, 100.0, 1000.0)


def commonest_values(column: SheetColumn) -> dict[str, int]:
    """Give a column's commonest values as they were typed, each with its number of rows."""
    return dict(Counter(filter(None, column.typed)).most_common(_MOST_VALUES))


def distinct_values(column: SheetColumn) -> dict[str, int]:
    """Do the same, but count those that differ only in their capitals or spaces as the commonest spelling."""
    spelling: dict[str, str] = {}
    rows: Counter[str] = Counter()
    for value, count in commonest_values(column).items():
        rows[spelling.setdefault(cells.value_key(value), value)] += count
    return dict(rows)


def unit_in_words(unit: str) -> str:
    """Give a unit as it is printed, such as cm³."""
    return unit.replace("3", "³")


def kind_control(editor: SheetEditor, meaning: ColumnMeaning) -> list[Part]:
    """Give the list that makes codes categories. One of the template's columns has a fixed kind."""
    stated = editor.statement(meaning.header).kind
    if meaning.name in COLUMNS and not stated:
        return []
    options: dict[str | None, str] = {None: "(as its values show)"}
    options |= {"number": "Numbers", "category": "Categories or codes", "yes/no": "Yes or no"}
    return [choice("It holds", options, stated, lambda kind: editor.restate(meaning.header, kind=kind))]


def unit_control(editor: SheetEditor, header: str, name: str, found: str | None) -> list[Part]:
    """Give the list of units for a column that is read as `name`, and whose unit was taken to be `found`."""
    units = list(UNITS)
    if name in COLUMNS:
        if COLUMNS[name].holds not in TEMPLATE_UNITS:
            return []
        units = units_of(COLUMNS[name].quantity)
    options: dict[str | None, str] = {None: "(none stated)"}
    if found and not editor.statement(header).unit:
        options[None] = f"(taken as {unit_in_words(found)})"
    for unit in units:
        options[unit] = unit_in_words(unit)
    stated = editor.statement(header).unit
    return [choice("Its unit is", options, stated, lambda unit: editor.restate(header, unit=unit))]


def factor_control(editor: SheetEditor, header: str) -> Part:
    """Give the list that brings a column to another scale."""
    options: dict[float | None, str] = {None: "(nothing)", 1.0: "1: they are right as they are"}
    for factor in _FACTORS:
        options[factor] = f"{factor:g}"
    stated = editor.statement(header).factor
    return choice("Multiply its values by", options, stated, lambda by: editor.restate(header, factor=by))


def value_controls(
    editor: SheetEditor, meaning: ColumnMeaning, known_categories: Sequence[str] = ()
) -> list[Part]:
    """Give a list for each value, which merges it with another or marks it as unknown.

    `known_categories` are a model's. Of many numbers, only the odd ones and the extremes are listed.
    """
    column = editor.inspection.columns[meaning.header]
    stated = editor.statement(meaning.header).values
    rows_with = Counter(filter(None, column.typed))
    values = sorted(commonest_values(column))
    targets = list(known_categories) or values
    if meaning.kind == "yes/no":
        targets = ["yes", "no"]
    elif meaning.kind == "number":
        targets = []
        if len(rows_with) > _MOST_VALUES // 2:
            values = _extremes(column)

    controls = []
    for value in dict.fromkeys([*stated, *meaning.values, *values]):
        read_as = meaning.values.get(value, value)
        if cells.is_missing(value):
            read_as = UNKNOWN
        options: dict[str | None, str] = {None: "as it stands"}
        if value not in stated and read_as.casefold() != value.casefold():
            options[None] = f"(read as {read_as})"
        if meaning.kind == "number" and read_as == UNKNOWN and cells.number(value, "point") is not None:
            options[value] = "is a true value"
        for target in targets:
            if target != value:
                options[target] = f"counts as {target}"
        options[UNKNOWN] = "counts as unknown"
        label = f"“{value}” ({counted(rows_with[value], 'row')})"
        choose = partial(_count_as, editor, meaning.header, value)
        controls.append(choice(label, options, stated.get(value), choose, key=meaning.header))
    return controls[: 2 * _MOST_VALUES]


def outcome_value_controls(editor: SheetEditor, header: str, counts_as: Mapping[str, str]) -> list[Part]:
    """Give a line for every value of the outcome, with what it counts as. `counts_as` is as it was read."""
    column = editor.inspection.columns[header]
    positive = editor.settings.positive
    statement_for = {"event": positive or "yes", "no event": "no", UNKNOWN: UNKNOWN}
    if positive and cells.answer(positive) == 0:
        statement_for["no event"] = "yes"

    def choose(value: str, meaning: Any) -> None:
        _count_as(editor, header, value, statement_for.get(meaning))

    unclear = [one for one in editor.inspection.questions if one.column == header and one.answers]
    controls = []
    for value, rows in distinct_values(column).items():
        options = {"event": "the event", "no event": "no event", UNKNOWN: "unknown: these rows are left out"}
        if value == positive:
            options = {"event": "the event"}
        elif value == editor.settings.competing:
            options = {"a competing event": "a competing event"}
        label = f"“{value}” ({counted(rows, 'row')}) counts as"
        is_asked_about = any(repr(value) in question.text for question in unclear) and value != positive
        meaning = "(choose)" if is_asked_about else counts_as.get(value, "(choose)")
        controls.append(choice(label, options, meaning, partial(choose, value)))
    empty = int((column.typed == "").sum())
    if empty:
        controls.append(said(f"Left out, since the outcome is empty: {counted(empty, 'row')}.", "quiet"))
    return controls


def _count_as(editor: SheetEditor, header: str, value: str, target: str | None) -> None:
    """Say what a value counts as, or take that back. Values that were merged stay one category."""
    values = dict(editor.statement(header).values)
    values.pop(value, None)
    if target is not None:
        is_the_outcome = editor.settings.outcome == header
        if not is_the_outcome and target not in ("yes", "no"):
            target = values.get(target, target)
            for other in values:
                if values[other] == value:
                    values[other] = target
        values[value] = target
    editor.restate(header, values=values)


def _extremes(column: SheetColumn) -> list[str]:
    """Give the lowest and the highest numbers as they were typed, since codes for "unknown" lie there."""
    typed_for = {}
    for number, typed in zip(column.numbers.values, column.typed, strict=True):
        if not math.isnan(number):
            typed_for[number] = typed
    in_order = [typed_for[number] for number in sorted(typed_for)]
    return in_order[:_EXTREMES] + in_order[-_EXTREMES:]
