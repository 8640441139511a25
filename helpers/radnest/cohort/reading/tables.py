"""This module holds a table whose headers are found: named columns of text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from radnest.cohort.reading import cells
from radnest.cohort.reading.files import spelt
from radnest.cohort.reading.headers import header_key
from radnest.cohort.reading.numbers import NumberStyle, ParsedNumbers, parse_numbers
from radnest.errors import InputError, listing

NO_ROW = -1
"""In `take`, this stands for a row that the table lacks. Its cells are empty."""
_LONGEST_CELL_QUOTED = 60
_MOST_HEADERS_LISTED = 20


@dataclass(frozen=True)
class SourceFile:
    """This says where a column came from, and how that file writes numbers and dates."""

    label: str
    style: NumberStyle
    counts_from_1904: bool = False


@dataclass(frozen=True, eq=False)
class SheetColumn:
    """This is one column of a table."""

    header: str
    typed: np.ndarray
    """Each cell's text, as the file has it."""
    lines: np.ndarray
    """Each cell's row number, as the user's spreadsheet program shows it."""
    source: SourceFile
    has_header: bool = True
    band: str = ""
    """The heading over a group of headers, such as "Follow-up"."""
    counts_as: Mapping[str, str] = field(default_factory=dict)
    """The values that the user said count as others, by their `cells.value_key`."""

    @cached_property
    def texts(self) -> list[str]:
        """The cells as they count: with the user's replacements, and empty wherever they say "unknown"."""
        text_of = {}
        for typed in set(self.typed):
            text = typed
            if self.counts_as:
                text = self.counts_as.get(cells.value_key(typed), typed)
            text_of[typed] = "" if cells.is_missing(text) else text
        return [text_of[typed] for typed in self.typed]

    @cached_property
    def filled(self) -> list[str]:
        """The texts that are not empty."""
        return [text for text in self.texts if text]

    @cached_property
    def is_empty(self) -> bool:
        """Whether no cell has a value."""
        if self.counts_as:
            return not self.filled
        return all(map(cells.is_missing, self.typed))

    @cached_property
    def numbers(self) -> ParsedNumbers:
        """The cells read as numbers, as far as they are any."""
        texts = self.typed
        if self.counts_as:
            texts = np.array(self.texts, dtype=object)
        return parse_numbers(texts, self.source.style)

    def take(self, rows: np.ndarray) -> Self:
        """Give the cells at these positions."""
        is_there = rows != NO_ROW
        return replace(self, typed=np.where(is_there, self.typed[rows], ""), lines=self.lines[rows])

    def quote(self, row: int) -> str:
        """Give a cell's text for a message."""
        return f"'{self.typed[row][:_LONGEST_CELL_QUOTED]}'"

    def describe(self, row: int, problem: str) -> str:
        """Give a sentence that says where a cell is, what it holds, and what is wrong with it."""
        place = f"In {self.source.label}, row {self.lines[row]}, column '{self.header}'"
        return f"{place}: {self.quote(row)} {problem}."


@dataclass(frozen=True, eq=False)
class Table:
    """These are the columns of one sheet, or of several that were joined. There is at least one."""

    label: str
    columns: dict[str, SheetColumn]
    repeated: frozenset[str] = frozenset()
    """The headers that stand over several columns. The later ones have ``[2]`` and so on added."""

    @classmethod
    def of_one(cls, values: Mapping[str, object]) -> Self:
        """Make a table with one row from the entries of a form."""
        source = SourceFile("the form", NumberStyle(has_true_numbers=True))
        columns = {}
        for header, value in (values or {"": None}).items():
            columns[header] = SheetColumn(header, np.array([spelt(value)], object), np.array([1]), source)
        return cls(source.label, columns)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())).typed)

    def __getitem__(self, header: str) -> SheetColumn:
        return self.columns[header]

    @property
    def headers(self) -> list[str]:
        """The headers, from left to right."""
        return list(self.columns)

    def take(self, rows: np.ndarray) -> Self:
        """Give the rows at these positions."""
        return replace(self, columns={header: column.take(rows) for header, column in self.columns.items()})

    def find(self, name: str) -> str | None:
        """Give the header that a name means, forgiving case, spacing and punctuation."""
        if name in self.columns:
            return name
        fitting = self._headers_by_key.get(header_key(name), [])
        if len(fitting) == 1:
            return fitting[0]
        return None

    def require(self, name: str, setting: str) -> str:
        """Give the header that a setting names. Raise InputError, with suggestions, if there is none."""
        header = self.find(name)
        if header is None:
            raise no_such_column(name, setting, self.label, self.headers)
        return header

    @cached_property
    def _headers_by_key(self) -> dict[str, list[str]]:
        headers: dict[str, list[str]] = {}
        for header in self.columns:
            headers.setdefault(header_key(header), []).append(header)
        return headers


def no_such_column(name: str, setting: str, label: str, headers: Sequence[str]) -> InputError:
    """Give the error for a setting that names a column which is not among these headers."""
    similar = get_close_matches(name, headers, n=3)
    hint = f"Its columns are {listing(headers, _MOST_HEADERS_LISTED)}."
    if similar:
        hint = f"Close to it: {listing(similar)}."
    return InputError(f"{label} has no column '{name}' (asked for by {setting}). {hint}")


def as_frame(columns: Mapping[str, np.ndarray | list[str]], index: pd.Index) -> pd.DataFrame:
    """Make a data frame whose text has the dtype object under every version of pandas."""
    typed: dict[str, np.ndarray | pd.Series] = {}
    for name, values in columns.items():
        if isinstance(values, list) or values.dtype == object:
            typed[name] = pd.Series(values, index, dtype=object)
        else:
            typed[name] = values
    return pd.DataFrame(typed, index=index)
