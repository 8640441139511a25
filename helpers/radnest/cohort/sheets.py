"""This module opens the user's files as one sheet, whose columns are also known by the template's names."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

import numpy as np

from radnest.cohort.columns.template import COLUMNS, VOLUME_COLUMNS, TemplateColumn, recognised
from radnest.cohort.columns.value_cues import kind_of
from radnest.cohort.log import ReadingLog
from radnest.cohort.patients.id_column import id_candidates
from radnest.cohort.patients.several_files import PatientTable, join_tables
from radnest.cohort.reading.cells import value_key
from radnest.cohort.reading.files import CellGrid, read_grids
from radnest.cohort.reading.headers import header_key
from radnest.cohort.reading.layout import Recognise, choose_grid, to_table
from radnest.cohort.reading.tables import SheetColumn, Table, no_such_column
from radnest.columns import CLINICAL
from radnest.errors import InputError, listing
from radnest.protocol.cohort import ColumnStatement, TableSettings

ROLE_SETTINGS = ("outcome", "time", "date", "group", "site", "survival_time", "survival_event")
"""These settings each name one column."""
_SERIAL_VOLUMES_SHEET = "volumes"
_FEWEST_WORDS = 3
_NOTHING_SAID = ColumnStatement()


@dataclass(frozen=True)
class Sheet:
    """This is the table of patients, or that of serial volumes, with what the user said of it."""

    table: Table
    settings: TableSettings
    headers: dict[str, str]
    """The user's header for each of the template's columns that is there."""
    statements: dict[str, ColumnStatement]
    """What `table.dictionary` says, by the header or by the name of a derived predictor."""
    is_in_every_file: np.ndarray
    log: ReadingLog

    def __len__(self) -> int:
        return len(self.table)

    def has(self, name: str) -> bool:
        """Tell whether one of the template's columns is there, with at least one value."""
        return name in self.headers and not self.column(name).is_empty

    def column(self, name: str) -> SheetColumn:
        """Give one of the template's columns."""
        return self.table[self.headers[name]]

    def texts(self, name: str) -> list[str]:
        """Give the cells of one of the template's columns, which are empty if it is not there."""
        if not self.has(name):
            return [""] * len(self)
        return self.column(name).texts

    def role(self, setting: str) -> str | None:
        """Give the header that a setting such as `outcome` names."""
        name = getattr(self.settings, setting)
        if not name:
            return None
        return self.table.find(name) or self.headers.get(name) or self.table.require(name, f"table.{setting}")

    @property
    def competing_header(self) -> str | None:
        """The header of the competing event's column. It is None if there is none, or if a value is named."""
        name = self.settings.competing
        if not name:
            return None
        return self.table.find(name)

    def statement(self, header: str) -> ColumnStatement:
        """Give what the user said of a column."""
        return self.statements.get(header, _NOTHING_SAID)

    def name_of(self, header: str) -> str:
        """Give the template's name for a column that has one, and else its header."""
        return self._names.get(header, header)

    def names_in(self, setting: str, listed: Iterable[str]) -> set[str]:
        """Give the names of the columns that a setting lists by header or by the template's name."""
        names = set()
        for entry in listed:
            if entry in CLINICAL:
                names.add(entry)
            else:
                names.add(self.name_of(self.table.require(entry, f"table.{setting}")))
        return names

    @cached_property
    def _names(self) -> dict[str, str]:
        return {header: name for name, header in self.headers.items()}


@dataclass(frozen=True)
class OpenedFiles:
    """These are the sheets of the user's files. Each file is read once."""

    paths: Sequence[Path]
    grids: list[dict[str, CellGrid]]

    @classmethod
    def of(cls, paths: Path | Sequence[Path]) -> "OpenedFiles":
        """Read one file or several."""
        if isinstance(paths, Path):
            paths = [paths]
        return cls(paths, [read_grids(path) for path in paths])

    def tables(self, settings: TableSettings, log: ReadingLog, expected: Iterable[str] = ()) -> list[Table]:
        """Give each file's table of patients. The settings on where it lies are those of the first file.

        `expected` are further headers by which the row of headers can be known.
        """
        named = [settings.id, *settings.columns.values(), *settings.keep_rows]
        named += [getattr(settings, setting) for setting in ROLE_SETTINGS]
        recognise = _recogniser([*filter(None, named), *expected])
        serial = header_key(settings.volumes_sheet or _SERIAL_VOLUMES_SHEET)

        tables: list[Table] = []
        for path, grids in zip(self.paths, self.grids, strict=True):
            layout = settings
            if tables:
                has_the_sheet = header_key(settings.sheet or "") in map(header_key, grids)
                layout = TableSettings(sheet=settings.sheet if has_the_sheet else None)
            if not layout.sheet and len(grids) > 1:
                grids = {title: grid for title, grid in grids.items() if header_key(title) != serial}
            grid = choose_grid(grids, path, recognise, layout.sheet, "table.sheet")
            table, notes = to_table(grid, recognise, settings.decimal, layout.header_row, layout.header_rows)
            tables.append(table)
            log.notes += notes
        return tables

    def serial_volumes(self, patients: Sheet, volumes: Path | None) -> Sheet | None:
        """Give the serial volumes: from their own file, or from a sheet of the first workbook."""
        settings = patients.settings
        path = volumes or self.paths[0]
        grids = read_grids(volumes) if volumes else self.grids[0]
        title = settings.volumes_sheet
        if not title and _SERIAL_VOLUMES_SHEET in map(header_key, grids):
            title = _SERIAL_VOLUMES_SHEET
        if not title and not volumes:
            return None

        recognise = _recogniser(settings.volumes_columns.values())
        grid = choose_grid(grids, path, recognise, title, "table.volumes_sheet")
        is_the_patients_own = patients.table.label.startswith(grid.label)
        has_only_headers = sum(map(any, grid.rows)) < 2
        if not volumes and (is_the_patients_own or has_only_headers):
            return None
        table, notes = to_table(grid, recognise, settings.decimal)
        patients.log.notes += notes

        confirmed = dict(settings.volumes_columns)
        if "id" not in confirmed:
            as_for_patients = TableSettings(id=patients.headers.get("id"), columns=confirmed)
            candidates = id_candidates(table, as_for_patients, needed=True)
            confirmed["id"] = next(iter(candidates), "")
        headers = _map_headers(table, confirmed, VOLUME_COLUMNS, "table.volumes_columns", patients.log)
        rows = PatientTable.of(table, headers.get("id"), patients.log, ids_head_blocks=True)
        return Sheet(rows.table, settings, headers, {}, rows.is_in_every_file, patients.log)


def open_sheets(
    paths: Path | Sequence[Path],
    settings: TableSettings,
    volumes: Path | None = None,
    needs_ids: bool = False,
) -> tuple[Sheet, Sheet | None]:
    """Give the patients, and their serial volumes if there are any."""
    files = OpenedFiles.of(paths)
    log = ReadingLog()
    rows = join_tables(files.tables(settings, log), settings, needs_ids, log)
    sheet = as_sheet(rows, settings, log)
    return sheet, files.serial_volumes(sheet, volumes)


def as_sheet(rows: PatientTable, settings: TableSettings, log: ReadingLog) -> Sheet:
    """Find the template's columns in a table, and apply what the user said of single values."""
    table = rows.table
    unrecognised = filter(None, map(recognised, settings.kept_readings.get("unrecognised", ())))
    confirmed = dict.fromkeys(unrecognised, "") | settings.columns | {"id": rows.id_header or ""}
    headers = _map_headers(table, confirmed, COLUMNS, "table.columns", log)
    if settings.date and "treatment_date" not in headers:
        headers["treatment_date"] = table.require(settings.date, "table.date")

    statements = _statements_by_header(table, headers, settings.dictionary)
    columns = dict(table.columns)
    for header, column in columns.items():
        if not column.numbers.are_plain and "+" in column.typed:
            statements[header] = _with_signs(statements.get(header, _NOTHING_SAID), set(column.filled))
    for header, statement in statements.items():
        if statement.values and header in columns:
            counts_as = {value_key(value): meaning for value, meaning in statement.values.items()}
            columns[header] = replace(columns[header], counts_as=counts_as)
    return Sheet(replace(table, columns=columns), settings, headers, statements, rows.is_in_every_file, log)


def _with_signs(statement: ColumnStatement, values: set[str]) -> ColumnStatement:
    """Say that beside a plus, a minus means "no" and not "unknown"."""
    signs = dict.fromkeys(["-", "–"], "negative")
    if values <= {"+", "−"}:
        signs = {"+": "yes", "-": "no", "–": "no"}
    return statement.model_copy(update={"values": signs | statement.values})


def _recogniser(expected: Iterable[str]) -> Recognise:
    keys = set(map(header_key, expected))

    def recognise(text: str) -> str | None:
        if header_key(text) in keys:
            return header_key(text)
        return recognised(text)

    return recognise


def _map_headers(
    table: Table,
    confirmed: Mapping[str, str],
    template: Mapping[str, TemplateColumn],
    setting: str,
    log: ReadingLog,
) -> dict[str, str]:
    """Give the confirmed headers, and those that leave no doubt. An empty confirmation says "not there"."""
    unknown = [name for name in confirmed if name not in template]
    if unknown:
        raise InputError(f"{setting} names {listing(unknown)}, but its keys are {listing(template, 40)}.")
    found = {name: table.require(header, f"{setting}.{name}") for name, header in confirmed.items() if header}

    candidates: dict[str, list[str]] = {}
    for header in table.headers:
        name = recognised(header) or ""
        if name in ("age", "coverage") and _holds_words(table[header]):
            continue  # These are age bands, or a kind of insurance.
        if name in template and name not in confirmed and header not in found.values():
            candidates.setdefault(name, []).append(header)
    for name, headers in candidates.items():
        found[name] = headers[0]
        if headers[0] in table.repeated:
            headers.append(f"{headers[0]} [2]")
        if len(headers) > 1:
            log.ask(
                headers[0],
                f"{table.label} has more than one column for {name}: {listing(headers)}. "
                f"Rename one, or name the right one in {setting}.{name}.",
                [name],
            )
    return found


def _holds_words(column: SheetColumn) -> bool:
    """Tell whether most cells of a column are categories, and not numbers."""
    return (
        len(column.numbers.unread) > max(len(column.filled) / 4, _FEWEST_WORDS)
        and kind_of(column)[0] == "category"
    )


def _statements_by_header(
    table: Table, headers: Mapping[str, str], dictionary: Mapping[str, ColumnStatement]
) -> dict[str, ColumnStatement]:
    """Find the columns that each entry is about. An entry for one column wins over a pattern."""
    by_pattern = {}
    by_name = {}
    for name, statement in dictionary.items():
        header = table.find(name) or headers.get(name)
        if "*" in name and name not in table.columns:
            pattern = name.casefold().replace("[", "[[]")
            for header in table.headers:
                if fnmatchcase(header.casefold(), pattern):
                    by_pattern[header] = statement
        elif header or name in CLINICAL:
            by_name[header or name] = statement
        elif statement.role in (None, "predictor", "before-treatment") and statement != _NOTHING_SAID:
            # A column that was to be kept out may be gone from the sheet, but a slip of the hand must show.
            raise no_such_column(name, "table.dictionary", table.label, table.headers)
    return by_pattern | by_name
