"""The user's own patients, for the lesson on leakage. Nothing is written."""

from pathlib import Path

from radnest.cohort.inspection import describe_columns
from radnest.cohort.loading import load_cohort
from radnest.columns import record_columns
from radnest.errors import InputError, listing
from radnest.learning.dataset import Dataset
from radnest.protocol import Protocol
from radnest.study.steps.train import StudyTraining
from radnest.study.study import Study


def of_study(study: Study) -> Dataset:
    """Without its test set, which a lesson must not use up."""
    patients = study.patients()
    measured = not patients.enrolment.with_scans or all(map(patients.measurement, patients.included()))
    if not (study.folder.has_run("extract") and measured):
        raise InputError(f"The features of {study.folder.path.name} are not ready. Run 02_extract first.")
    return StudyTraining(patients).development


def outcome_columns(table: Path) -> dict[str, str]:
    """The columns with two values, each with one of them. Which counts as the event changes no AUC."""
    columns = describe_columns(table, Protocol().table)
    found = {column.header: column.values[-1] for column in columns if column.distinct == 2}
    if not found:
        raise InputError(f"{table.name} needs an outcome column with two values, such as yes and no.")
    return found


def of_table(table: Path, outcome: str, group: str = "") -> Dataset:
    """Every usable column counts as a feature."""
    columns = outcome_columns(table)
    if outcome not in columns:
        raise InputError(
            f"{outcome} is no column with two values. Those of {table.name}: {listing(columns)}."
        )
    settings = {"outcome": outcome, "positive": columns[outcome], "predictors": "all", "group": group or None}
    cohort = load_cohort(table, Protocol.from_settings({"table": settings}), with_scans=False)
    data = Dataset(
        cohort.predictors, cohort.rows["outcome"], record_columns(cohort.kinds), cohort.rows["group"]
    )
    return data.subset(data.outcome.dropna().index)
