"""Who each row is: a unique ID, and the patient whose rows must stay together."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from radnest.cohort.matching import loose_id
from radnest.cohort.sheets import Sheet
from radnest.cohort.vocabulary import header_words, names_patients, suggestions
from radnest.errors import InputError, counted, listing


def identified(sheet: Sheet) -> tuple[Sheet, list[str]]:
    """The sheet without the rows that have no ID, and notes on its reading."""
    table, notes = sheet.table, list(sheet.table.notes)
    if not sheet.has("id"):
        return sheet, notes
    named = table.raw(sheet.headers["id"]) != ""
    if not named.all():
        notes.append(f"Rows of {table.label} without an ID were not read: {listing(table.lines[~named])}.")
        sheet = replace(sheet, table=table.only(named))
    return sheet, notes


def patient_ids(sheet: Sheet) -> list[str]:
    if sheet.has("id"):
        return list(sheet.table.raw(sheet.headers["id"]))
    return [f"row-{number}" for number in range(1, len(sheet.table) + 1)]


def row_ids(sheet: Sheet) -> pd.Index:
    """``P1``; ``P1_2`` for its lesion 2; ``P1#2`` for a second row that nothing else tells apart."""
    names = patient_ids(sheet)
    if len(set(names)) < len(names):
        lesions = zip(names, sheet.texts("lesion"), strict=True)
        names = [f"{patient}_{lesion}" if lesion else patient for patient, lesion in lesions]
    taken, unique = set(), []
    for name in names:
        candidate, count = name, 1
        while candidate in taken:
            count += 1
            candidate = f"{name}#{count}"
        taken.add(candidate)
        unique.append(candidate)
    return pd.Index(unique, dtype=object, name="id")


def copies(sheet: Sheet) -> np.ndarray:
    """Which rows repeat an earlier row, ID and all."""
    if not sheet.has("id") or len(set(patient_ids(sheet))) == len(sheet.table):
        return np.zeros(len(sheet.table), dtype=bool)
    return pd.Series(map(tuple, sheet.table.grid)).duplicated().to_numpy()


def groups(sheet: Sheet) -> tuple[list[str], list[str]]:
    """Each row's patient (all empty if every row is another patient), and notes."""
    patients = first_spelling(patient_ids(sheet))
    notes = []
    if header := sheet.role("group") or _patients_column(sheet):
        stated = first_spelling(sheet.table.texts(header))
        group_of: dict[str, str] = {}
        for patient, group in zip(patients, stated, strict=True):
            if group and group_of.setdefault(patient, group) != group:
                raise InputError(
                    f"In {sheet.table.label} the ID {patient} stands under both {group_of[patient]} and "
                    f"{group} in the column '{header}', so its rows could fall on both sides of a split. "
                    "Correct the sheet, or name the column of patients in table.id."
                )
        patients = [group_of.get(patient, patient) for patient in patients]
    elif not sheet.has("id"):
        _refuse_unconfirmed_ids(sheet)
        notes.append(
            "No column of IDs was found, so each row counts as another patient and is named by its place. "
            "Keep the rows in this order, or name the column in table.id."
        )
    several = [patient for patient, rows in Counter(patients).items() if rows > 1]
    if not several:
        return [""] * len(patients), notes
    who = f"{counted(len(several), 'patient')} ({listing(several, 4)})"
    return patients, [*notes, f"The sheet has several rows for {who}. They stay together in every split."]


def _patients_column(sheet: Sheet) -> str | None:
    """Another column of IDs that names the patients, where the ID itself is a lesion's or a scan's."""
    others = (header for header in sheet.table.headers if header != sheet.headers.get("id"))
    return next(filter(names_patients, others), None)


def _refuse_unconfirmed_ids(sheet: Sheet) -> None:
    if "id" in sheet.settings.columns:
        return
    for position, header in enumerate(sheet.table.headers):
        named = "id" in header_words(header) or "id" in suggestions(header)
        if not (named or position == 0) or header == sheet.role("outcome"):
            continue
        names = list(filter(None, sheet.table.texts(header)))
        coded = all(re.fullmatch(r"[^\W\d]+[ _-]?\d+", name) for name in names)
        if (named or coded) and max(len(names) / 5, 5) <= len(set(names)) < len(names):
            raise InputError(
                f"The column '{header}' in {sheet.table.label} looks like patient IDs, and some repeat. "
                "Name it in table.id (--id), so that a patient's rows stay on one side of every split. "
                "If every row is another patient, set table.columns.id to ''."
            )


def first_spelling(names: list[str]) -> list[str]:
    """Each name as it was first spelt, so that ``007`` and ``7`` are one."""
    first: dict[str, str] = {}
    return [first.setdefault(loose_id(name), name) for name in names]


def lesion_keys(sheet: Sheet) -> list[str]:
    return [loose_id(lesion) for lesion in sheet.texts("lesion")]
