"""This module reads an outcome that is a measurement from its column."""

import re

import numpy as np

from radnest.cohort.columns import header_cues
from radnest.cohort.columns.dictionary import UNKNOWN, ColumnMeaning
from radnest.cohort.columns.values import Learnt, read_column
from radnest.cohort.endpoints.time_columns import unit_in_header
from radnest.cohort.reading import cells
from radnest.cohort.reading.headers import closing_unit
from radnest.cohort.reading.tables import SheetColumn
from radnest.cohort.reading.units import are_convertible, unit_spelt
from radnest.cohort.sheets import Sheet
from radnest.errors import InputError, counted

_MOST_CLASSES = 10
_DIGITS_AND_SIGNS = re.compile(r"\W*\d[\W\d]*")
_MOSTLY_NUMBERS = 0.75
_USUAL_PERCENTAGES = (0, 100)
_FAR_IN_QUARTILE_RANGES = 5
"""A value is far out if it lies so many interquartile ranges from the median: 6.7 SD, if they are normal."""
_MOST_FAR_ROWS = 5
_MUCH_OF_THE_VARIANCE = 1 / 3


def looks_measured(column: SheetColumn) -> bool:
    """Tell whether a column holds so many different numbers that they are no classes."""
    known = column.numbers.known
    odd = [column.texts[row] for row in _rows_with_odd_numbers(column)]
    are_many = len(np.unique(known)) + len(set(odd)) > _MOST_CLASSES
    return are_many and len(known) + len(odd) >= _MOSTLY_NUMBERS * len(column.filled)


def _rows_with_odd_numbers(column: SheetColumn) -> list[int]:
    """Give the rows that cannot be read, but hold nothing besides digits and signs, as (12.5) does."""
    return [row for row in column.numbers.unread if _DIGITS_AND_SIGNS.fullmatch(column.texts[row])]


def is_a_measurement(sheet: Sheet, header: str) -> bool:
    """Tell whether the outcome is a measurement: because the user says so, or else by its values."""
    stated = sheet.statement(header).kind
    if sheet.settings.positive is not None or stated not in (None, "number"):
        return False
    column = sheet.table[header]
    return looks_measured(column) or (stated == "number" and len(np.unique(column.numbers.known)) > 2)


def refuse_a_censored_time(sheet: Sheet, header: str) -> None:
    """Raise InputError for a survival time, unless the user has said that it is a plain number."""
    if sheet.statement(header).kind or not header_cues.says_time_to_event(header, unit_in_header(header)):
        return
    raise InputError(
        f"'{header}' seems to hold times to an event. Taken as a measurement, a patient who is well at the "
        "last contact would count as having had the event then. Make the column that says who had the event "
        "the outcome, and this one the time. Name them in table.outcome (--outcome) and table.time (--time). "
        f'If every patient did reach the event, say --column "{header}: number".'
    )


def read_measurements(sheet: Sheet, header: str, wanted_unit: str = "") -> tuple[np.ndarray, str]:
    """Give each row's value, or NaN, and their unit. That is `wanted_unit`, if a model has one."""
    # To leave such rows out could be to leave out all the negative outcomes.
    column = sheet.table[header]
    advice = "Type one number in each cell, with any minus sign before it"
    sheet.log.reject_cells(column, _rows_with_odd_numbers(column), "is not a plain number", advice, most=0)

    statement = sheet.statement(header)
    unit = statement.unit or closing_unit(header)
    usual = None
    if unit in (None, "%") and _is_typed_in_percent(sheet, column):
        unit = "%"
        usual = _USUAL_PERCENTAGES  # Without it, 35% would be read as 0.35.
    if unit and wanted_unit and not are_convertible(unit, wanted_unit):
        raise InputError(f"The model predicts a value in {wanted_unit}, but '{header}' is in {unit}.")
    meaning = ColumnMeaning(
        header=header, name="", role="outcome", kind="number", unit=unit, factor=statement.factor
    )
    values = read_column(sheet, meaning, Learnt(unit=wanted_unit or None, usual=usual))
    _ask_about_far_values(sheet, column, values)
    return np.where(np.isfinite(values), values, np.nan), wanted_unit or unit or ""


def describe_far_values(values: np.ndarray) -> list[str]:
    """Give a caution if a few outcomes lie so far out that they decide R²."""
    rows = _far_rows(values)
    if not rows:
        return []
    return [
        f"The outcome lies far from all others in {counted(len(rows), 'patient')}. That alone makes up "
        f"{_fraction_of_the_variance(values, rows):.0%} of its variance, so the result largely hangs on it."
    ]


def _far_rows(values: np.ndarray) -> list[int]:
    """Give the rows that lie far from the rest, if they are few and hold much of the variance."""
    known = values[np.isfinite(values)]
    if len(known) <= _MOST_CLASSES:
        return []
    low, middle, high = np.quantile(known, [0.25, 0.5, 0.75])
    rows = np.flatnonzero(np.abs(values - middle) > _FAR_IN_QUARTILE_RANGES * (high - low)).tolist()
    if not 0 < len(rows) <= _MOST_FAR_ROWS or _fraction_of_the_variance(values, rows) < _MUCH_OF_THE_VARIANCE:
        return []
    return rows


def _fraction_of_the_variance(values: np.ndarray, rows: list[int]) -> float:
    squares = (values - np.nanmean(values)) ** 2
    return float(squares[rows].sum() / np.nansum(squares))


def _ask_about_far_values(sheet: Sheet, column: SheetColumn, values: np.ndarray) -> None:
    """Ask whether each such value is a slip, as 455 for 45.5 is, unless the user has vouched for it."""
    for row in _far_rows(values):
        typed = column.typed[row]
        if cells.value_key(typed) in column.counts_as:
            continue
        right, unknown = f"{typed}={typed}", f"{typed}={UNKNOWN}"
        problem = (
            "lies so far from the other outcomes that it would largely decide the result. If it is a slip, "
            f'correct the sheet. Or say --column "{column.header}: {right}" to keep it, or "{column.header}: '
            f'{unknown}"'
        )
        sheet.log.ask(column.header, column.describe(row, problem), [right, unknown])


def _is_typed_in_percent(sheet: Sheet, column: SheetColumn) -> bool:
    """Tell whether any cell has a percent sign. Ask about the others, if all of those could be fractions."""
    numbers = column.numbers
    with_a_sign = {row for row, suffix in numbers.suffixes.items() if unit_spelt(suffix.strip()) == "%"}
    if not with_a_sign:
        return False
    bare = [row for row in np.flatnonzero(np.abs(numbers.values) > 0).tolist() if row not in with_a_sign]
    if bare and np.abs(numbers.values[bare]).max() <= 1:
        advice = "Type it with a percent sign, as other cells are"
        sheet.log.ask_about_cells(column, bare, "could be a fraction or a percentage", advice)
    return True
