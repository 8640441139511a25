"""This module keeps each row's side of the split, together with the marks by which the row is known again.

split.csv shows the sides under the rows' present names, and the user may edit it. Behind it stands a fuller
record, which also remembers those who have left the sheet.
"""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import pandas as pd
from pydantic import BaseModel, ValidationError

from radnest.cohort.loading import Cohort
from radnest.cohort.patients.matching import match_ids
from radnest.cohort.recognition import RowMarks, marks_of, patient_keys, recognise
from radnest.cohort.writing import csv_text
from radnest.errors import InputError
from radnest.study.store.folder import Folder
from radnest.study.store.keys import checksum
from radnest.study.store.tables import read_resaved_table

SPLIT_FILE = "split.csv"
_FULL_RECORD = "work/sides.json"


class PlacedRow(BaseModel, frozen=True):
    """This is a row that was given a side."""

    marks: RowMarks
    side: Literal["development", "test"]
    first_name: str
    """What the row was called when it was placed. The log of scorings goes by this."""
    is_in_the_sheet: bool = True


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
    gone: list[PlacedRow]

    @classmethod
    def none(cls) -> "StoredSides":
        """Give the sides of a study that has no split yet."""
        return cls(pd.Series(dtype=object, name="split"), {}, [])


def read_sides(folder: Folder, cohort: Cohort, with_scans: bool) -> StoredSides:
    """Find the stored rows in the sheet. A further lesion gets the side of its patient."""
    placed = _read_placed_rows(folder)
    places = recognise([row.marks for row in placed], cohort, with_scans)
    names = cohort.rows.index
    sides = {}
    first_names = {}
    gone = []
    side_of_patient = {}
    side_of_key = {}
    for row, place in zip(placed, places, strict=True):
        if place is None:
            gone.append(row.model_copy(update={"is_in_the_sheet": False}))
            side_of_key.update(dict.fromkeys(patient_keys(row.marks), row.side))
        else:
            sides[names[place]] = row.side
            first_names[names[place]] = row.first_name
            side_of_patient[cohort.patients[place]] = row.side

    if placed and len(sides) < len(names):
        keys_of_patient: dict[str, set[str]] = defaultdict(set)
        for patient, marks in zip(cohort.patients, marks_of(cohort), strict=True):
            keys_of_patient[patient] |= patient_keys(marks)
        for name, patient in zip(names, cohort.patients, strict=True):
            earlier_sides = [
                side_of_key[key] for key in sorted(keys_of_patient[patient]) if key in side_of_key
            ]
            side = side_of_patient.get(patient) or next(iter(earlier_sides), None)
            if side and name not in sides:
                sides[name] = side

    taken = {row.first_name for row in placed}
    for name in names.difference(list(first_names), sort=False):
        first_names[name] = name
        while first_names[name] in taken:  # Another row once had this name.
            first_names[name] += "*"
    return StoredSides(pd.Series(sides, dtype=object, name="split"), first_names, gone)


def write_sides(folder: Folder, cohort: Cohort, assignment: pd.Series, stored: StoredSides) -> None:
    """Save the sides of the sheet's rows, and keep those of the rows that are gone."""
    marks = {row.name: row for row in marks_of(cohort)}
    rows = []
    for name, side in assignment.items():
        rows.append(PlacedRow(marks=marks[name], side=side, first_name=stored.first_names.get(name, name)))
    record = _FullRecord(rows=rows + stored.gone)
    table = assignment.rename_axis("id").rename("split").reset_index()
    content = csv_text(table).encode()

    earlier = folder.read_record(SPLIT_FILE)
    if earlier and earlier != content:
        in_between = record.model_copy(update={"outdated_file": checksum(earlier)})
        folder.write_record(_FULL_RECORD, in_between.model_dump_json().encode())
    folder.write_record(SPLIT_FILE, content)
    folder.write_record(_FULL_RECORD, record.model_dump_json().encode())


def _read_placed_rows(folder: Folder) -> list[PlacedRow]:
    """Give the full record, with the sides that split.csv gives wherever it names a row."""
    record = _FullRecord()
    with suppress(ValidationError):  # If it is lost, split.csv still gives the sides by name.
        record = _FullRecord.model_validate_json(folder.read_record(_FULL_RECORD) or b"")
    content = folder.read_record(SPLIT_FILE)
    if content is None or checksum(content) == record.outdated_file:
        return record.rows

    in_the_file = _parse_split_file(content, folder)
    listed = [row.marks.name for row in record.rows if row.is_in_the_sheet]
    matching = match_ids(listed, in_the_file.index)
    rows = []
    for row in record.rows:
        if row.is_in_the_sheet and row.marks.name in matching.pairs:
            row = row.model_copy(update={"side": in_the_file[matching.pairs[row.marks.name]]})
        rows.append(row)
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
