"""This module takes quick looks into a file, for the panels in which a user says where its table lies."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from radnest.cohort.columns.dictionary import ColumnMeaning
from radnest.cohort.columns.proposing import propose_dictionary
from radnest.cohort.columns.template import (
    COLUMNS,
    TEMPLATE_UNITS,
    VOLUME_COLUMNS,
    TemplateColumn,
    suggestions,
)
from radnest.cohort.reading.files import read_grids
from radnest.cohort.reading.headers import stated_unit
from radnest.cohort.reading.units import units_of
from radnest.cohort.sheets import Sheet, open_sheets
from radnest.columns import image_group
from radnest.protocol.cohort import TableSettings

_VALUES_SHOWN = 20


@dataclass(frozen=True)
class ColumnSummary:
    """This is a column's meaning, with a look at its values."""

    meaning: ColumnMeaning
    values: tuple[str, ...]
    """The commonest values, at most 20."""
    distinct: int
    missing: int
    read_as: str | None
    """The template's column that it stands for."""

    @property
    def header(self) -> str:
        """The column's header."""
        return self.meaning.header


@dataclass(frozen=True)
class Suggestion:
    """This is a header that may be one of the template's columns. Nothing happens until it is confirmed."""

    header: str
    names: tuple[str, ...]
    """What it may be. Of several, such as a total dose and one per fraction, none is preferred."""
    units: tuple[str, ...]
    """The units to choose from, if the header gives none."""


def sheet_names(path: Path) -> list[str]:
    """Give the names of a workbook's sheets. A CSV file has none."""
    return [name for name in read_grids(path) if name]


def top_rows(path: Path, sheet: str | None = None, rows: int = 20) -> pd.DataFrame:
    """Give the first rows as they stand, numbered from 1, for choosing the row of headers."""
    grids = read_grids(path)
    first_sheet = next(iter(grids.values()))
    top = grids.get(sheet or "", first_sheet).rows[:rows]
    return pd.DataFrame(top, index=range(1, len(top) + 1), dtype=object).fillna("")


def describe_columns(paths: Path | Sequence[Path], settings: TableSettings) -> list[ColumnSummary]:
    """Describe each column. No outcome need be named."""
    sheet, _ = open_sheets(paths, settings)
    template_names = {header: name for name, header in sheet.headers.items()}
    summaries = []
    for meaning in propose_dictionary(sheet):
        rows_with = Counter(sheet.table[meaning.header].filled)
        commonest = tuple(value for value, _ in rows_with.most_common(_VALUES_SHOWN))
        missing = len(sheet) - rows_with.total()
        summaries.append(
            ColumnSummary(meaning, commonest, len(rows_with), missing, template_names.get(meaning.header))
        )
    return summaries


def suggest_columns(paths: Path | Sequence[Path], settings: TableSettings) -> list[Suggestion]:
    """Give the candidates for `table.columns`, among the headers that are not yet understood."""
    sheet, _ = open_sheets(paths, settings)
    return _suggest(sheet, COLUMNS)


def suggest_volumes_columns(
    paths: Path | Sequence[Path], settings: TableSettings, volumes: Path | None = None
) -> list[Suggestion]:
    """Give the candidates for `table.volumes_columns`."""
    _, serial = open_sheets(paths, settings, volumes)
    if serial is None:
        return []
    return _suggest(serial, VOLUME_COLUMNS)


def volumes_headers(
    paths: Path | Sequence[Path], settings: TableSettings, volumes: Path | None = None
) -> dict[str, str | None]:
    """Give each header of the serial volumes, with the template's column that it is read as."""
    _, serial = open_sheets(paths, settings, volumes)
    if serial is None:
        return {}
    template_names = {header: name for name, header in serial.headers.items()}
    return {header: template_names.get(header) for header in serial.table.headers}


def _suggest(sheet: Sheet, template: dict[str, TemplateColumn]) -> list[Suggestion]:
    found = []
    for header in sheet.table.headers:
        if header in sheet.headers.values() or image_group(header):
            continue
        names = [name for name in suggestions(header, template) if name not in sheet.headers]
        if not names:
            continue
        column = template[names[0]]
        units = []
        if (
            column.holds in TEMPLATE_UNITS
            and column.holds != "age"
            and not stated_unit(header, column.quantity)
        ):
            units = units_of(column.quantity)
        found.append(Suggestion(header, tuple(names), tuple(units)))
    return found
