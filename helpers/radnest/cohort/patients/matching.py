"""This module says which ID in one list is which in another."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache

from radnest.cohort.reading.cells import folded
from radnest.errors import listing
from radnest.ids import IdIndex

_LOOSE_MATCHES_LISTED = 4


@dataclass(frozen=True)
class Matching:
    """This pairs the IDs of a sheet with those of the scans."""

    pairs: dict[str, str]
    """The scan's ID for each of the sheet's."""
    only_in_sheet: list[str]
    only_in_scans: list[str]
    notes: list[str]


def match_ids(sheet_ids: Iterable[str], scan_ids: Iterable[str]) -> Matching:
    """Pair whole IDs. Case, separators and leading zeros are forgiven where just one ID a side fits."""
    rows = list(dict.fromkeys(sheet_ids))
    scans = list(dict.fromkeys(scan_ids))
    find_row = id_finder(rows)
    find_scan = id_finder(scans)
    pairs = {}
    for name in rows:
        scan = find_scan(name)
        if scan is not None and find_row(scan) == name:
            pairs[name] = scan

    notes = []
    spelt_differently = [f"{name} with {scan}" for name, scan in pairs.items() if name != scan]
    if spelt_differently:
        examples = listing(spelt_differently, _LOOSE_MATCHES_LISTED)
        notes.append(f"IDs were matched despite their spelling: {examples}.")
    matched_scans = set(pairs.values())
    return Matching(
        pairs,
        only_in_sheet=[name for name in rows if name not in pairs],
        only_in_scans=[name for name in scans if name not in matched_scans],
        notes=notes,
    )


def id_finder(ids: Iterable[str]) -> Callable[[str], str | None]:
    """Give a function that finds the one ID for a name, forgiving case, separators and leading zeros."""
    return IdIndex(ids, [str, folded, loose_id]).find


@lru_cache(maxsize=65536)
def loose_id(name: str) -> str:
    """Give one key for all spellings of an ID. ``P-007`` is ``p 7``, but ``P1_1`` is not ``P11``."""
    parts = re.findall(r"\d+|[^\W\d_]+", folded(name))
    return " ".join((part.lstrip("0") or "0") for part in parts) or name


def first_spelling(names: Iterable[str]) -> list[str]:
    """Give each name as it was first spelt, so that ``007`` and ``7`` are one."""
    first: dict[str, str] = {}
    return [first.setdefault(loose_id(name), name) for name in names]
