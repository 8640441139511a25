"""This module keeps the marks of all the rows that a sheet had when somebody was left out.

An excluded row is told from its look-alikes only if those are looked for too. So an exclusion names such a
list by its checksum. If the list is lost, the exclusion's own marks still serve.
"""

import time
from collections.abc import Collection, Sequence

from pydantic import TypeAdapter

from radnest.cohort.row_marks import RowMarks
from radnest.study.store.disk import read_if_there
from radnest.study.store.folder import Folder
from radnest.study.store.keys import checksum

_LISTS = "work/rows"
_SECONDS_KEPT = 7 * 24 * 3600
"""An unused list stays this long, since another notebook may hold an exclusion that it has not yet saved."""
_AS_JSON = TypeAdapter(list[RowMarks])


def write_rows(folder: Folder, rows: Sequence[RowMarks]) -> str:
    """Save the marks of a sheet's rows, and give the checksum under which they lie."""
    content = _AS_JSON.dump_json(list(rows), exclude_defaults=True)
    folder.write(_place_of(checksum(content)), content)
    return checksum(content)


def read_rows(folder: Folder, key: str) -> list[RowMarks]:
    """Give the marks that were saved under this checksum, or none if they are lost or damaged."""
    content = read_if_there(folder.path / _place_of(key)) or b""
    if checksum(content) != key:
        return []
    return _AS_JSON.validate_json(content)


def remove_unused_rows(folder: Folder, keys_in_use: Collection[str]) -> None:
    """Delete the old lists that no exclusion names."""
    for path in folder.locate(_LISTS).glob("*.json"):
        is_old = path.stat().st_mtime < time.time() - _SECONDS_KEPT
        if path.stem not in keys_in_use and is_old and folder.holds(path):
            path.unlink()


def _place_of(key: str) -> str:
    return f"{_LISTS}/{key}.json"
