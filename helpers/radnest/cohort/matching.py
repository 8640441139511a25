"""Which ID in one list is which in another."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from radnest.cohort.cells import folded
from radnest.errors import listing
from radnest.ids import IdIndex


@dataclass(frozen=True)
class Matching:
    pairs: dict[str, str]
    """The scan's ID for each of the sheet's."""
    only_in_sheet: list[str]
    only_in_scans: list[str]
    notes: list[str]


def match_ids(sheet_ids: Iterable[str], scan_ids: Iterable[str]) -> Matching:
    """Whole IDs only. Case, separators and leading zeros are forgiven where just one ID a side fits."""
    sheet, scans = list(dict.fromkeys(sheet_ids)), list(dict.fromkeys(scan_ids))
    find_row, find_scan = id_finder(sheet), id_finder(scans)
    pairs = {}
    for name in sheet:
        scan = find_scan(name)
        if scan is not None and find_row(scan) == name:
            pairs[name] = scan
    loose = [f"{ours} with {other}" for ours, other in pairs.items() if ours != other]
    matched = set(pairs.values())
    return Matching(
        pairs,
        [name for name in sheet if name not in pairs],
        [name for name in scans if name not in matched],
        [f"IDs were matched despite their spelling: {listing(loose, 4)}."] if loose else [],
    )


def id_finder(ids: Iterable[str]) -> Callable[[str], str | None]:
    """Give a function that finds the one ID for a name, forgiving case, separators and leading zeros."""
    return IdIndex(ids, [str, folded, loose_id]).find


def loose_id(name: str) -> str:
    """``P-007``, ``p 7`` and ``P7`` give the same; ``P1_1`` and ``P11`` do not."""
    parts = re.findall(r"\d+|[^\W\d_]+", folded(name))
    return " ".join((part.lstrip("0") or "0") for part in parts) or name
