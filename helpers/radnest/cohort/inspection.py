"""Quick looks into a sheet, for the panels in which a user chooses settings."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pandas as pd

from radnest.cohort import cells, identity
from radnest.cohort.dates import looks_like_dates
from radnest.cohort.grids import read_grids
from radnest.cohort.outcomes import read_outcomes
from radnest.cohort.predictors import are_categories, barred_columns, why_left_out
from radnest.cohort.sheets import Sheet, as_sheet, open_sheets, open_table
from radnest.cohort.tables import Table
from radnest.cohort.vocabulary import COLUMNS, UNITS, VOLUME_COLUMNS, Column, stated_unit, suggestions
from radnest.columns import image_group
from radnest.errors import InputError
from radnest.protocol.cohort import TableSettings
from radnest.protocol.whole import Protocol

Type = Literal["empty", "yes/no", "number", "date", "category", "text"]

_SHOWN_VALUES = 20


@dataclass(frozen=True)
class ColumnSummary:
    header: str
    type: Type
    values: tuple[str, ...]
    """The commonest distinct values, at most 20."""
    distinct: int
    missing: int
    read_as: str | None
    """The template's column that it stands for."""
    use: Literal["automatic", "optional", "doubtful", "never"]
    """As a predictor. `all` takes the optional columns; a doubtful one must be named."""
    reason: str
    """Why it is doubtful or never used."""


@dataclass(frozen=True)
class Suggestion:
    """A header that may be one of the template's columns. Nothing happens until it is in the settings."""

    header: str
    names: tuple[str, ...]
    """What it may be. Of several, such as a total dose and one per fraction, none is preferred."""
    units: tuple[str, ...]
    """The units to choose from for `table.units`, if the header gives none."""


def sheet_names(path: Path) -> list[str]:
    """Empty for a CSV."""
    return [name for name in read_grids(path) if name]


def top_rows(path: Path, sheet: str | None = None, rows: int = 20) -> pd.DataFrame:
    """The first rows as they stand, numbered from 1, for choosing the header row."""
    grids = read_grids(path)
    top = grids.get(sheet or "", next(iter(grids.values()))).rows[:rows]
    return pd.DataFrame(top, index=range(1, len(top) + 1), dtype=object).fillna("")


def describe_columns(path: Path, settings: TableSettings) -> list[ColumnSummary]:
    sheet = as_sheet(open_table(path, settings), settings)
    barred = barred_columns(sheet)
    return [_summary(sheet, header, barred) for header in sheet.table.headers]


def suggest_columns(path: Path, settings: TableSettings) -> list[Suggestion]:
    """Candidates for `table.columns`, among the headers that are not yet understood."""
    return _suggest(as_sheet(open_table(path, settings), settings), COLUMNS)


def suggest_volumes_columns(
    path: Path, settings: TableSettings, volumes: Path | None = None
) -> list[Suggestion]:
    """Candidates for `table.volumes_columns`."""
    serial = open_sheets(path, settings, volumes)[1]
    return _suggest(serial, VOLUME_COLUMNS) if serial else []


def volumes_headers(
    path: Path, settings: TableSettings, volumes: Path | None = None
) -> dict[str, str | None]:
    """Each header of the serial volumes, and the template's column that it is read as."""
    serial = open_sheets(path, settings, volumes)[1]
    ours = {header: name for name, header in serial.headers.items()} if serial else {}
    return {header: ours.get(header) for header in serial.table.headers} if serial else {}


def endpoint_table(path: Path, protocol: Protocol, volumes: Path | None = None) -> pd.DataFrame:
    """By row ID, the fields of `endpoints.Result`: the volumes and months behind each outcome."""
    sheet, serial = open_sheets(path, protocol.table, volumes)
    sheet, _ = identity.identified(sheet)
    results = read_outcomes(sheet, serial, protocol.endpoint).results
    return results.set_axis(identity.row_ids(sheet))[~identity.copies(sheet)]


def _suggest(sheet: Sheet, columns: dict[str, Column]) -> list[Suggestion]:
    found = []
    for header in sheet.table.headers:
        if header in sheet.headers.values() or image_group(header):
            continue
        if names := [name for name in suggestions(header, columns) if name not in sheet.headers]:
            holds = columns[names[0]].holds
            units = () if stated_unit(header, holds) else tuple(UNITS.get(holds, ()))
            found.append(Suggestion(header, tuple(names), units))
    return found


def _summary(sheet: Sheet, header: str, barred: dict[str, str]) -> ColumnSummary:
    counts = Counter(sheet.table.texts(header))
    missing = counts.pop("", 0)
    read_as = next((name for name, theirs in sheet.headers.items() if theirs == header), None)
    kind = _type(sheet.table, header, list(counts))
    use: Literal["automatic", "optional", "doubtful", "never"]
    if header in barred or kind == "empty" or (kind in ("date", "text") and not read_as):
        use, reason = "never", barred.get(header, "empty" if kind == "empty" else "free text or dates")
    elif reason := "" if read_as else why_left_out(sheet.table, header, everything=True):
        use = "doubtful"
    else:
        use = "automatic" if read_as or image_group(header) else "optional"
    values = tuple(value for value, _ in counts.most_common(_SHOWN_VALUES))
    return ColumnSummary(header, kind, values, len(counts), missing, read_as, use, reason)


def _type(table: Table, header: str, values: list[str]) -> Type:
    if not values:
        return "empty"
    if all(cells.answer(value) is not None for value in values):
        return "yes/no"
    try:
        if not table.try_numbers(header)[1]:
            return "number"
    except InputError:
        return "number"  # Only its decimal mark is in doubt.
    if looks_like_dates(values):
        return "date"
    return "category" if are_categories(table.texts(header)) else "text"
