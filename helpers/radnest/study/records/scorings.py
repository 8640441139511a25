"""This module keeps test_log.csv, the log of each time that a test set was scored.

Trying one protocol after another on a test set flatters the last of them, so the report shows the whole log.
For the same reason, the log that counts is the spare copy. What a user or a spreadsheet does to test_log.csv
changes nothing, unless the spare copy is lost.
"""

import math
from datetime import UTC, datetime

import pandas as pd

from radnest.cohort.writing import csv_text
from radnest.errors import InputError
from radnest.protocol.files import load_preset, preset_names
from radnest.protocol.whole import Protocol
from radnest.study.records.patients import Patients
from radnest.study.store.folder import Folder
from radnest.study.store.keys import key_of
from radnest.study.store.tables import read_resaved_table

TEST_LOG = "test_log.csv"
_TEXT_COLUMNS = ("time", "preset", "protocol", "test_set", "data")
_DIGITS_OF_A_KEY = 12
_ROUNDING_BY_EXCEL = 0.005
"""Excel may save a long number with only three digits, as in 1.23E+11."""


def read_scorings(patients: Patients) -> pd.DataFrame:
    """Give the log, with a row for each scoring. Its last column is the outcome's main measure."""
    folder = patients.folder
    columns = [*_TEXT_COLUMNS, "n", patients.cohort.outcome_kind.measure]
    content = folder.read_spare(TEST_LOG) or folder.read_record(TEST_LOG)
    if not content:
        return pd.DataFrame(columns=columns)
    try:
        log = read_resaved_table(content, _TEXT_COLUMNS)[columns]
        log = log.dropna(subset="n").reset_index(drop=True)  # A spreadsheet leaves cleared rows in the file.
        return log.astype({"n": int, columns[-1]: float})
    except (ValueError, KeyError):
        raise InputError(
            f"{folder.path / TEST_LOG} cannot be read, and the study has no whole copy of it. It should have "
            f"a row for each scoring, under the headers {', '.join(columns)}. Mend it, and run this again."
        ) from None


def restore_log(folder: Folder) -> None:
    """Put test_log.csv back as radnest wrote it, if it was lost, damaged or edited."""
    content = folder.read_spare(TEST_LOG)
    if content:
        folder.write_record(TEST_LOG, content)


def log_scoring(patients: Patients, test_ids: list[str], data_key: str, score: float) -> None:
    """Add a scoring to the log.

    Scoring the same test set with the same protocol and data again teaches nothing new, and is not counted.
    """
    log = read_scorings(patients)
    protocol_key = key_of(patients.protocol)[:_DIGITS_OF_A_KEY]
    if protocol_key not in set(log["protocol"]):  # A log may hold the key of the whole protocol.
        protocol_key = key_of(_with_the_presets_report(patients.protocol))[:_DIGITS_OF_A_KEY]
    identity = {
        "protocol": protocol_key,
        "test_set": key_of(sorted(test_ids))[:_DIGITS_OF_A_KEY],
        "data": data_key[:_DIGITS_OF_A_KEY],
    }
    for column, key in identity.items():
        is_this_key = [_is_number_made_of(key, cell) for cell in log[column]]
        log.loc[is_this_key, column] = key
    is_the_same = (log[list(identity)] == pd.Series(identity)).all(axis=1)
    if not is_the_same.any():
        entry = {
            "time": datetime.now(UTC).isoformat(timespec="seconds"),
            "preset": patients.protocol.preset,
            **identity,
            "n": len(test_ids),
            patients.cohort.outcome_kind.measure: score,
        }
        log = pd.DataFrame([*log.to_dict("records"), entry])
    patients.folder.write_record(TEST_LOG, csv_text(log).encode())


def _with_the_presets_report(protocol: Protocol) -> Protocol:
    """Undo the choice of further analyses for the report, which changes nothing of the model."""
    if protocol.preset not in preset_names():
        return protocol
    return protocol.model_copy(update={"report": load_preset(protocol.preset).report})


def _is_number_made_of(key: str, cell: str) -> bool:
    """Tell whether a cell is what a spreadsheet makes of a key such as 012345678e12: a number."""
    try:
        number = float(cell.replace(",", "."))
        return math.isfinite(number) and math.isclose(number, float(key), rel_tol=_ROUNDING_BY_EXCEL)
    except ValueError:
        return False
