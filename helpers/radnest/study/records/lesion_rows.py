"""This module gives each lesion a row of its own, for a study with `scans.lesions: each`."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from radnest.cohort.counting import A_COPY
from radnest.cohort.loading import Cohort
from radnest.cohort.patients.identity import RowNames, with_lesion, without_lesion
from radnest.cohort.patients.lesion_matching import (
    NEEDS_LESION_COLUMN,
    MatchBasis,
    SheetLesion,
    ask_if_the_row_names_a_lesion,
    can_be_told_apart,
    labels_for,
    sheet_lesions,
)
from radnest.cohort.patients.matching import loose_id
from radnest.errors import counted, listing
from radnest.lesion import Lesion
from radnest.study.records.lesion_matches import LESIONS_FILE, LesionMatches, PatientMatch
from radnest.study.records.patient_files import PatientFiles
from radnest.study.records.scan_files import OutlinedLesions
from radnest.study.store.folder import Folder


@dataclass(frozen=True)
class LesionRows:
    """This is a cohort in which each row with usable files is about one lesion."""

    cohort: Cohort
    files: dict[str, PatientFiles]
    sheet_rows: dict[str, str]
    """The name in the sheet of each row that has files."""
    matches: list[PatientMatch]
    notes: list[str]
    question: str = ""
    """What the user must settle before any row can be used, if anything."""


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

    as_in_the_sheet = {row: row for row in files}
    question = _ask_about_a_column_of_names(cohort, outlined) or _ask_for_names(rows_of_outline.values())
    if question:
        waiting = {row: own.model_copy(update={"problem": question}) for row, own in files.items()}
        return LesionRows(cohort, waiting, as_in_the_sheet, [], [], question)

    decided = LesionMatches.of(folder)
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
            changes = {one.row: {"problem": _why_unmatched(one, files[one.row], found)} for one in rows}
            for lesion, one in matches[-1].match.rows.items():
                changes[one.row] = {"lesion": lesion}
        for row, change in changes.items():
            own_files[row] = files[row].model_copy(update=change)

    if lesions_of_row:
        return _repeat_rows(cohort, own_files, lesions_of_row)
    return LesionRows(cohort, own_files, as_in_the_sheet, matches, _describe_matches(matches))


def _ask_about_a_column_of_names(cohort: Cohort, outlined: Mapping[str, OutlinedLesions]) -> str:
    """Ask about a column that names outlined lesions, if no column is known to."""
    if any(one.label for one in sheet_lesions(cohort.names, cohort.predictors).values()):
        return ""
    for place, row in enumerate(cohort.names.index):
        cells = {header: column[place] for header, column in cohort.possible_lesion_columns.items()}
        lesions = outlined.get(row, OutlinedLesions()).lesions
        question = ask_if_the_row_names_a_lesion(cohort.names.ids[place], cells, lesions)
        if question:
            return question
    return ""


def _ask_for_names(rows_by_outline: Iterable[list[SheetLesion]]) -> str:
    """Ask for the lesions' names if the sheet has none, although it has several rows for one outline."""
    with_several = [rows[0].row for rows in rows_by_outline if len(rows) > 1 and not rows[0].label]
    if not with_several:
        return ""
    return (
        f"The sheet has several rows for {counted(len(with_several), 'patient')} ({listing(with_several)}), "
        "but does not say which lesion each is about. Give each row its lesion's name or number in a column "
        'called lesion. If another column holds them, say --column "HEADER: lesion".'
    )


def _why_unmatched(row: SheetLesion, files: PatientFiles, found: OutlinedLesions) -> str:
    chosen = {loose_id(lesion.name) for lesion in found.lesions}
    is_split_into_pieces = not any(lesion.has_name for lesion in found.lesions)
    for structure in files.structures:
        key = loose_id(structure)
        if key == loose_id(row.label) and key not in chosen and not is_split_into_pieces:
            return f"{structure} is outlined, but is not among the chosen structures. Add it to --structure."
    return (
        f"No lesion of the outline is matched to this row. Check that its structure is among the chosen ones "
        f"(--structure). See {LESIONS_FILE}."
    )


def _repeat_rows(
    cohort: Cohort, files: Mapping[str, PatientFiles], lesions_of_row: Mapping[str, list[Lesion]]
) -> LesionRows:
    """Repeat each patient's row for each of their lesions, as P1_GTV1, or as P1_1 if they have no names."""
    places = []
    names = []
    labels = []
    own_files = {}
    sheet_rows = {}
    for place, row in enumerate(cohort.names.index):
        label_of = labels_for(lesions_of_row.get(row, []))
        for lesion in lesions_of_row.get(row, [None]):
            label = label_of[lesion] if lesion else ""
            name = with_lesion(row, label)
            while lesion and name in cohort.names.index:
                name += "*"  # Another patient has this very ID.
            places.append(place)
            names.append(name)
            labels.append(label)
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
        names=RowNames(index, ids, labels, cohort.names.has_ids),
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
                without_a_row.append(f"{lesion.describe()} in {own.patient}")

    notes = []
    if by_names:
        notes.append(
            f"The lesions of {counted(len(by_names), 'patient')} were matched to the sheet's rows by their "
            f"names. See {LESIONS_FILE}."
        )
    if without_a_row:
        notes.append(f"Outlined, but without a row in the sheet and so not used: {listing(without_a_row)}.")
    return notes
