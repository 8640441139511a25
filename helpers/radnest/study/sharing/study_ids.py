"""This module keeps study_ids.csv, which gives a study ID in place of each ID that would identify someone.

That file is the key, and never leaves the study's folder. The numbers are drawn at random, so that they say
nothing of a name or a hospital number. Once given, a study ID never changes and is never given again.
"""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pandas as pd
from pydantic import TypeAdapter, ValidationError

from radnest.cohort.patients.matching import loose_id, match_ids
from radnest.cohort.row_marks import RowMarks
from radnest.cohort.writing import csv_text
from radnest.errors import InputError
from radnest.study.records.patients import Patients
from radnest.study.store.folder import Folder
from radnest.study.store.tables import read_resaved_table

KEY_FILE = "study_ids.csv"
_MARKS_FILE = "work/study-id-rows.json"
"""For each study ID, the marks by which its row is known again."""
_MARKS = TypeAdapter(dict[str, RowMarks])
_COLUMNS = ("id", "study_id")
_BEFORE_THE_LESION = "_"


def needs_study_ids(patients: Patients) -> bool:
    """Tell whether the IDs identify people, or were replaced before."""
    return patients.cohort.ids_identify or bool(patients.folder.read_record(KEY_FILE))


def study_ids(ids: Iterable[str], patients: Patients) -> dict[str, str]:
    """Give each row's study ID, such as S0042, and add any new ones to the key.

    A patient's further rows share the number, as S0042_2 does.
    """
    ids = list(dict.fromkeys(ids))
    stored = _read_key(patients.folder)
    key, marks_of_the_absent = _under_present_names(stored, patients)
    for name, earlier_spelling in match_ids(ids, key).pairs.items():
        key[name] = key[earlier_spelling]

    groups = patients.cohort.rows["group"]
    patient_of_row = {name: groups.get(name) or name for name in [*key, *ids]}
    code_of_patient = {patient_of_row[name]: _patient_code(study_id) for name, study_id in key.items()}
    codes = {_patient_code(study_id) for study_id in key.values()}
    taken = set(key.values())
    prefix = "S"
    if patients.synthetic:
        prefix = "SYNTHETIC-S"

    newcomers = [name for name in ids if name not in key]
    for name in np.random.default_rng().permutation(newcomers).tolist():
        patient = patient_of_row[name]
        if patient not in code_of_patient:
            code_of_patient[patient] = _next_code(prefix, codes)
            codes.add(code_of_patient[patient])
        key[name] = _next_row_of(code_of_patient[patient], taken)
        taken.add(key[name])

    if key != stored:
        table = pd.DataFrame(list(key.items()), columns=_COLUMNS).sort_values("study_id", kind="stable")
        patients.folder.write_record(KEY_FILE, csv_text(table).encode())
    marks = {key[row.name]: row for row in patients.present.marks if row.name in key}
    patients.folder.write_record(_MARKS_FILE, _MARKS.dump_json(marks_of_the_absent | marks))
    return {name: key[name] for name in ids}


def _under_present_names(
    stored: dict[str, str], patients: Patients
) -> tuple[dict[str, str], dict[str, RowMarks]]:
    """Give the key under the names that the rows have now, and the marks of those who are not in the sheet.

    An entry that was edited by hand no longer fits its marks, and goes by its name.
    """
    earlier: dict[str, RowMarks] = {}
    with suppress(ValidationError):
        earlier = _MARKS.validate_json(patients.folder.read_record(_MARKS_FILE) or b"")
    results = dict(zip(earlier, patients.present.recognise(list(earlier.values())), strict=True))
    present_names = {loose_id(name) for name in patients.cohort.rows.index}

    key: dict[str, str] = {}
    marks_of_the_absent = {}
    for name, study_id in stored.items():
        if study_id not in earlier or loose_id(earlier[study_id].name) != loose_id(name):
            key.setdefault(name, study_id)
        elif results[study_id].place is not None:
            key[results[study_id].marks.name] = study_id
        else:
            free_name = name
            if loose_id(name) in present_names:  # Somebody else has this ID now.
                free_name = f"{name} (earlier, {study_id})"
            key[free_name] = study_id
            marks_of_the_absent[study_id] = results[study_id].marks.model_copy(update={"name": free_name})
    return key, marks_of_the_absent


def _patient_code(study_id: str) -> str:
    return study_id.partition(_BEFORE_THE_LESION)[0]


def _next_code(prefix: str, codes: set[str]) -> str:
    number = len(codes) + 1
    while f"{prefix}{number:04}" in codes:
        number += 1
    return f"{prefix}{number:04}"


def _next_row_of(code: str, taken: set[str]) -> str:
    study_id = code
    row = 1
    while study_id in taken:
        row += 1
        study_id = f"{code}{_BEFORE_THE_LESION}{row}"
    return study_id


def _read_key(folder: Folder) -> dict[str, str]:
    """Read the key, which the user may have saved from a spreadsheet."""
    content = folder.read_record(KEY_FILE)
    if not content:
        return {}
    try:
        table = read_resaved_table(content, _COLUMNS)
        return dict(zip(table["id"], table["study_id"], strict=True))
    except (ValueError, KeyError):
        raise InputError(
            f"{folder.path / KEY_FILE} should have the columns id and study_id. Mend it, or delete it to get "
            "the study's own copy back."
        ) from None
