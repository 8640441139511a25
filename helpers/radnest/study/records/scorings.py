"""This module keeps test_log.csv, the log of each time that a test set was scored.

Trying one protocol after another on a test set flatters the last of them, so the report shows the whole log.
"""

from datetime import UTC, datetime

import pandas as pd

from radnest.cohort.writing import csv_text, read_csv_text
from radnest.study.records.patients import Patients
from radnest.study.store.keys import key_of

TEST_LOG = "test_log.csv"
_TEXT_COLUMNS = ("time", "preset", "protocol", "test_set", "data")
_DIGITS_OF_A_KEY = 12


def read_scorings(patients: Patients) -> pd.DataFrame:
    """Give the log, with a row for each scoring. Its last column is the outcome's main measure."""
    content = patients.folder.read_record(TEST_LOG)
    if not content:
        return pd.DataFrame(columns=[*_TEXT_COLUMNS, "n", patients.cohort.outcome_kind.measure])
    return read_csv_text(content.decode("utf-8-sig"), _TEXT_COLUMNS)


def log_scoring(patients: Patients, test_ids: list[str], data_key: str, score: float) -> None:
    """Add a scoring to the log.

    Scoring the same test set with the same protocol and data again teaches nothing new, and is not counted.
    """
    log = read_scorings(patients)
    identity = {
        "protocol": key_of(patients.protocol)[:_DIGITS_OF_A_KEY],
        "test_set": key_of(sorted(test_ids))[:_DIGITS_OF_A_KEY],
        "data": data_key[:_DIGITS_OF_A_KEY],
    }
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
