"""Deciding which row of a sheet goes with which of a new patient's lesions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from radnest.cohort.new_patients import NewPatients
from radnest.cohort.patients.identity import possible_lesion_columns, with_lesion
from radnest.cohort.patients.lesion_matching import (
    NEEDS_LESION_COLUMN,
    LesionMatch,
    SheetLesion,
    ask_if_the_row_names_a_lesion,
    can_be_told_apart,
    labels_for,
    match_lesions,
)
from radnest.errors import InputError, listing
from radnest.lesion import Lesion

ConfirmedMatch = Callable[[str, Sequence[Lesion], Sequence[SheetLesion]], LesionMatch | None]
"""A function that gives the match which the user confirmed for a scan's ID, lesions and rows, if any."""


@dataclass(frozen=True)
class NewLesion:
    """This is one lesion to predict for."""

    id: str
    lesion: Lesion
    row: str | None
    """Its row in the sheet, if it has one."""
    label: str = ""
    """What the sheet calls it or, if the sheet names no lesions, what its ID ends in."""
    doubt: str = ""
    """Why that may be another lesion's row, or "" if the match is certain."""


def rows_for_lesions(
    patient: str,
    lesions: Sequence[Lesion],
    rows: Sequence[SheetLesion],
    patients: NewPatients,
    confirmed: ConfirmedMatch | None = None,
) -> list[NewLesion]:
    """Give each of a patient's lesions an ID and a row. One row that names no lesion holds for them all.

    A prediction keeps no records, so a match is either `confirmed` by the caller, or settled in the sheet by
    a name such as ``piece 2``.
    """
    if not can_be_told_apart(rows):
        raise InputError(NEEDS_LESION_COLUMN)
    if not rows or not rows[0].label:
        row = None
        question = ""
        if rows:
            row = rows[0].row
            place = list(patients.names.index).index(row)
            columns = possible_lesion_columns(patients.sheet)
            cells = {header: column[place] for header, column in columns.items()}
            question = ask_if_the_row_names_a_lesion(patient, cells, lesions)
        labels = labels_for(lesions).items()
        return [
            NewLesion(with_lesion(patient, label), lesion, row, label, question) for lesion, label in labels
        ]

    candidates = as_named_in(rows, lesions)
    users_match = confirmed(patient, candidates, rows) if confirmed else None
    match = users_match or match_lesions(candidates, rows)
    doubt = ""
    if not users_match and not match.is_settled:
        named = [f"{own.name} ({own.volume_cm3:.3g} cm³) at {own.position}" for own in lesions]
        doubt = (
            f"The rows were matched to the lesions by {match.basis}, which may be wrong. To confirm or "
            "correct that, write each lesion's name in the sheet's column lesion: "
            f"{listing(named, len(named))}."
        )
    new_lesions = []
    for lesion in candidates:
        if lesion in match.rows:
            own = match.rows[lesion]
            new_lesions.append(NewLesion(own.row, lesion, own.row, own.label, doubt))
        else:
            new_lesions.append(NewLesion(f"{patient} (outline {lesion.number})", lesion, None))
    return new_lesions


def as_named_in(rows: Sequence[SheetLesion], lesions: Sequence[Lesion]) -> list[Lesion]:
    """Give the lesions, with ``piece 2`` counting as a name if the sheet calls its rows so."""
    if any(row.label.casefold().startswith("piece") for row in rows):
        return [lesion.model_copy(update={"has_name": True}) for lesion in lesions]
    return list(lesions)


def why_no_lesion(new_lesions: Sequence[NewLesion]) -> str:
    """Give the reason for a row of the sheet that is left over when each of these lesions has its row."""
    outlined = listing((new.lesion.describe() for new in new_lesions), len(new_lesions))
    return (
        f"No lesion of the outline is matched to this row. The outline has {outlined}. If this lesion is "
        "outlined under another name, add that to the choice of structure (--structure)."
    )
