"""Which ID in one list is which in another."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from radnest.cohort.cells import folded
from radnest.errors import listing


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
    pairs: dict[str, str] = {}
    for key in (str, folded, loose_id):
        theirs = _by(key, scans)
        for form, ours in _by(key, sheet).items():
            if len(ours) == len(theirs.get(form, [])) == 1:
                pairs[ours[0]] = theirs[form][0]
    pairs = {name: pairs[name] for name in sheet if name in pairs}
    loose = [f"{ours} with {other}" for ours, other in pairs.items() if ours != other]
    matched = set(pairs.values())
    return Matching(
        pairs,
        [name for name in sheet if name not in pairs],
        [name for name in scans if name not in matched],
        [f"IDs were matched despite their spelling: {listing(loose, 4)}."] if loose else [],
    )


def id_finder(sheet_ids: Iterable[str]) -> Callable[[str], str | None]:
    """Looks up single names, as forgivingly as `match_ids`."""
    ids = list(sheet_ids)
    tables = [(key, _by(key, ids)) for key in (str, folded, loose_id)]

    def find(name: str) -> str | None:
        fitting = (table.get(key(name), []) for key, table in tables)
        return next((found[0] for found in fitting if len(found) == 1), None)

    return find


def loose_id(name: str) -> str:
    """``P-007``, ``p 7`` and ``P7`` give the same; ``P1_1`` and ``P11`` do not."""
    parts = re.findall(r"\d+|[^\W\d_]+", folded(name))
    return " ".join((part.lstrip("0") or "0") for part in parts) or name


def _by(key: Callable[[str], str], names: list[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name in names:
        found.setdefault(key(name), []).append(name)
    return found
