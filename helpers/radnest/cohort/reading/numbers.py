"""This module reads a column's cells as numbers, in the ways that people type them."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from radnest.cohort.reading import cells
from radnest.cohort.reading.cells import Decimal

_NUMBER_IN_A_CELL = re.compile(
    r"""
    (?P<limit>[<>≤≥]=?)? \s*
    (?P<digits>[+-]?[\d.,'’ ]*\d\.?(e[+-]?\d+)?)
    (?P<suffix>\s*[^\d\s.,+/?-][^\s?]*)?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_CELLS_TRIED_FIRST = 50


@dataclass(frozen=True)
class NumberStyle:
    """This says how one file writes its numbers."""

    has_true_numbers: bool = False
    """Whether it is a workbook. There a point comes from a true number, and says nothing about typed text."""
    stated: Decimal | None = None
    """The decimal mark that the user named."""
    shown: Decimal | None = None
    """The decimal mark that the file's cells show, if any of them has a comma."""


@dataclass(frozen=True, eq=False)
class ParsedNumbers:
    """These are a column's numbers as they were typed, before any unit is converted."""

    values: np.ndarray
    """NaN stands for a cell that is empty, unread or ambiguous."""
    unread: list[int] = field(default_factory=list)
    """The rows whose cell holds something else than a number."""
    ambiguous: dict[int, str] = field(default_factory=dict)
    """The rows whose decimal mark is in doubt, each with its two readings in words."""
    limits: list[int] = field(default_factory=list)
    """The rows whose cell is a limit such as ``<1``."""
    suffixes: dict[int, str] = field(default_factory=dict)
    """What follows the number in each row that has more, such as ``%`` or `` yrs``."""

    @property
    def are_plain(self) -> bool:
        """Whether every cell that is filled holds a number and nothing else."""
        return not (self.unread or self.limits or self.suffixes)

    @cached_property
    def known(self) -> np.ndarray:
        """The values without the gaps."""
        return self.values[~np.isnan(self.values)]

    @cached_property
    def are_whole(self) -> bool:
        """Whether there are numbers, and all of them are whole."""
        for values in (self.known[:_CELLS_TRIED_FIRST], self.known):
            if (values != np.floor(values)).any():
                return False
        return len(self.known) > 0


def parse_numbers(texts: np.ndarray, style: NumberStyle) -> ParsedNumbers:
    """Read an array of cells. A column of plain numbers with decimal points is read in one step."""
    if style.has_true_numbers or (style.stated or style.shown) != "comma":
        with suppress(ValueError):
            return ParsedNumbers(_read_plain_numbers(texts))

    parts = {}
    unread = []
    for row, text in enumerate(texts):
        if cells.is_missing(text):
            continue
        match = _NUMBER_IN_A_CELL.fullmatch(cells.with_plain_digits(text))
        if match:
            parts[row] = match
        else:
            unread.append(row)

    parsed = ParsedNumbers(np.full(len(texts), np.nan), unread)
    decimal = _ColumnDecimal([match["digits"] for match in parts.values()], style)
    for row, match in parts.items():
        readings = decimal.readings(match["digits"])
        if not readings:
            parsed.unread.append(row)
        elif len(readings) > 1:
            parsed.ambiguous[row] = f"{readings[0]:g} or {readings[1]:g}"
        else:
            parsed.values[row] = readings[0]
            if match["limit"]:
                parsed.limits.append(row)
            if match["suffix"]:
                parsed.suffixes[row] = match["suffix"]
    parsed.values[np.isinf(parsed.values)] = np.nan
    return parsed


def _read_plain_numbers(texts: np.ndarray) -> np.ndarray:
    """Give NaN for empty cells and infinite numbers. Raise ValueError if a cell holds anything else."""
    try:
        values = texts.astype(float)
    except ValueError:
        values = np.where(texts == "", "nan", texts).astype(float)
    return np.where(np.isfinite(values), values, np.nan)


@dataclass(frozen=True)
class _ColumnDecimal:
    """This settles what ``1,234`` and ``1.234`` mean in one column."""

    numbers: list[str]
    style: NumberStyle

    def readings(self, text: str) -> list[float]:
        """Give what the text may mean: no number, one, or two if nothing settles its decimal mark."""
        with_point = cells.number(text, "point")
        with_comma = cells.number(text, "comma")
        if with_point is None or with_comma is None or with_point == with_comma:
            return [reading for reading in (with_point, with_comma) if reading is not None][:1]
        if self.style.has_true_numbers and "," not in text:
            return [with_point]

        decimal = self._own_decimal
        if decimal is None and "," in text:
            decimal = self.style.shown
        elif decimal is None and self.style.shown != "comma":
            decimal = "point"  # Beside decimal commas in other columns, 1.234 stays in doubt.
        if decimal == "point":
            return [with_point]
        if decimal == "comma":
            return [with_comma]
        return sorted([with_point, with_comma], key=abs)

    @cached_property
    def _own_decimal(self) -> Decimal | None:
        typed = [text for text in self.numbers if "," in text or not self.style.has_true_numbers]
        return self.style.stated or cells.decimal_shown_by(typed)


def style_of(sample: np.ndarray, has_true_numbers: bool, stated: Decimal | None) -> NumberStyle:
    """Find a file's style from a sample of its cells."""
    with_a_comma = [text for text in sample if "," in text]
    if stated or not with_a_comma:
        return NumberStyle(has_true_numbers, stated)
    with_a_point = []
    if not has_true_numbers:
        with_a_point = [text for text in sample if "." in text]
    return NumberStyle(has_true_numbers, shown=cells.decimal_shown_by(with_a_comma + with_a_point))
