"""This module names each row, and finds the rows that are repeated or that are not tumours at all."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import pandas as pd

from radnest.cohort.columns import header_cues
from radnest.cohort.columns.suggesting import seems_from_after_treatment
from radnest.cohort.patients.matching import first_spelling, loose_id, match_ids
from radnest.cohort.reading.tables import SheetColumn
from radnest.cohort.sheets import Sheet
from radnest.columns import image_group
from radnest.errors import listing

LESION_WORD = r"l|les|lesion|m|met|t|tu|tumou?r|gtv[pn]?|ptv|roi|target"
"""What may stand before the number of a lesion."""
_CLOSING_LESION = re.compile(rf"(?<=\d) ({LESION_WORD}) \d\d?$")
_LOCATION_HEADER = re.compile(
    rf"(({LESION_WORD}|metastasis|anatomic(al)?) )?"
    r"(location|lo[ck]ali[sz]ation|lobe|hemisphere|laterality|side|site|region|area|sitz|seite)"
)
_DIAMETER_HEADER = re.compile(r"\b(diam\w*|durchmesser|size)\b")
_MOST_PATIENTS = 0.8
_ROWS_THAT_SUGGEST_STRUCTURES = 3


@dataclass(frozen=True)
class RowNames:
    """This says what each row of a sheet is called."""

    index: pd.Index
    """A name of its own for each row: ``P1``; ``P1_2`` for lesion 2 if any patient has several rows; and
    ``P1#2`` for a second row that nothing else tells apart."""
    ids: list[str]
    """What the column of IDs holds. Without one, the rows are ``row-1``, ``row-2`` and so on."""
    lesions: list[str]
    has_ids: bool
    locations: dict[str, str] = field(default_factory=dict)
    """Where each row's lesion lies, in the sheet's own words, by which a user tells a patient's apart."""
    diameters: dict[str, str] = field(default_factory=dict)
    """Each row's diameter at treatment, with the sheet's header for it, for the same purpose."""

    @classmethod
    def of(cls, sheet: Sheet) -> "RowNames":
        """Name the rows of a sheet."""
        ids = [f"row-{number}" for number in range(1, len(sheet) + 1)]
        if sheet.has("id"):
            ids = list(sheet.column("id").typed)
        lesions = sheet.texts("lesion")
        names = ids
        if len(set(ids)) < len(ids):
            names = list(map(with_lesion, ids, lesions))
        index = pd.Index(_made_unique(names), dtype=object, name="id")
        return cls(index, ids, lesions, sheet.has("id"), _locations(sheet, index), _diameters(sheet, index))

    def match_scans(self, scan_ids: Iterable[str], rows: Iterable[str] | None = None) -> "RowsAndScans":
        """Find the scan of each row, or of each of the given rows.

        A row's name depends on whether other patients have several lesions, and its scan must not. So a scan
        may be named with the lesion's number or, if the patient has no other row that it could be of,
        without. Then it is of their first lesion, and never passes to a later one that lacks a scan.
        """
        waiting = list(self.index if rows is None else rows)
        free_scans = list(scan_ids)
        position = {name: place for place, name in enumerate(self.index)}
        lesions_of = defaultdict(list)
        for own_id, lesion in zip(self.ids, self.lesions, strict=True):
            lesions_of[own_id].append(lesion)
        pairs = {}
        notes = []
        for way in ("with the lesion", "as the row", "as the patient"):
            rows_by_name = defaultdict(list)
            for row in waiting:
                place = position[row]
                name = {
                    "with the lesion": with_lesion(self.ids[place], self.lesions[place]),
                    "as the row": row,
                    "as the patient": self.ids[place],
                }[way]
                rows_by_name[name].append(row)
            matching = match_ids([name for name, own in rows_by_name.items() if len(own) == 1], free_scans)
            for name, scan in matching.pairs.items():
                row = rows_by_name[name][0]
                first_lesion = min(lesions_of[self.ids[position[row]]], key=lesion_order)
                if way != "as the patient" or self.lesions[position[row]] == first_lesion:
                    pairs[row] = scan
            notes += matching.notes
            waiting = [row for row in waiting if row not in pairs]
            taken = set(pairs.values())
            free_scans = [scan for scan in dict.fromkeys(free_scans) if scan not in taken]
        in_order = {row: pairs[row] for row in self.index if row in pairs}
        return RowsAndScans(in_order, free_scans, notes)

    def as_in_the_sheet(self, rows: Iterable[str]) -> list[str]:
        """Give what the user calls each row: ``P1`` for ``P1#2``, whose number is not the sheet's."""
        own_names = dict(zip(self.index, map(with_lesion, self.ids, self.lesions), strict=True))
        names = []
        for row in rows:
            is_numbered_by_us = row.startswith(f"{own_names[row]}#")
            names.append(own_names[row] if is_numbered_by_us else row)
        return names

    def in_words(self, rows: Iterable[str]) -> list[str]:
        """Name rows for a sentence. Those that nothing tells apart are named once: ``P1 (2 rows)``."""
        names = []
        for name, count in Counter(self.as_in_the_sheet(rows)).items():
            names.append(f"{name} ({count} rows)" if count > 1 else name)
        return names

    @property
    def possible_scan_names(self) -> list[str]:
        """Every name that a scan of one of the rows may have."""
        return list(dict.fromkeys([*self.index, *map(with_lesion, self.ids, self.lesions), *self.ids]))


@dataclass(frozen=True)
class RowsAndScans:
    """This pairs rows with scans."""

    scan_of_row: dict[str, str]
    scans_without_a_row: list[str]
    notes: list[str]


def with_lesion(patient: str, lesion: str) -> str:
    """Give ``P1_2`` for a patient's lesion 2, and ``P1`` if the lesion has no number."""
    if lesion:
        return f"{patient}_{lesion}"
    return patient


def without_lesion(name: str) -> str:
    """Give the key of the patient in an ID such as ``P07_L2``. Any other ID gives its own key."""
    return _CLOSING_LESION.sub("", loose_id(name))


def lesion_order(lesion: str) -> tuple[int, str]:
    """Give a key by which lesions are sorted, such that 2 comes before 10."""
    return len(loose_id(lesion)), loose_id(lesion)


def _locations(sheet: Sheet, rows: pd.Index) -> dict[str, str]:
    """Give, by row, what the columns with headers such as Location and Side hold."""
    columns = []
    for header, column in sheet.table.columns.items():
        if _LOCATION_HEADER.fullmatch(loose_id(header)) and header not in (
            sheet.role("outcome"),
            sheet.role("site"),
        ):
            columns.append(column.typed)
    locations = {}
    for row, cells in zip(rows, zip(*columns, strict=True), strict=False):  # There may be no such column.
        locations[row] = ", ".join(filter(None, cells))
    return locations


def _diameters(sheet: Sheet, rows: pd.Index) -> dict[str, str]:
    """Give, by row, the first column of diameters that does not seem to be from the follow-up."""
    for header, column in sheet.table.columns.items():
        is_a_diameter = _DIAMETER_HEADER.search(loose_id(header)) and not image_group(header)
        if is_a_diameter and not seems_from_after_treatment(sheet, header):
            return {row: f"{header} {cell}" for row, cell in zip(rows, column.typed, strict=True) if cell}
    return {}


def _made_unique(names: list[str]) -> list[str]:
    taken = set()
    unique = []
    for name in names:
        candidate = name
        count = 1
        while candidate in taken:
            count += 1
            candidate = f"{name}#{count}"
        taken.add(candidate)
        unique.append(candidate)
    return unique


def copied_rows(sheet: Sheet, names: RowNames) -> np.ndarray:
    """Tell which rows repeat an earlier row, ID and all."""
    is_a_copy = np.zeros(len(sheet), dtype=bool)
    times = Counter(names.ids)
    seen = set()
    for row, name in enumerate(names.ids):
        if times[name] > 1:
            content = tuple(column.typed[row] for column in sheet.table.columns.values())
            is_a_copy[row] = content in seen
            seen.add(content)
    return is_a_copy


def describe_near_copies(sheet: Sheet, names: RowNames) -> list[str]:
    """Point out the IDs that stand in just two rows which differ in one cell, as a row typed twice does."""
    rows_of_id = defaultdict(list)
    for row, name in enumerate(map(with_lesion, names.ids, names.lesions)):
        rows_of_id[name].append(row)
    ids_by_header = defaultdict(list)
    for name, rows in rows_of_id.items():
        if len(rows) == 2:
            columns = sheet.table.columns.items()
            differing = (
                header for header, column in columns if column.typed[rows[0]] != column.typed[rows[1]]
            )
            headers = list(islice(differing, 2))
            if len(headers) == 1:
                ids_by_header[headers[0]].append(name)
    return [
        f"For {listing(ids)}, two rows differ only under '{header}'. If a row was typed twice, delete the "
        "wrong one."
        for header, ids in ids_by_header.items()
    ]


def ask_about_rows_for_structures(sheet: Sheet, names: RowNames) -> None:
    """Ask which rows to keep if a patient's rows are organs, sequences or readers, and not lesions."""
    patients = first_spelling(names.ids)
    if len(set(patients)) == len(patients) or sheet.has("lesion"):
        return
    picked_by = list(map(sheet.table.find, sheet.settings.keep_rows))
    for header, column in sheet.table.columns.items():
        is_settled = header in picked_by or header in sheet.statements or header == sheet.role("outcome")
        if is_settled or column.numbers.are_plain or not _tells_structures_apart(column, patients):
            continue
        values = [value for value, _ in Counter(column.filled).most_common()]
        tumours = [value for value in values if re.search(r"gtv|tumou?r|lesion|target", value, re.IGNORECASE)]
        example = (tumours or values)[0]
        sheet.log.ask(
            header,
            f"{column.source.label} has a row for each '{header}' of a patient: {listing(values, 6)}. Say "
            f'which rows to keep, as in --keep-rows "{header}={example}". If each row is a tumour, say '
            f'--column "{header}: lesion".',
            ["lesion"],
        )


def possible_lesion_columns(sheet: Sheet) -> dict[str, list[str]]:
    """Give the cells of each column that may name the lesions, if no column is known to.

    A column whose role the user has stated does not. Plain numbers do only under a header such as Target.
    """
    if any(sheet.texts("lesion")):
        return {}
    possible = {}
    for header, column in sheet.table.columns.items():
        if header in (sheet.headers.get("id"), sheet.role("outcome")) or sheet.statement(header).role:
            continue
        is_called_so = re.fullmatch(rf"({LESION_WORD}|label|structure)( (id|no|number))?", loose_id(header))
        if is_called_so or not column.numbers.are_plain:
            possible[header] = list(column.typed)
    return possible


def _tells_structures_apart(column: SheetColumn, patients: list[str]) -> bool:
    """Tell whether the same few texts come once each for most patients."""
    pairs = {(patient, text) for patient, text in zip(patients, column.texts, strict=True) if text}
    patients_with = Counter(text for _, text in pairs)
    patient_count = len(set(patients))
    if len(pairs) < _MOST_PATIENTS * len(patients) or len(pairs) <= patient_count:
        return False
    if max(patients_with.values()) < _MOST_PATIENTS * patient_count:
        return False
    are_lesions = all(
        re.fullmatch(rf"({LESION_WORD}|[a-z])( \d+)?", loose_id(text)) for text in patients_with
    )
    if header_cues.says_structure(column.header):
        return not are_lesions or not re.search(r"struct|roi|voi", column.header, re.IGNORECASE)
    return not are_lesions and len(patients) >= _ROWS_THAT_SUGGEST_STRUCTURES * patient_count
