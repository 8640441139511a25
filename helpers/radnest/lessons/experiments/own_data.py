"""Reading the user's own patients for the lesson on leakage. Nothing is written."""

from collections import Counter
from pathlib import Path

from radnest.cohort.loading import load_cohort
from radnest.cohort.sheets import open_sheets
from radnest.columns import record_columns
from radnest.errors import InputError, listing
from radnest.learning.dataset import Dataset
from radnest.protocol import Protocol
from radnest.study.steps.train import StudyTraining
from radnest.study.study import Study


def read_study(study: Study) -> Dataset:
    """Give a study's patients without its test set, which a lesson must not use up."""
    patients = study.patients()
    kind = patients.cohort.outcome_kind
    if not kind.has_two_classes:
        raise InputError(
            f"This lesson needs an outcome of yes or no, and {study.folder.path.name} predicts "
            f"{kind.in_words}. Choose another study, or give a table."
        )
    all_measured = True
    if patients.with_scans:
        all_measured = all(patients.measurement(patient) for patient in patients.included())
    if not (study.folder.has_run("extract") and all_measured):
        raise InputError(f"The features of {study.folder.path.name} are not ready. Run 02_extract first.")
    return StudyTraining(patients).development


def outcome_columns(table: Path) -> dict[str, str]:
    """Give each column that has two values, with the value that will count as the event.

    Which of the two that is changes no AUC.
    """
    event_by_column = {}
    sheet, _ = open_sheets(table, Protocol().table)
    for header, column in sheet.table.columns.items():
        rows_with = Counter(column.filled)
        if len(rows_with) == 2:
            event_by_column[header], _ = rows_with.most_common()[-1]
    if not event_by_column:
        raise InputError(f"{table.name} needs an outcome column with two values, such as yes and no.")
    return event_by_column


def read_feature_table(table: Path, outcome: str, group: str = "") -> Dataset:
    """Give the rows of a table whose outcome is known, with every other usable column as a feature.

    `group` names the column that says which rows belong to one patient, if there is one.
    """
    event_by_column = outcome_columns(table)
    if outcome not in event_by_column:
        raise InputError(
            f"{outcome} is no column with two values. Those of {table.name}: {listing(event_by_column)}."
        )
    settings = {
        "outcome": outcome,
        "positive": event_by_column[outcome],
        "predictors": "all",
        "group": group or None,
    }
    cohort = load_cohort(table, Protocol.from_settings({"table": settings}), with_scans=False)
    records = record_columns(cohort.kinds)
    data = Dataset(cohort.predictors, cohort.rows["outcome"], records, cohort.rows["group"])
    return data.subset(data.outcome.dropna().index)
