"""This module keeps each row's side of the split, together with the marks by which the row is known again.

split.csv shows the sides under the rows' present names, and the user may edit it. Behind it stands a fuller
record, which also remembers those who have left the sheet.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import pandas as pd
from pydantic import BaseModel, ValidationError

from radnest.cohort.loading import Cohort
from radnest.cohort.patients.matching import match_ids
from radnest.cohort.recognition import PresentRows
from radnest.cohort.row_marks import RowMarks, patient_keys
from radnest.cohort.writing import csv_text
from radnest.errors import InputError
from radnest.study.store.folder import Folder
from radnest.study.store.keys import checksum
from radnest.study.store.tables import read_resaved_table

SPLIT_FILE = "split.csv"
_FULL_RECORD = "work/sides.json"


class PlacedRow(BaseModel, frozen=True):
    """This is a row that the sheet had when the split was saved."""

    marks: RowMarks
    side: Literal["development", "test"] | None
    """A row that has not yet taken part has none. It is kept so that it is not mistaken for another."""
    first_name: str
    """What the row was called when it was placed. The log of scorings goes by this."""
    first_patient: str = ""
    """What its patient was called when the first of their rows was placed."""


class _FullRecord(BaseModel):
    rows: list[PlacedRow] = []
    outdated_file: str = ""
    """While split.csv is being replaced, the checksum of the old one, whose names no longer hold."""


@dataclass(frozen=True)
class StoredSides:
    """These are the stored sides, as they apply to the sheet as it is now."""

    sides: pd.Series
    """The side of each row that was seen before, or whose patient was, by the row's present name."""
    first_names: dict[str, str]
    first_patients: dict[str, str]
    gone: list[PlacedRow]

    @classmethod
    def none(cls) -> "StoredSides":
        """Give the sides of a study that has no split yet."""
        return cls(pd.Series(dtype=object, name="split"), {}, {}, [])


def read_sides(folder: Folder, present: PresentRows) -> StoredSides:
    """Find the stored rows in the sheet. A further lesion gets the side of its patient."""
    placed = _read_placed_rows(folder)
    found = {}
    gone = []
    for row, result in zip(placed, present.recognise([row.marks for row in placed]), strict=True):
        if row.side is None:
            continue
        if result.place is None:
            gone.append(row.model_copy(update={"marks": result.marks}))
        else:
            found[result.place] = row

    patients = present.cohort.patients
    earlier_row_of_patient = {}
    for row in gone:
        for key in sorted(patient_keys(row.marks)):
            for place in present.rows_with_key.get(key, ()):
                earlier_row_of_patient[patients[place]] = row
    for place, row in found.items():
        earlier_row_of_patient[patients[place]] = row

    sides = {}
    first_names = {}
    first_patients = {}
    taken_names = {row.first_name for row in placed if row.side}
    taken_patients = {row.first_patient for row in placed if row.side}
    for place, name in enumerate(present.cohort.rows.index):
        first_names[name] = _unused(name, taken_names)
        first_patients[name] = _unused(patients[place], taken_patients)
        if place in found:
            first_names[name] = found[place].first_name
        earlier = found.get(place) or earlier_row_of_patient.get(patients[place])
        if earlier:
            sides[name] = earlier.side
            first_patients[name] = earlier.first_patient or first_patients[name]
    return StoredSides(pd.Series(sides, dtype=object, name="split"), first_names, first_patients, gone)


def _unused(name: str, taken: set[str]) -> str:
    """Give this name, with a star if somebody else once had it."""
    while name in taken:
        name += "*"
    return name


def scans_as_last_seen(folder: Folder, cohort: Cohort) -> dict[str, str]:
    """Give the checksum of the scan that each row had when the split was saved, by its present name."""
    known = [row.marks for row in _read_full_record(folder).rows]
    scans = {}
    for marks, result in zip(known, PresentRows(cohort, with_scans=True).recognise(known), strict=True):
        if marks.scan and result.place is not None:
            scans[result.marks.name] = marks.scan
    return scans


def write_sides(folder: Folder, present: PresentRows, assignment: pd.Series, stored: StoredSides) -> None:
    """Save the sides of the sheet's rows, and keep those of the rows that are gone.

    The full record comes first, so a run that is killed between the writes leaves either split whole.
    """
    rows = []
    for marks, patient in zip(present.marks, present.cohort.patients, strict=True):
        placed = PlacedRow(
            marks=marks,
            side=assignment.get(marks.name),
            first_name=stored.first_names.get(marks.name, marks.name),
            first_patient=stored.first_patients.get(marks.name, patient),
        )
        rows.append(placed)
    record = _FullRecord(rows=rows + stored.gone)
    table = assignment.rename_axis("id").rename("split").reset_index()
    content = csv_text(table).encode()

    earlier = folder.read_record(SPLIT_FILE)
    if earlier != content:
        in_between = record.model_copy(update={"outdated_file": checksum(earlier or b"")})
        folder.write_record(_FULL_RECORD, in_between.model_dump_json().encode())
    folder.write_record(SPLIT_FILE, content)
    folder.write_record(_FULL_RECORD, record.model_dump_json().encode())


def _read_full_record(folder: Folder) -> _FullRecord:
    for content in (folder.read_record(_FULL_RECORD), folder.read_spare(_FULL_RECORD)):
        with suppress(ValidationError):
            return _FullRecord.model_validate_json(content or b"")
    return _FullRecord()  # split.csv still gives the sides by name.


def _read_placed_rows(folder: Folder) -> list[PlacedRow]:
    """Give the full record, with the sides that split.csv gives wherever it names a row."""
    record = _read_full_record(folder)
    content = folder.read_record(SPLIT_FILE)
    if content is None or checksum(content) == record.outdated_file:
        return record.rows

    in_the_file = _parse_split_file(content, folder)
    listed = [row.marks.name for row in record.rows if not row.marks.has_left]
    matching = match_ids(listed, in_the_file.index)
    side_of_row = {name: in_the_file[spelling] for name, spelling in matching.pairs.items()}
    moved_patients = {}
    for row in record.rows:
        if (
            row.first_patient
            and not row.marks.has_left
            and side_of_row.get(row.marks.name, row.side) != row.side
        ):
            moved_patients[row.first_patient] = side_of_row[row.marks.name]

    rows = []
    for row in record.rows:
        side = side_of_row.get(row.marks.name, row.side)
        if row.marks.has_left:  # The file does not show it, so it goes where the user put its patient.
            side = moved_patients.get(row.first_patient, row.side)
        rows.append(row.model_copy(update={"side": side}))
    for name in matching.only_in_scans:
        rows.append(PlacedRow(marks=RowMarks(name=name), side=in_the_file[name], first_name=name))
    return rows


def _parse_split_file(content: bytes, folder: Folder) -> pd.Series:
    """Read split.csv, which the user may have edited in a spreadsheet."""
    try:
        table = read_resaved_table(content, ("id", "split"))
        sides = table.set_index("id")["split"].str.strip().str.lower()
        if sides.index.is_unique and sides.isin(["development", "test"]).all():
            return sides
    except (ValueError, KeyError, StopIteration):
        pass
    raise InputError(
        f"{folder.path / SPLIT_FILE} should have the columns id and split, with development or test "
        "once for each patient. Mend it, or delete it to get the study's own copy back."
    )
