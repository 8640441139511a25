"""This module keeps lesions.csv, in which the user reads and edits which row is about which lesion.

Each line has a *code*: a hash of the patient's ID, all their outlined lesions and all their lesions in the
sheet. What the user confirms is kept under those codes. So it holds however the files are saved or sorted,
and lapses when the outline's lesions or the sheet's change.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd
from pydantic import TypeAdapter, ValidationError

from radnest.cohort.patients.lesion_matching import LesionMatch, MatchBasis, SheetLesion, match_lesions
from radnest.cohort.patients.matching import loose_id
from radnest.cohort.writing import csv_text
from radnest.errors import InputError, counted, listing
from radnest.lesion import Lesion
from radnest.study.store.disk import read_if_there
from radnest.study.store.folder import Folder
from radnest.study.store.keys import key_of
from radnest.study.store.tables import read_resaved_table

LESIONS_FILE = "lesions.csv"
_CONFIRMED = "work/confirmed-lesions.json"
_AS_JSON = TypeAdapter(dict[str, str])
_CODE_LENGTH = 12


@dataclass(frozen=True)
class PatientMatch:
    """This is how one patient's lesions are matched at present."""

    patient: str
    codes: dict[Lesion, str]
    labels: dict[Lesion, str]
    """What the sheet calls each lesion, or "" if it has no row."""
    match: LesionMatch
    is_accepted: bool
    """Whether names settle it, or the user has confirmed it."""
    mistake: str = ""
    """What is wrong with the user's edit, if anything."""
    rows_in_sheet: tuple[SheetLesion, ...] = ()

    @property
    def key(self) -> str:
        """What tells this match from all others, even from one for another scan of the same patient."""
        return self.rows_in_sheet[0].row

    @property
    def labels_by_code(self) -> dict[str, str]:
        """The labels, as `LesionMatches` keeps them."""
        return {code: self.labels[lesion] for lesion, code in self.codes.items()}

    def as_typed(self, typed: Mapping[str, str]) -> Self:
        """Give the match with any labels that were typed since it was made. Only its `labels` are renewed."""
        labels = {lesion: typed.get(code, self.labels[lesion]) for lesion, code in self.codes.items()}
        return replace(self, labels=labels)


@dataclass(frozen=True)
class LesionMatches:
    """These are the matches that a user has typed and confirmed: the sheet's label, by each lesion's code."""

    typed: Mapping[str, str] = field(default_factory=dict)
    confirmed: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, folder: Folder) -> Self:
        """Read a study's matches."""
        return cls(_read_typed_labels(folder), _read_confirmed_labels(folder))

    def present_labels(self, matches: Sequence[PatientMatch]) -> dict[str, str]:
        """Give the labels of these matches by their codes, with whatever was typed since they were made."""
        labels: dict[str, str] = {}
        for match in matches:
            labels |= match.as_typed(self.typed).labels_by_code
        return labels

    def accepted(
        self, patient: str, lesions: Sequence[Lesion], rows: Sequence[SheetLesion]
    ) -> LesionMatch | None:
        """Give one patient's match, or None if it is still to be confirmed."""
        own = self.match(patient, lesions, rows)
        return own.match if own.is_accepted else None

    def match(self, patient: str, lesions: Sequence[Lesion], rows: Sequence[SheetLesion]) -> PatientMatch:
        """Match one patient's lesions as the file says, or else as confirmed, or else as is proposed."""
        proposal = match_lesions(lesions, rows)
        codes = _codes(patient, lesions, rows)
        labels = {}
        is_accepted = True
        for lesion, code in codes.items():
            proposed = proposal.rows[lesion].label if lesion in proposal.rows else ""
            standing = self.confirmed.get(code, proposed)
            labels[lesion] = self.typed.get(code, standing)
            is_vouched_for = proposal.is_settled or code in self.confirmed
            if not is_vouched_for or loose_id(labels[lesion]) != loose_id(standing):
                is_accepted = False

        free_rows = {loose_id(row.label): row for row in rows}
        pairs = {}
        mistake = ""
        for lesion, label in labels.items():
            if loose_id(label) in free_rows:
                pairs[lesion] = free_rows.pop(loose_id(label))
            elif label:
                mistake = (
                    f"For {patient}, the lesion {label} is given twice or is not in the sheet, which has "
                    f"{listing(row.label for row in rows)}."
                )
        basis = proposal.basis if pairs == proposal.rows else MatchBasis.USER
        match = LesionMatch(pairs, basis)
        return PatientMatch(patient, codes, labels, match, is_accepted and not mistake, mistake, tuple(rows))


def confirm_lesions_file(folder: Folder) -> None:
    """Keep what lesions.csv says now as confirmed. A match that it does not show is not confirmed."""
    confirm_labels(folder, _read_typed_labels(folder))


def confirm_labels(folder: Folder, labels: Mapping[str, str]) -> None:
    """Keep these labels as confirmed, by their lesions' codes."""
    if labels:
        with folder.changing_records():
            confirmed = _read_confirmed_labels(folder) | dict(labels)
            folder.write_record(_CONFIRMED, _AS_JSON.dump_json(confirmed))


def write_matches(folder: Folder, matches: Sequence[PatientMatch]) -> None:
    """Write lesions.csv."""
    folder.write(LESIONS_FILE, csv_text(lesions_table(matches)).encode())


def lesions_table(matches: Sequence[PatientMatch]) -> pd.DataFrame:
    """Give a line for each outlined lesion. Patients whose match is still to be confirmed come first."""
    lines = []
    for own in sorted(matches, key=lambda own: (own.is_accepted, own.patient)):
        for lesion, code in own.codes.items():
            row = own.match.rows.get(lesion)
            line = {
                "id": own.patient,
                "outline": lesion.name,
                "volume_cm3": lesion.volume_cm3,
                "position": lesion.position,
                "lesion": own.labels[lesion],
                "sheet_volume_cm3": row.volume_cm3 if row else np.nan,
                "matched_by": str(own.match.basis),
                "status": "in use" if own.is_accepted else "to confirm",
                "code": code,
            }
            lines.append(line)
    return pd.DataFrame(lines)


def write_matches_and_refuse_unconfirmed(folder: Folder, matches: Sequence[PatientMatch]) -> None:
    """Write lesions.csv, with the user's edits. Raise InputError if any match in it is still open."""
    if not matches:
        return
    write_matches(folder, matches)
    waiting = [own for own in matches if not own.is_accepted]
    if not waiting:
        return
    names = list(dict.fromkeys(own.patient for own in waiting))
    sentences = [own.mistake for own in waiting if own.mistake]
    sentences.append(
        f"Confirm which outlined lesion is which row of the sheet, for {counted(len(names), 'patient')}: "
        f"{listing(names)}. A match is proposed in {folder.path / LESIONS_FILE}. Check it, correct its "
        "column lesion where it is wrong, and empty that cell for a lesion that has no row. Then run the "
        "study again with --confirm-lesions, or after study.confirm_lesions() in Python."
    )
    raise InputError(" ".join(sentences))


def _codes(patient: str, lesions: Sequence[Lesion], rows: Sequence[SheetLesion]) -> dict[Lesion, str]:
    """Give each lesion's code. The rows count in order of volume, which shows if they were renumbered."""
    by_volume = sorted((np.nan_to_num(row.volume_cm3), loose_id(row.label)) for row in rows)
    labels = [label for _, label in by_volume]
    outline = [lesion.model_dump_json() for lesion in lesions]
    codes = {}
    for lesion in lesions:
        key = key_of(loose_id(patient), labels, outline, lesion.number)
        codes[lesion] = f"L{key[:_CODE_LENGTH]}"  # The letter keeps a spreadsheet from seeing a number.
    return codes


def _read_typed_labels(folder: Folder) -> dict[str, str]:
    content = read_if_there(folder.path / LESIONS_FILE)
    if not content:
        return {}
    try:
        table = read_resaved_table(content, ("id", "lesion", "code")).dropna(subset="code")
        return dict(zip(table["code"], table["lesion"].fillna("").str.strip(), strict=True))
    except (ValueError, KeyError, StopIteration):
        raise InputError(
            f"{folder.path / LESIONS_FILE} should have the columns lesion and code. Mend it, or delete it "
            "to have it written again. What you confirmed is kept."
        ) from None


def _read_confirmed_labels(folder: Folder) -> dict[str, str]:
    for content in (folder.read_record(_CONFIRMED), folder.read_spare(_CONFIRMED)):
        with suppress(ValidationError):
            return _AS_JSON.validate_json(content or b"")
    return {}
