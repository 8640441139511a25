"""This module gives each lesion a row of its own, for a study with `scans.lesions: each`."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

import pandas as pd

from radnest.cohort.counting import A_COPY
from radnest.cohort.loading import Cohort
from radnest.cohort.patients.identity import RowNames, with_lesion, without_lesion
from radnest.cohort.patients.lesion_matching import (
    NEEDS_LESION_COLUMN,
    MatchBasis,
    SheetLesion,
    can_be_told_apart,
    sheet_lesions,
)
from radnest.errors import counted, listing
from radnest.lesion import Lesion
from radnest.study.records.lesion_matches import LESIONS_FILE, LesionMatches, PatientMatch
from radnest.study.records.scan_files import OutlinedLesions, PatientFiles
from radnest.study.store.folder import Folder

_NO_LESION = f"No lesion of the outline is matched to this row. See {LESIONS_FILE}."


@dataclass(frozen=True)
class LesionRows:
    """This is a cohort in which each row with usable files is about one lesion."""

    cohort: Cohort
    files: dict[str, PatientFiles]
    sheet_rows: dict[str, str]
    """The name in the sheet of each row that has files."""
    matches: list[PatientMatch]
    notes: list[str]


def give_each_lesion_a_row(
    cohort: Cohort, files: Mapping[str, PatientFiles], outlined: Mapping[str, OutlinedLesions], folder: Folder
) -> LesionRows:
    """Match the sheet's lesions to the outlined ones, or repeat each patient's row for all their lesions.

    `files` and `outlined` are by row. A row is absent from `outlined` if its files could not be looked at.
    """
    described = sheet_lesions(cohort.names, cohort.predictors)
    ids = dict(zip(cohort.names.index, cohort.names.ids, strict=True))
    rows_of_outline: dict[tuple[str, str], list[SheetLesion]] = defaultdict(list)
    for row in outlined:
        if cohort.rows.at[row, "reason"] != A_COPY:
            rows_of_outline[without_lesion(ids[row]), files[row].digest].append(described[row])

    decided = LesionMatches(folder)
    own_files = dict(files)
    matches = []
    lesions_of_row = {}
    for rows in rows_of_outline.values():
        found = outlined[rows[0].row]
        changes: dict[str, dict[str, object]] = {}
        if found.problem:
            changes = {one.row: {"problem": found.problem} for one in rows}
        elif not can_be_told_apart(rows):
            changes = {one.row: {"problem": NEEDS_LESION_COLUMN} for one in rows}
        elif not rows[0].label:
            lesions_of_row[rows[0].row] = found.lesions
        else:
            matches.append(decided.match(min(ids[one.row] for one in rows), found.lesions, rows))
            changes = {one.row: {"problem": _NO_LESION} for one in rows}
            for lesion, one in matches[-1].match.rows.items():
                changes[one.row] = {"lesion": lesion}
        for row, change in changes.items():
            own_files[row] = files[row].model_copy(update=change)

    if lesions_of_row:
        return _repeat_rows(cohort, own_files, lesions_of_row)
    return LesionRows(cohort, own_files, {row: row for row in files}, matches, _describe_matches(matches))


def _repeat_rows(
    cohort: Cohort, files: Mapping[str, PatientFiles], lesions_of_row: Mapping[str, list[Lesion]]
) -> LesionRows:
    """Repeat each patient's row for each of their lesions, as P1_1, P1_2 and so on."""
    places = []
    names = []
    numbers = []
    own_files = {}
    sheet_rows = {}
    for place, row in enumerate(cohort.names.index):
        for lesion in lesions_of_row.get(row, [None]):
            number = str(lesion.number) if lesion else ""
            name = with_lesion(row, number)
            while lesion and name in cohort.names.index:
                name += "*"  # Another patient has this very ID.
            places.append(place)
            names.append(name)
            numbers.append(number)
            if row in files:
                own_files[name] = files[row].model_copy(update={"lesion": lesion})
                sheet_rows[name] = row

    index = pd.Index(names, dtype=object, name="id")
    patients = [cohort.patients[place] for place in places]
    ids = [cohort.names.ids[place] for place in places]
    repeated = replace(
        cohort,
        rows=cohort.rows.iloc[places].set_axis(index).assign(group=pd.Series(patients, index, object)),
        predictors=cohort.predictors.iloc[places].set_axis(index),
        follow_up=cohort.follow_up.iloc[places].set_axis(index),
        names=RowNames(index, ids, numbers, cohort.names.has_ids),
        patients=patients,
    )
    lesion_count = sum(len(lesions) for lesions in lesions_of_row.values())
    note = (
        f"The outlines of {counted(len(lesions_of_row), 'patient')} hold {counted(lesion_count, 'lesion')}. "
        "The sheet names no lesions, so each gets a row with its patient's values and outcome."
    )
    return LesionRows(repeated, own_files, sheet_rows, [], [note])


def _describe_matches(matches: list[PatientMatch]) -> list[str]:
    by_names = [own.patient for own in matches if own.match.basis is MatchBasis.NAMES]
    without_a_row = []
    for own in matches:
        for lesion in own.codes:
            if lesion not in own.match.rows:
                without_a_row.append(f"{lesion.describe()} of {own.patient}")

    notes = []
    if by_names:
        notes.append(
            f"The lesions of {counted(len(by_names), 'patient')} were matched to the sheet's rows by their "
            f"names, as {LESIONS_FILE} shows."
        )
    if without_a_row:
        notes.append(f"Outlined, but without a row in the sheet and so not used: {listing(without_a_row)}.")
    return notes
