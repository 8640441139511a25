"""This module takes over what the user changed in columns.csv, so that it can be edited in a spreadsheet."""

from radnest.cohort.columns.dictionary import ColumnMeaning, dictionary_table
from radnest.cohort.reading.files import read_grids
from radnest.cohort.writing import csv_text
from radnest.errors import InputError
from radnest.study.store.disk import read_if_there
from radnest.study.store.folder import Folder

COLUMNS_FILE = "columns.csv"
_AS_WRITTEN = "work/columns.csv"
_FIELDS = ("role", "kind", "unit", "values")
_STATEMENT_FOR = {"row-number": "unused", "event": "yes", "no event": "no", "text": "unused"}


def write_columns_file(folder: Folder, dictionary: list[ColumnMeaning]) -> None:
    """Write columns.csv. Any edits of the earlier one are in the protocol by now."""
    content = csv_text(dictionary_table(dictionary)).encode()
    folder.write(COLUMNS_FILE, content)
    folder.write(_AS_WRITTEN, content)


def statements_from_edits(folder: Folder) -> list[tuple[str, str]]:
    """Give a header and a statement for each role, kind, unit or value that differs from what was written."""
    present = read_if_there(folder.path / COLUMNS_FILE)
    written = read_if_there(folder.path / _AS_WRITTEN)
    if not present or not written or written.startswith(present):
        return []

    before = _read_entries(folder, _AS_WRITTEN)
    statements = []
    for header, entry in _read_entries(folder, COLUMNS_FILE).items():
        earlier = before.get(header, entry)
        for field in ("role", "kind", "unit"):
            if entry[field] and entry[field] != earlier[field]:
                statements.append((header, _STATEMENT_FOR.get(entry[field], entry[field])))
        for value, counts_as in _values_in(entry).items():
            if _values_in(earlier).get(value) != counts_as:
                statements.append((header, f"{value}={_STATEMENT_FOR.get(counts_as, counts_as)}"))
    return statements


def _read_entries(folder: Folder, name: str) -> dict[str, dict[str, str]]:
    """Give each row's cells, by the column that it is about."""
    grid = next(iter(read_grids(folder.path / name).values()))
    headers, *rows = grid.rows
    if not {"column", "name", *_FIELDS} <= set(headers):
        raise InputError(
            f"{folder.path / name} has lost some of its headers. Put them back, or delete the file to have "
            "it written anew."
        )
    entries = {}
    for row in rows:
        entry = dict.fromkeys(headers, "")
        for header, cell in zip(headers, row, strict=False):
            entry[header] = cell.removeprefix("'")
        entries[entry["column"] or entry["name"]] = entry
    return entries


def _values_in(entry: dict[str, str]) -> dict[str, str]:
    values = {}
    for part in entry["values"].split(";"):
        value, equals, counts_as = part.rpartition("=")
        if equals:
            values[value.strip()] = counts_as.strip()
    return values
