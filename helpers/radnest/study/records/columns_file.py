"""This module takes over what the user changed in columns.csv, so that it can be edited in a spreadsheet."""

import json
from contextlib import suppress

from radnest.cohort.columns.dictionary import ColumnMeaning, dictionary_table
from radnest.cohort.reading.files import read_grids
from radnest.cohort.writing import csv_text
from radnest.errors import InputError
from radnest.study.store.disk import read_if_there
from radnest.study.store.folder import Folder

COLUMNS_FILE = "columns.csv"
_AS_WRITTEN = "work/columns.csv"
_EARLIER_VERSIONS = "work/earlier-columns.json"
_VERSIONS_KEPT = 10
_FIELDS = ("role", "kind", "unit", "values")
_STATEMENT_FOR = {"row-number": "unused", "event": "yes", "no event": "no", "text": "unused"}


_Entries = dict[str, dict[str, str]]
"""One version of the file: each row's cells, by the column that it is about."""


def write_columns_file(folder: Folder, dictionary: list[ColumnMeaning]) -> None:
    """Write columns.csv. Any edits of the earlier one are in the protocol by now.

    The version that it replaces is kept, since somebody may have that open and save it later.
    """
    content = csv_text(dictionary_table(dictionary)).encode()
    written = read_if_there(folder.path / _AS_WRITTEN)
    if written and (written != content or _is_edited(folder)):
        with suppress(InputError):
            versions = _versions(folder)
            if _is_edited(folder):  # The user's open copy goes on from what they saved.
                edited = _read_entries(folder, COLUMNS_FILE)
                versions.remove(_closest(versions, edited))
                versions.append(edited)
            folder.write(_EARLIER_VERSIONS, json.dumps(versions[-_VERSIONS_KEPT:]).encode())
    folder.write(COLUMNS_FILE, content)
    folder.write(_AS_WRITTEN, content)


def statements_from_edits(folder: Folder) -> list[tuple[str, str]]:
    """Give a header and a statement for each role, kind, unit or value that the user changed.

    The file is compared with the version that it was made from, so an older copy undoes no later change.
    """
    if not _is_edited(folder):
        return []
    edited = _read_entries(folder, COLUMNS_FILE)
    before = _closest(_versions(folder), edited)
    statements = []
    for header, entry in edited.items():
        earlier = before.get(header, entry)
        for field in ("role", "kind", "unit"):
            if entry[field] and entry[field] != earlier[field]:
                statements.append((header, _STATEMENT_FOR.get(entry[field], entry[field])))
        for value, counts_as in _values_in(entry).items():
            if _values_in(earlier).get(value) != counts_as:
                statements.append((header, f"{value}={_STATEMENT_FOR.get(counts_as, counts_as)}"))
    return statements


def _is_edited(folder: Folder) -> bool:
    """Tell whether columns.csv differs from what was written. One that was merely cut short does not."""
    present = read_if_there(folder.path / COLUMNS_FILE)
    written = read_if_there(folder.path / _AS_WRITTEN)
    if not present or not written:
        return False
    return not written.startswith(present)


def _versions(folder: Folder) -> list[_Entries]:
    """Give the versions that a user may have open, ending with the one that was written last."""
    earlier = []
    with suppress(ValueError):
        earlier = json.loads(read_if_there(folder.path / _EARLIER_VERSIONS) or b"")
    return [*earlier, _read_entries(folder, _AS_WRITTEN)]


def _closest(versions: list[_Entries], edited: _Entries) -> _Entries:
    """Give the version from which the edited file differs least, and of equal ones the latest.

    Undoing a change by hand can give an earlier version exactly. Its reasons then still are the latest's.
    """

    def differences(version: _Entries, fields: tuple[str, ...] = (*_FIELDS, "reason")) -> int:
        count = 0
        for header in version.keys() | edited.keys():
            for field in fields:
                count += version.get(header, {}).get(field) != edited.get(header, {}).get(field)
        return count

    closest = min(reversed(versions), key=differences)
    if not differences(closest) and not differences(versions[-1], ("reason",)):
        return versions[-1]
    return closest


def _read_entries(folder: Folder, name: str) -> _Entries:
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
