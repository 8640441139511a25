"""A sheet with its headers found: named columns of text, read as numbers or answers on demand."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from radnest.cohort import cells
from radnest.cohort.grids import CellGrid, spelt
from radnest.cohort.vocabulary import header_key, recognised
from radnest.errors import InputError, listing

_SEARCHED_ROWS = 50
_SUMMARIES = {"total", "totals", "sum", "mean", "average", "median"}


@dataclass(frozen=True)
class Table:
    label: str
    headers: list[str]
    grid: np.ndarray
    """Text, a row a record."""
    lines: np.ndarray
    """Each record's row number, as the user's spreadsheet program shows it."""
    from_workbook: bool = False
    decimal: cells.Decimal | None = None
    unnamed: frozenset[str] = frozenset()
    repeated: frozenset[str] = frozenset()
    """Headers that stand over several columns. The later ones have ``[2]`` and so on added."""
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of_one(cls, values: Mapping[str, object]) -> Self:
        """A form's entries as a table."""
        row = np.array([[spelt(value) for value in values.values()]], dtype=object)
        return cls("the form", list(values), row, np.array([1]), from_workbook=True)

    def __len__(self) -> int:
        return len(self.lines)

    def only(self, keep: np.ndarray) -> Self:
        return replace(self, grid=self.grid[keep], lines=self.lines[keep])

    def find(self, name: str) -> str | None:
        """The header meant by a name, forgiving case, spacing and punctuation."""
        if name in self._positions:
            return name
        found = self._by_key.get(header_key(name), [])
        return found[0] if len(found) == 1 else None

    def require(self, name: str, setting: str) -> str:
        if header := self.find(name):
            return header
        near = get_close_matches(name, self.headers, n=3)
        hint = f"Close to it: {listing(near)}." if near else f"Its columns are {listing(self.headers, 20)}."
        raise InputError(f"{self.label} has no column '{name}' (asked for by {setting}). {hint}")

    def raw(self, header: str) -> np.ndarray:
        return self.grid[:, self._positions[header]]

    def texts(self, header: str) -> list[str]:
        """The cells, with every way of saying "missing" made empty."""
        return ["" if cells.is_missing(text) else text for text in self.raw(header)]

    def is_empty(self, header: str) -> bool:
        return all(map(cells.is_missing, self.raw(header)))

    def numbers(self, header: str, suffixes: Sequence[str] = ()) -> np.ndarray:
        """NaN where missing. `suffixes` are units that may follow a number in its cell."""
        values, unread = self.try_numbers(header, suffixes)
        if unread:
            raise self.refusal(header, unread[0], "is not a number. Type the number alone, or empty the cell")
        return values

    def try_numbers(self, header: str, suffixes: Sequence[str] = ()) -> tuple[np.ndarray, list[int]]:
        """The numbers, and the positions of the cells that hold something else."""
        if self.from_workbook or self._decimal != "comma":
            with suppress(ValueError):
                raw = self.raw(header)
                values = np.where(raw == "", "nan", raw).astype(float)
                return np.where(np.isfinite(values), values, np.nan), []
        texts = self.texts(header)
        if suffixes:
            unit = re.compile(rf"(?<=\d)\s*({'|'.join(suffixes)})$", re.IGNORECASE)
            texts = [unit.sub("", text) for text in texts]
        read = [self._number(header, row, text, texts) if text else np.nan for row, text in enumerate(texts)]
        return np.array(read, dtype=float), [row for row, value in enumerate(read) if value is None]

    def answers(self, header: str) -> np.ndarray:
        """1 for yes, 0 for no, NaN where missing."""
        read = [cells.answer(text) if text else np.nan for text in self.texts(header)]
        if None in read:
            raise self.refusal(header, read.index(None), "is neither yes nor no. Type one, or empty the cell")
        return np.array(read, dtype=float)

    def refusal(self, header: str, row: int, problem: str) -> InputError:
        place = f"In {self.label}, row {self.lines[row]}, column '{header}'"
        return InputError(f"{place}: '{self.raw(header)[row][:60]}' {problem}.")

    def _number(self, header: str, row: int, text: str, column: list[str]) -> float | None:
        point, comma = cells.number(text, "point"), cells.number(text, "comma")
        if point is None or comma is None or point == comma:
            return comma if point is None else point
        if self.from_workbook and "," not in text:
            return point
        if header not in self._column_decimals:
            # A workbook's points come from true numbers, and say nothing of how its text was typed.
            typed = [cell for cell in column if "," in cell or not self.from_workbook]
            self._column_decimals[header] = self.decimal or cells.decimal_shown_by(typed)
        decimal = self._column_decimals[header] or self._decimal
        if decimal is None and "," in text:
            advice = "Retype it, or set table.decimal to point or comma"
            raise self.refusal(header, row, f"could mean {comma:g} or {point:g}. {advice}")
        if decimal == "comma" and "," not in text and not (self.decimal or self._column_decimals[header]):
            advice = "as other columns have decimal commas. Set table.decimal to point or comma"
            raise self.refusal(header, row, f"could mean {point:g} or {comma:g}, {advice}")
        return comma if decimal == "comma" else point

    @cached_property
    def _column_decimals(self) -> dict[str, cells.Decimal | None]:
        return {}

    @cached_property
    def _decimal(self) -> cells.Decimal | None:
        sample = self.grid[:200, :100].ravel()
        marked = [text for text in sample if "," in text or ("." in text and not self.from_workbook)]
        if self.decimal or not any("," in text for text in marked):
            return self.decimal
        return cells.decimal_shown_by(marked)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {header: position for position, header in enumerate(self.headers)}

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for header in self.headers:
            found.setdefault(header_key(header), []).append(header)
        return found


def find_header_row(grid: CellGrid, expected: Collection[str] = ()) -> tuple[int, int]:
    """The likeliest header row, from 0, and how many of its headers are ours or `expected`."""
    keys = {header_key(name) for name in expected}
    top = [[text for text in row if text] for row in grid.rows[:_SEARCHED_ROWS]]
    widest = max(map(len, top), default=0)
    best, most = None, 0
    for position, row in enumerate(top):
        sample = row if len(row) <= 100 else row[:50] + row[-50:]
        if 2 * sum(cells.number(text, "point") is not None for text in sample) > len(sample):
            continue
        known = len(
            {header_key(text) if header_key(text) in keys else recognised(text) for text in sample} - {None}
        )
        wide = 2 * len(row) > widest
        if (known > most and (wide or known > 1)) or (best is None and wide):
            best, most = position, known
    return best or 0, most


def to_table(
    grid: CellGrid, expected: Collection[str] = (), header_row: int | None = None, header_rows: int = 1
) -> Table:
    """`header_row` counts from 1. Empty rows and columns, repeated headers and footnotes are dropped."""
    start = header_row - 1 if header_row else find_header_row(grid, expected)[0]
    head = grid.rows[start : start + header_rows]
    body = {
        line: row
        for line, row in enumerate(grid.rows[start + header_rows :], start + header_rows + 1)
        if any(text.strip("-=_`|+") for text in row) and row not in head
    }
    width = max(map(len, head), default=0)
    notes = _drop_footnotes(body, width)
    if not body:
        raise InputError(f"{grid.label} has no rows under its headers. Fill in a row for each patient.")
    for line, row in body.items():
        if any(row[width:]):
            raise InputError(
                f"Row {line} of {grid.label} has {len(row)} values under {width} headers (row {start + 1}). "
                "A comma inside a number or a text may have split it. Save the sheet as .xlsx, "
                "or set table.header_row if the headers are elsewhere."
            )
    body_cells = np.array([row[:width] + [""] * (width - len(row)) for row in body.values()], dtype=object)
    words = _joined(head, width)
    used = [column for column in range(width) if words[column] or any(body_cells[:, column])]
    headers, seen = [], Counter[str]()
    for column in used:
        name = words[column] or f"column {column + 1}"
        seen[name] += 1
        headers.append(name if seen[name] == 1 else f"{name} [{seen[name]}]")
    return Table(
        grid.label,
        headers,
        np.asfortranarray(body_cells[:, used]),
        np.array(list(body)),
        grid.from_workbook,
        unnamed=frozenset(f"column {column + 1}" for column in used if not words[column]),
        repeated=frozenset(name for name, count in seen.items() if count > 1),
        notes=notes,
    )


def _joined(head: list[list[str]], width: int) -> list[str]:
    """A heading reaches to the right over the columns that have only a subheading."""
    names, above = [], [""] * len(head)
    for column in range(width):
        parts = [" ".join(row[column].split()) if column < len(row) else "" for row in head]
        first = next((level for level, part in enumerate(parts) if part), 0)
        above = above[:first] + parts[first:]
        names.append(" ".join(dict.fromkeys(part for part in above if part)))
    return names


def _drop_footnotes(body: dict[int, list[str]], width: int) -> list[str]:
    """Remove totals, and lone remarks that follow the table."""
    dropped = []
    for line in reversed(list(body)):
        filled = [text for text in body[line] if text]
        is_remark = len(filled) == 1 < width and (filled[0].count(" ") > 1 or line - 1 not in body)
        # "Total" may also be an answer, as for the extent of a resection. Then other rows have it too.
        is_summary = filled[0].casefold().rstrip(":") in _SUMMARIES
        if not (is_remark or (is_summary and sum(filled[0] in row for row in body.values()) == 1)):
            break
        dropped.append(line)
        del body[line]
    return [f"Rows read as totals or footnotes, not patients: {listing(sorted(dropped))}."] if dropped else []


def as_frame(columns: Mapping[str, np.ndarray | list[str]], index: pd.Index) -> pd.DataFrame:
    """A frame whose text has the dtype object under every version of pandas."""
    typed = {
        name: pd.Series(values, index, dtype=object)
        if isinstance(values, list) or values.dtype == object
        else values
        for name, values in columns.items()
    }
    return pd.DataFrame(typed, index=index)
