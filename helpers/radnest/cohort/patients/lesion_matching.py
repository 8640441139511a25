"""This module says which of a patient's rows in a sheet is about which lesion of their outline."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from radnest.cohort.columns.derived import VOLUME
from radnest.cohort.patients.identity import LESION_WORD, RowNames, lesion_order, without_lesion
from radnest.cohort.patients.matching import loose_id, match_ids
from radnest.lesion import TOLERATED_VOLUME_RATIO, Lesion

NEEDS_LESION_COLUMN = (
    "The patient has several rows that nothing tells apart, so they cannot be matched to the outline's "
    "lesions. Give each its own number or name in a column called lesion."
)

_NUMBER_AFTER_A_LESION_WORD = re.compile(
    rf"({LESION_WORD}) (?P<number>\d\d?) (?!(c?gy|mm|cm|cc|fx|\d (c?gy|mm|cm|cc))\b)"
)
_SIDES = {"l": "left", "lt": "left", "links": "left", "r": "right", "rt": "right", "rechts": "right"}


class MatchBasis(StrEnum):
    """This says what a match rests on."""

    NAMES = "names"
    ONLY_ONE = "the only lesion"
    VOLUME = "volume"
    PLACES = "places in the names"
    NUMBERS = "numbers in the names"
    SIZE_ORDER = "size order"
    USER = "your edit"


@dataclass(frozen=True)
class SheetLesion:
    """This is one row of the sheet, as far as it helps to find its lesion."""

    row: str
    label: str
    """What the sheet calls the lesion."""
    volume_cm3: float
    """It is NaN if the sheet does not give it."""
    location: str = ""
    """Where the sheet says that it lies, if it does."""
    diameter: str = ""
    """What the sheet says of its diameter, which is only shown to the user."""


@dataclass(frozen=True)
class LesionMatch:
    """This pairs one patient's lesions with their rows."""

    rows: dict[Lesion, SheetLesion]
    """A lesion that is absent has no row."""
    basis: MatchBasis

    @property
    def is_settled(self) -> bool:
        """Whether the match is certain. Any other is a proposal."""
        return self.basis in (MatchBasis.NAMES, MatchBasis.ONLY_ONE)


def sheet_lesions(names: RowNames, predictors: pd.DataFrame) -> dict[str, SheetLesion]:
    """Describe each row, by its name. Every label is empty if the sheet has a row for each patient."""
    ids_name_lesions = any(without_lesion(own_id) != loose_id(own_id) for own_id in names.ids)
    has_lesions = any(names.lesions) or ids_name_lesions
    volumes = pd.Series(np.nan, names.index)
    if VOLUME in predictors:
        volumes = pd.to_numeric(predictors[VOLUME], errors="coerce")

    described = {}
    for row, own_id, label in zip(names.index, names.ids, names.lesions, strict=True):
        if has_lesions and not label:
            label = own_id
        described[row] = SheetLesion(
            row, label, float(volumes[row]), names.locations.get(row, ""), names.diameters.get(row, "")
        )
    return described


def share_scans(
    names: RowNames, scan_of_row: Mapping[str, str], scan_ids: Collection[str], rows: Sequence[str]
) -> dict[str, str]:
    """Give each of the rows that lacks a scan of its own the scan that is named after its patient."""
    patient_of_row = dict(zip(names.index, map(without_lesion, names.ids), strict=True))
    owner_of_scan = {scan: patient_of_row[row] for row, scan in scan_of_row.items()}
    scan_of_patient = match_ids(patient_of_row.values(), scan_ids).pairs
    shared = dict(scan_of_row)
    for row in rows:
        patient = patient_of_row[row]
        scan = scan_of_patient.get(patient)
        if row not in shared and scan and owner_of_scan.get(scan, patient) == patient:
            shared[row] = scan
    return shared


def labels_for(lesions: Sequence[Lesion]) -> dict[Lesion, str]:
    """Give what IDs call a patient's lesions where no sheet names them: their names, or else numbers."""
    distinct_names = {loose_id(lesion.name) for lesion in lesions if lesion.has_name}
    if len(distinct_names) == len(lesions):
        return {lesion: lesion.name for lesion in lesions}
    return {lesion: str(lesion.number) for lesion in lesions}


def ask_if_the_row_names_a_lesion(own_id: str, cells: Mapping[str, str], lesions: Sequence[Lesion]) -> str:
    """Ask about a cell, under any header, that names one of a patient's several lesions, if one does.

    The row's values and outcome may then be that lesion's alone, and must not be copied to the others.
    """
    if len(lesions) < 2:
        return ""
    names = {loose_id(lesion.name) for lesion in lesions}
    for header, cell in cells.items():
        if cell and loose_id(cell) in names:
            return (
                f"The column '{header}' names outlined lesions, such as {cell} of {own_id}. If each row "
                f'is about the lesion that it names, say --column "{header}: lesion". If a row and its '
                f'outcome hold for all the patient\'s lesions, say --column "{header}: unused".'
            )
    return ""


def can_be_told_apart(rows: Sequence[SheetLesion]) -> bool:
    """Tell whether each of a patient's rows has a label of its own."""
    return len({loose_id(row.label) for row in rows}) == len(rows)


def match_lesions(lesions: Sequence[Lesion], rows: Sequence[SheetLesion]) -> LesionMatch:
    """Match by names where they settle it. Otherwise propose a match for those that names leave over.

    Names do not settle it if the sheet's volumes contradict them, and fit the lesions in another order.
    """
    rows = sorted(rows, key=lambda row: lesion_order(row.label))
    named = _pair_equal_keys(
        {lesion: loose_id(lesion.name) for lesion in lesions if lesion.has_name},
        {row: loose_id(row.label) for row in rows},
    )
    if _have_volumes(lesions, rows) and any(volumes_differ(lesion, row) for lesion, row in named.items()):
        by_volume = _pair_by_volume(lesions, rows)
        if not any(volumes_differ(lesion, row) for lesion, row in by_volume.items()):
            return LesionMatch(by_volume, MatchBasis.VOLUME)

    other_lesions = [lesion for lesion in lesions if lesion not in named]
    other_rows = [row for row in rows if row not in named.values()]
    if not other_lesions or not other_rows:
        return LesionMatch(named, MatchBasis.NAMES)
    if len(lesions) == len(rows) == 1 and not _numbers_differ(lesions[0], rows[0]):
        return LesionMatch({lesions[0]: rows[0]}, MatchBasis.ONLY_ONE)
    to_pair = min(len(other_lesions), len(other_rows))
    placed = _pair_by_place(other_lesions, other_rows)
    if len(placed) == to_pair and not any(volumes_differ(lesion, row) for lesion, row in placed.items()):
        return LesionMatch(named | placed, MatchBasis.PLACES)
    if _have_volumes(other_lesions, other_rows):
        return LesionMatch(named | _pair_by_volume(other_lesions, other_rows), MatchBasis.VOLUME)

    numbered = _pair_equal_keys(
        {lesion: _number_in(lesion.name) for lesion in other_lesions if lesion.has_name},
        {row: _number_in(row.label) for row in other_rows},
    )
    if len(numbered) == to_pair:
        return LesionMatch(named | numbered, MatchBasis.NUMBERS)
    largest_first = sorted(other_lesions, key=lambda lesion: -lesion.volume_cm3)
    return LesionMatch(named | dict(zip(largest_first, other_rows, strict=False)), MatchBasis.SIZE_ORDER)


def _pair_equal_keys(
    lesion_keys: Mapping[Lesion, str], row_keys: Mapping[SheetLesion, str]
) -> dict[Lesion, SheetLesion]:
    """Pair a lesion and a row if they share a key that no other lesion or row has."""
    lesion_counts = Counter(lesion_keys.values())
    pairs = {}
    for lesion, key in lesion_keys.items():
        rows = [row for row, row_key in row_keys.items() if row_key == key]
        if key and lesion_counts[key] == 1 and len(rows) == 1:
            pairs[lesion] = rows[0]
    return pairs


def _pair_by_place(lesions: Sequence[Lesion], rows: Sequence[SheetLesion]) -> dict[Lesion, SheetLesion]:
    """Pair a lesion with the one row whose location its name holds, unless another lesion's holds it too."""
    pairs = {}
    for lesion in lesions:
        fitting = [row for row in rows if lesion.has_name and _names_the_place(lesion.name, row.location)]
        if len(fitting) == 1:
            pairs[lesion] = fitting[0]
    claims = Counter(pairs.values())
    return {lesion: row for lesion, row in pairs.items() if claims[row] == 1}


def _names_the_place(name: str, location: str) -> bool:
    """Tell whether a name holds a location: ``GTV Lt frontal`` and ``gtv2_Lfrontal`` hold ``L frontal``."""
    if not location:
        return False
    in_the_name = loose_id(name).split()
    wanted = loose_id(location).split()
    if "".join(wanted) in in_the_name:
        return True
    return {_SIDES.get(word, word) for word in wanted} <= {_SIDES.get(word, word) for word in in_the_name}


def _pair_by_volume(lesions: Sequence[Lesion], rows: Sequence[SheetLesion]) -> dict[Lesion, SheetLesion]:
    """Pair them so that the sum of the squared log ratios of their volumes is least."""
    from scipy.optimize import linear_sum_assignment  # A prediction from a table starts sooner without it.

    outlined = np.log([lesion.volume_cm3 for lesion in lesions])
    stated = np.log([row.volume_cm3 for row in rows])
    lesion_places, row_places = linear_sum_assignment(np.subtract.outer(outlined, stated) ** 2)
    return {lesions[one]: rows[other] for one, other in zip(lesion_places, row_places, strict=True)}


def _have_volumes(lesions: Sequence[Lesion], rows: Sequence[SheetLesion]) -> bool:
    return all(lesion.volume_cm3 > 0 for lesion in lesions) and all(row.volume_cm3 > 0 for row in rows)


def volumes_differ(lesion: Lesion, row: SheetLesion) -> bool:
    """Tell whether the sheet gives a volume that cannot be this lesion's."""
    if not _have_volumes([lesion], [row]):
        return False
    ratio = row.volume_cm3 / lesion.volume_cm3
    return max(ratio, 1 / ratio) > TOLERATED_VOLUME_RATIO


def _numbers_differ(lesion: Lesion, row: SheetLesion) -> bool:
    """Tell whether both carry a number, and not the same one, as GTV2 and lesion 1 do."""
    numbers = {_number_in(lesion.name), _number_in(row.label)}
    return lesion.has_name and "" not in numbers and len(numbers) > 1


def _number_in(name: str) -> str:
    """Give the number in a name such as ``GTV2_frontal`` or ``Met frontal 2``, or "" if it has none."""
    leading = _NUMBER_AFTER_A_LESION_WORD.match(loose_id(name))
    if leading:
        return leading["number"]
    closing = re.search(r"\d+$", loose_id(name))
    if closing:
        return closing[0]
    return ""
