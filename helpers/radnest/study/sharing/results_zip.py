"""This module packs a study's results into one ZIP, for their owner to take home.

The ZIP leaves the hospital, so it holds study IDs and nothing else that identifies. Files' names, free text,
rare categories and the gallery of scans stay in the study's folder.
"""

import io
import zipfile
from pathlib import Path

import pandas as pd

from radnest.learning.dataset import number_patients
from radnest.model.frozen import MODEL_FILE
from radnest.report.tables.characteristics import common_levels
from radnest.study.records.columns_file import COLUMNS_FILE
from radnest.study.records.last_run import LastRun
from radnest.study.records.patients import ExclusionStage, Patients
from radnest.study.records.scorings import TEST_LOG, read_scorings
from radnest.study.records.setup import PROTOCOL_FILE
from radnest.study.records.sides import SPLIT_FILE
from radnest.study.sharing.readiness import make_ready_to_share, model_to_share
from radnest.study.sharing.study_ids import needs_study_ids, study_ids
from radnest.study.steps.prepare import GALLERY
from radnest.study.store.folder import STEPS
from radnest.study.store.tables import read_table, table_file
from radnest.study.study import Study

_COHORT = "cohort.csv"
_FEATURES = "features.csv"
_PREDICTIONS = "results/predictions.csv"
_COHORT_COLUMNS_IN_SET_WORDS = ("id", "status", "stage", "outline")
_COHORT_COLUMNS_FROM_THE_FILES = ("scan", "mask", "reason", "structure", "sequence", "flags", "notes")
"""These are left out by name, because a file or a reason may be nothing but a hospital number."""
_LOG_COLUMNS = ("time", "preset", "protocol", "test_set", "data", "n")


def write_results_zip(study: Study) -> Path:
    """Write the ZIP and give its path. It holds the records and the results, but no scans or sheets."""
    folder = study.folder
    make_ready_to_share(study)
    patients = study.patients_of(study.draft())
    last_run = LastRun.read(folder) or _as_far_as_known(study, patients)
    files = {PROTOCOL_FILE: last_run.protocol.encode(), COLUMNS_FILE: last_run.columns.encode()}
    for paragraph in study.misreadings():
        files["READ_THIS_FIRST.txt"] = paragraph.encode()
    tables_of_patients = {}
    for step in STEPS:
        for name in folder.files_of(step):
            content = folder.read_result(name) or b""
            if name.endswith(".csv") and b"id" in content.splitlines()[0].split(b","):
                tables_of_patients[name] = read_table(folder, name)
            elif name == MODEL_FILE:
                files[name] = model_to_share(study).to_bytes()
            elif name != GALLERY:
                files[name] = content

    for name, table in _without_identifiers(tables_of_patients, patients, last_run).items():
        files[name] = table_file(table, patients.synthetic)
    log = read_scorings(patients)
    if len(log):
        own_columns = [*_LOG_COLUMNS, patients.cohort.outcome_kind.measure]
        files[TEST_LOG] = table_file(log.reindex(columns=own_columns), synthetic=False)

    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    place = f"work/{folder.path.resolve().name}_results.zip"
    folder.write(place, stream.getvalue())
    return folder.path / place


def _as_far_as_known(study: Study, patients: Patients) -> LastRun:
    """Describe a run that left no record of itself. Its model, if it made one, holds its protocol."""
    protocol = study.protocol
    if MODEL_FILE in study.folder.files_of("train"):
        protocol = model_to_share(study).protocol
    return LastRun.of(protocol, patients)


def _without_identifiers(
    tables: dict[str, pd.DataFrame], patients: Patients, last_run: LastRun
) -> dict[str, pd.DataFrame]:
    """Give the tables that have a column of IDs, by their files' names, as they may leave the study."""
    tables = dict(tables)
    if _COHORT in tables:
        tables[_COHORT] = _cohort_without_text(tables[_COHORT])
    if _FEATURES in tables:
        tables[_FEATURES] = _without_rare_categories(tables[_FEATURES], patients)
    if _PREDICTIONS in tables:
        # The study's own split.csv may have the user's remarks, and IDs that have since been replaced.
        tables[SPLIT_FILE] = tables[_PREDICTIONS][["id", "split"]].replace(
            {"split": {"nested": "development"}}
        )
    if not (last_run.ids_identify or needs_study_ids(patients)):
        return tables

    all_ids: list[str] = []
    for table in tables.values():
        all_ids += list(table["id"])
    replacements = study_ids(all_ids, patients)
    for name, table in tables.items():
        # The sheet's own order may be that of the names.
        tables[name] = table.assign(id=table["id"].map(replacements)).sort_values("id", kind="stable")
    return tables


def _cohort_without_text(cohort: pd.DataFrame) -> pd.DataFrame:
    """Keep the numbers and the set phrases. A scan without a row goes, since its ID is a file's name."""
    numeric = cohort.select_dtypes("number")
    kept = []
    for column in cohort:
        is_from_the_files = column.rpartition(": ")[2] in _COHORT_COLUMNS_FROM_THE_FILES
        if column in _COHORT_COLUMNS_IN_SET_WORDS or (column in numeric and not is_from_the_files):
            kept.append(column)
    has_a_row = cohort["stage"] != str(ExclusionStage.NO_ROW)
    shown = cohort.loc[has_a_row, kept]
    return shown.assign(outcome=shown["outcome"].convert_dtypes())  # Whole numbers stay whole beside gaps.


def _without_rare_categories(features: pd.DataFrame, patients: Patients) -> pd.DataFrame:
    """Join the categories that few patients have, as the report does."""
    patient_of_row = pd.Series(number_patients(pd.Index(features["id"]), patients.cohort.rows["group"]))
    categorical = set(patients.cohort.predictors.select_dtypes(exclude="number"))
    categorical.update(features.drop(columns="id").select_dtypes(exclude="number"))
    shown = features.copy()
    for column in categorical.intersection(features):
        shown[column] = common_levels(features[column].astype(object), patient_of_row)
    return shown
