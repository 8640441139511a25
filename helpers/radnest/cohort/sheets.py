"""A table whose columns are known by the template's names, and read in the template's units."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from radnest.cohort import cells
from radnest.cohort.dates import read_dates
from radnest.cohort.grids import CellGrid, read_grids
from radnest.cohort.tables import Table, find_header_row, to_table
from radnest.cohort.vocabulary import (
    COLUMNS,
    UNIT_SPELLINGS,
    UNITS,
    VOLUME_COLUMNS,
    Column,
    header_key,
    names_patients,
    recognised,
    stated_unit,
)
from radnest.errors import InputError, listing
from radnest.protocol.cohort import TableSettings

_ROLES = ("id", "outcome", "date", "group", "site", "survival_time", "survival_event")
_HIGHEST_DOSE_GY = 250


@dataclass(frozen=True)
class Sheet:
    table: Table
    settings: TableSettings
    headers: dict[str, str]
    """The user's header for each of the template's columns that is there."""

    def has(self, name: str) -> bool:
        return name in self.headers and not self.table.is_empty(self.headers[name])

    def role(self, setting: str) -> str | None:
        """The header that a setting such as `outcome` names."""
        name = getattr(self.settings, setting)
        if not name:
            return None
        return self.table.find(name) or self.headers.get(name) or self.table.require(name, f"table.{setting}")

    def texts(self, name: str) -> list[str]:
        return self.table.texts(self.headers[name]) if self.has(name) else [""] * len(self.table)

    def dates(self, name: str) -> np.ndarray:
        if not self.has(name):
            return np.full(len(self.table), "NaT", dtype="datetime64[D]")
        return self.dates_under(self.headers[name])

    def dates_under(self, header: str) -> np.ndarray:
        related = [theirs for ours, theirs in self.headers.items() if ours.endswith("_date")]
        return read_dates(self.table, header, self.settings, related)

    def numbers(self, name: str) -> np.ndarray:
        """A quantity in the template's unit, or yes and no as 1 and 0. NaN where missing."""
        if not self.has(name):
            return np.full(len(self.table), np.nan)
        header, holds = self.headers[name], (COLUMNS | VOLUME_COLUMNS)[name].holds
        if holds == "yes/no":
            return self.table.answers(header)
        if holds in UNITS:
            values = self.measured(header, name, holds, assumed=next(iter(UNITS[holds])))
        else:
            values = self.table.numbers(header, UNIT_SPELLINGS["years"] if name == "age" else ())
        if holds == "share":
            values = np.array([cells.hundredth(value) if value > 10 else value for value in values])
        for wrong, problem in _checks(values, name, holds):
            if wrong.any():
                raise self.table.refusal(header, int(wrong.argmax()), problem)
        return values

    def measured(self, header: str, name: str, holds: str, assumed: str | None = None) -> np.ndarray:
        """A column converted from the unit that its header, or else `table.units`, gives."""
        unit = stated_unit(header, holds) or self.settings.units.get(name) or assumed
        if unit not in UNITS[holds]:
            raise InputError(
                f"The unit of the column '{header}' in {self.table.label} is not known. "
                f"Set table.units.{name} to one of {listing(UNITS[holds])}."
            )
        return self.table.numbers(header, UNIT_SPELLINGS[unit]) / UNITS[holds][unit]


def open_table(path: Path, settings: TableSettings) -> Table:
    """The patients' table in a file."""
    return _patients_table(read_grids(path), path, settings)


def open_sheets(path: Path, settings: TableSettings, volumes: Path | None) -> tuple[Sheet, Sheet | None]:
    """The patients, and their serial volumes if there are any."""
    grids = read_grids(path)
    sheet = as_sheet(_patients_table(grids, path, settings), settings)
    expected = list(settings.volumes_columns.values())
    if volumes:
        others = read_grids(volumes)
        name = settings.volumes_sheet or _volumes_name(others)
        grid = choose_grid(others, volumes, expected, name, "table.volumes_sheet")
    elif name := settings.volumes_sheet or _volumes_name(grids):
        grid = choose_grid(grids, path, expected, name, "table.volumes_sheet")
        if grid.label == sheet.table.label or sum(map(any, grid.rows)) < 2:
            return sheet, None
    else:
        return sheet, None
    table = replace(to_table(grid, expected), decimal=settings.decimal)
    headers = map_headers(table, settings.volumes_columns, VOLUME_COLUMNS, "table.volumes_columns")
    return sheet, Sheet(table, settings, headers)


def as_sheet(table: Table, settings: TableSettings) -> Sheet:
    confirmed = dict(settings.columns)
    if settings.id:
        confirmed["id"] = table.require(settings.id, "table.id")
    outcome, group = (table.find(name) if name else None for name in (settings.outcome, settings.group))
    ids = [header for header in table.headers if recognised(header) == "id" and header != outcome]
    # The patient's column beats a bare "ID", which may only number a patient's lesions.
    ids.sort(key=lambda header: (table.is_empty(header), header == group, _id_rank(header)))
    if not settings.id and "id" not in confirmed:
        confirmed["id"] = next((header for header in ids if header not in confirmed.values()), "")
    headers = map_headers(table, confirmed, COLUMNS, "table.columns")
    if settings.date and "treatment_date" not in headers:
        headers["treatment_date"] = table.require(settings.date, "table.date")
    return Sheet(table, settings, headers)


def map_headers(
    table: Table, confirmed: Mapping[str, str], columns: Mapping[str, Column], setting: str
) -> dict[str, str]:
    """The confirmed headers, and those that leave no doubt. An empty confirmation says "not there"."""
    if unknown := [name for name in confirmed if name not in columns]:
        raise InputError(f"{setting} names {listing(unknown)}, but its keys are {listing(columns, 40)}.")
    found = {name: table.require(header, f"{setting}.{name}") for name, header in confirmed.items() if header}
    candidates: dict[str, list[str]] = {}
    for header in table.headers:
        name = recognised(header)
        if name and name in columns and name not in confirmed and header not in found.values():
            candidates.setdefault(name, []).append(header)
    for name, headers in candidates.items():
        if name == "id":
            headers = [min(headers, key=_id_rank)]
        if len(headers) > 1 or headers[0] in table.repeated:
            raise InputError(
                f"{table.label} has more than one column for {name}: {listing(headers)}. "
                f"Rename one, or name the right one in {setting}.{name}."
            )
        found[name] = headers[0]
    return found


def _id_rank(header: str) -> int:
    return 0 if names_patients(header) else 1 if header_key(header) == "id" else 2


def _checks(values: np.ndarray, name: str, holds: str) -> list[tuple[np.ndarray, str]]:
    checks = [(values < 0, "is below zero. Correct it, or empty the cell")] if holds != "number" else []
    if holds == "dose" and name != "bed_gy":
        advice = f"If the column is in cGy, say so in its header or set table.units.{name} to cGy"
        checks.append((values > _HIGHEST_DOSE_GY, f"is too high for a dose in Gy. {advice}"))
    if holds == "share":
        checks.append((values > 1, "is not a share. Type it as 0.96 or 96%"))
    if name == "fractions":
        checks.append(((values < 1) | (values % 1 > 0), "is not a whole number of fractions. Correct it"))
    return checks


def _patients_table(grids: dict[str, CellGrid], path: Path, settings: TableSettings) -> Table:
    expected = [*settings.columns.values(), *filter(None, (getattr(settings, role) for role in _ROLES))]
    if not settings.sheet and len(grids) > 1:
        serial = header_key(settings.volumes_sheet or "volumes")
        grids = {name: grid for name, grid in grids.items() if header_key(name) != serial}
    grid = choose_grid(grids, path, expected, settings.sheet, "table.sheet")
    table = to_table(grid, expected, settings.header_row, settings.header_rows)
    return replace(table, decimal=settings.decimal)


def _volumes_name(grids: dict[str, CellGrid]) -> str | None:
    return next((name for name in grids if header_key(name) == "volumes"), None)


def choose_grid(
    grids: dict[str, CellGrid], path: Path, expected: list[str], name: str | None = None, setting: str = ""
) -> CellGrid:
    """The sheet of that name, or else the only one with headers that are ours or `expected`."""
    if name and "" not in grids:
        for title, grid in grids.items():
            if header_key(title) == header_key(name):
                return grid
        raise InputError(f"{path.name} has no sheet '{name}' ({setting}). Its sheets are {listing(grids)}.")
    filled = {title: grid for title, grid in grids.items() if any(map(any, grid.rows))}
    if not filled:
        raise InputError(f"{path.name} is empty. Fill in a row for each patient, under a row of headers.")
    if len(filled) > 1:
        filled = {
            title: grid for title, grid in filled.items() if find_header_row(grid, expected)[1] > 1
        } or filled
    if len(filled) > 1:
        advice = f"Name the right one in {setting}" if setting else "Save the right one as a file of its own"
        raise InputError(f"{path.name} has several sheets: {listing(filled)}. {advice}.")
    return next(iter(filled.values()))
