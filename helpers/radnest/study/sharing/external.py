"""This module validates a frozen model externally: its predictions for a new cohort meet what happened."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from radnest.cohort.columns.statements import with_statements
from radnest.cohort.counting import count_rows
from radnest.cohort.endpoints.outcomes import read_outcomes
from radnest.cohort.new_patients import NewPatients, NewSheets
from radnest.cohort.patients.grouping import find_patients
from radnest.cohort.patients.identity import ask_about_rows_for_structures
from radnest.columns import FINAL_MODEL
from radnest.errors import InputError
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.learning.dataset import number_patients
from radnest.model.event import refuse_a_reversed_event
from radnest.model.frozen import FrozenModel, load_model
from radnest.model.lesions import ConfirmedMatch
from radnest.model.new_values import read_for_model
from radnest.model.predict import predict_scans, predict_table
from radnest.model.prediction import Prediction, prediction_columns
from radnest.outcomes.kind import OutcomeKind
from radnest.protocol import Protocol
from radnest.protocol.cohort import OUTCOME_SETTINGS, TableSettings
from radnest.report.external import BY_THE_INVESTIGATOR, ExternalValidation, external_verdict
from radnest.report.manuscript.external import external_report
from radnest.study.batch_prediction import predict_on_workers
from radnest.study.parallel import Workers
from radnest.study.records.inputs import INPUTS_FILE
from radnest.study.records.patients import is_synthetic
from radnest.study.sharing.documents import report_files
from radnest.study.sharing.exclusion_reasons import shareable_reason
from radnest.study.sharing.own_cohort import find_own_rows
from radnest.study.store.folder import Folder
from radnest.study.store.keys import key_of
from radnest.study.store.tables import table_file

_STEP = "validate"

# The stages at which a row is left out. A row that is used has the stage "".
_NO_OUTCOME = "no usable outcome"
_NO_PREDICTION = "no usable scan or no row in the sheet"
_OWN_PATIENT = "a part in the model's own study"


@dataclass(frozen=True)
class _NewSheet:
    """This is what the new cohort's sheet says."""

    rows: pd.DataFrame
    """Each row's `outcome` and its patient (`group`), by ID."""
    outcome_kind: OutcomeKind
    """The model's kind of outcome, in this sheet's words."""
    patients: NewPatients
    notes: list[str]
    why_no_outcome: dict[str, str]
    outcome_cautions: list[str]


def validate_externally(
    source: str | Path,
    results: str | Path,
    table: str | Path | Sequence[str | Path],
    scans: str | Path | None = None,
    volumes: str | Path | None = None,
    changes: Mapping[str, object] | None = None,
    workers: Workers | None = None,
    columns: Iterable[str] = (),
    left_out: Mapping[str, str] | None = None,
    chosen_after_a_test: bool = False,
    confirmed: ConfirmedMatch | None = None,
) -> ExternalValidation:
    """Apply a model to a new cohort, write the results and a report, and give what was found.

    `source` is a model, a bundle or a study's folder, and `results` is the folder to write to. `table`,
    `scans` and `volumes` are the new cohort's files. `changes` are settings that say how to read them, and
    `columns` are statements such as ``Alter: age``. Several tables are joined by ID.

    `left_out` gives the investigator's reason for each scan that is not to be scored, by the scan's ID.
    `chosen_after_a_test` says that they had seen a result when they made that choice. `confirmed` gives
    the matches of lesions to rows that they vouch for.
    """
    source = Path(source)
    tables = [table] if isinstance(table, str | Path) else table
    workers = workers or Workers()
    folder = _folder_for_results(Path(results))
    model = load_model(source, workers.say).for_files_of((changes or {}).get("scans.modality"))

    protocol = _protocol_for_new_files(model.protocol, changes or {})
    settings = with_statements(protocol.table, columns, model.table_columns)
    _refuse_an_unnamed_event(model.protocol.table, settings, changes or {})
    sheets = NewSheets(list(map(Path, tables)), settings, True, Path(volumes) if volumes else None)
    sheet = _read_new_sheet(sheets, model, with_scans=bool(scans))
    for note in sheet.notes:
        workers.say(note)
    _refuse_too_few(sheet.rows, sheet.outcome_kind)

    adapted_model = replace(
        model,
        protocol=protocol.model_copy(update={"table": sheet.patients.sheet.settings}),
        is_under_test=True,
    )
    if scans:
        run = partial(predict_on_workers, workers)
        predictions = predict_scans(
            adapted_model,
            Path(scans),
            sheet.patients,
            run,
            may_guess=False,
            left_out=left_out,
            confirmed=confirmed,
        )
    else:
        predictions = predict_table(adapted_model, sheet.patients)
    rows = _join_predictions(sheet.rows, predictions, model)
    predicted = rows[rows["stage"] == ""]
    _refuse_too_few(predicted, sheet.outcome_kind, _example_of_a_failure(rows))
    inputs = {prediction.id: prediction.row for prediction in predictions}
    predictors = pd.concat([inputs[name] for name in predicted.index]).set_axis(predicted.index)
    own = _own_patients(source, model, predicted, predictors)
    rows.loc[own.index, "stage"] = _OWN_PATIENT
    used = rows[rows["stage"] == ""]
    _refuse_too_few(used, sheet.outcome_kind, " The model's own patients do not count.")

    synthetic = model.card.synthetic or is_synthetic(rows.index)
    y = sheet.outcome_kind.y_of(used)
    validation = ExternalValidation(
        adapted_model,
        sheet.outcome_kind.labels,
        used.assign(**sheet.outcome_kind.as_columns(y), split="external"),
        _score(used, y, model),
        _left_out_rows(rows, sheet, predictions),
        own.nunique(),
        list(sheet.patients.absent),
        synthetic,
        chosen_after_a_test,
        sheet.outcome_cautions,
        predictors.loc[used.index],
        with_scans=bool(scans),
    )
    _write_results(folder, model, validation, rows)
    return validation


def _write_results(
    folder: Folder, model: FrozenModel, validation: ExternalValidation, rows: pd.DataFrame
) -> None:
    """Write the report and its tables. Those of an earlier, different validation are set aside."""
    files = report_files(external_report(validation))
    files["results/performance.csv"] = table_file(validation.performance, validation.synthetic)
    files["results/predictions.csv"] = table_file(_predictions_table(rows), validation.synthetic)
    key = key_of(model.to_bytes(), files["results/predictions.csv"])
    with folder.lock():
        folder.retire_unless(_STEP, key)
        folder.publish(_STEP, key, files, external_verdict(validation))


def _folder_for_results(path: Path) -> Folder:
    """Refuse a folder that holds a study, or any results but those of an earlier validation."""
    folder = Folder(path.expanduser())
    holds_a_study = (folder.path / INPUTS_FILE).exists()
    holds_results = any((folder.path / name).exists() for name in ("report.html", "report.docx", "results"))
    if holds_a_study or (holds_results and not folder.has_run(_STEP)):
        raise InputError(f"{path} already holds other results. Give the validation a folder of its own.")
    return folder


# Reading the new cohort


def _protocol_for_new_files(trained: Protocol, changes: Mapping[str, object]) -> Protocol:
    """Give the model's protocol with the changes. Of its sheet's settings, only the outcome's are kept."""
    for key in changes:
        only_says_how_to_read = key.startswith(("table.", "scans.")) and "alpha_beta" not in key
        if not only_says_how_to_read or key.startswith(("scans.per_modality", "scans.keep_settings")):
            raise InputError(f"{key} is part of the frozen model, and cannot change in a validation.")
    changes = dict(changes)
    changes.pop("scans.modality", None)  # That says what the new files are, and the model keeps its own.
    if "scans.sequence" in changes:
        entries = trained.changed(changes).scans.sequence
        changes["scans.sequence"] = trained.scans.with_other_spellings(entries)
    kept = trained.table.model_dump(include={*OUTCOME_SETTINGS, "alpha_beta_gy"})
    if "table.time" in changes:
        del kept["time_unit"]  # The study's unit is that of its own column.
    return trained.changed({"table": kept}).changed(changes)


def _refuse_an_unnamed_event(
    earlier: TableSettings, new: TableSettings, changes: Mapping[str, object]
) -> None:
    if earlier.positive and new.outcome != earlier.outcome and "table.positive" not in changes:
        raise InputError(
            f"The model predicts '{earlier.positive}' in the column '{earlier.outcome}'. Say which value "
            f"of '{new.outcome}' means the same (--positive)."
        )


def _read_new_sheet(sheets: NewSheets, model: FrozenModel, with_scans: bool) -> _NewSheet:
    """Read the cohort through the steps that a study's goes through, and ask all open questions at once."""
    patients = read_for_model(model, sheets, with_scans)
    sheet = patients.sheet
    names = patients.names
    ask_about_rows_for_structures(sheet, names)
    grouping = find_patients(sheet, names)
    outcomes = read_outcomes(sheet, patients.serial_volumes, model.protocol.endpoint, model.card.outcome_kind)
    sheet.log.raise_questions()
    refuse_a_reversed_event(model, outcomes.counts_as)

    counted_rows = count_rows(sheet, names, grouping, outcomes, None if with_scans else patients.predictors)
    return _NewSheet(
        rows=pd.DataFrame({**counted_rows.outcome_columns, "group": grouping.groups}, names.index),
        outcome_kind=model.card.outcome_kind.in_the_words_of(outcomes.kind),
        patients=patients,
        notes=sheet.log.notes + sheet.log.describe_odd_cells(),
        why_no_outcome=dict(zip(names.index, counted_rows.reasons, strict=True)),
        outcome_cautions=outcomes.cautions,
    )


def _refuse_too_few(rows: pd.DataFrame, kind: OutcomeKind, example: str = "") -> None:
    """Raise InputError unless these rows can test the model. `example` ends the message."""
    known = rows[rows["outcome"].notna()]
    y = kind.y_of(known)
    patients = number_patients(known.index, known["group"])
    if kind.scarcest(y, patients) < FEWEST_PATIENTS:
        raise InputError(
            f"The new cohort has {kind.describe_counts(kind.patients_by_stratum(y, patients))} that can be "
            f"used. A validation needs at least {FEWEST_PATIENTS} {kind.scarce_words}.{example}"
        )


def _example_of_a_failure(rows: pd.DataFrame) -> str:
    reasons = rows.loc[rows["stage"] == _NO_PREDICTION, "note"]
    if reasons.empty:
        return ""
    return f" For instance {reasons.index[0]}: {reasons.iloc[0]}"


# Setting the predictions against the outcomes


def _join_predictions(rows: pd.DataFrame, predictions: list[Prediction], model: FrozenModel) -> pd.DataFrame:
    """Add each row's prediction, and the `stage` at which it is left out, if it is."""
    doubts_about_everyone = len(model.card.validation.doubts)  # Those say nothing of the patient.
    predicted = prediction_columns(model, predictions).set_index("id")
    predicted["doubtful"] = [len(one.doubts) > doubts_about_everyone for one in predictions]
    predicted["note"] = [one.full_note for one in predictions]
    prediction_name = model.card.outcome_kind.prediction_name
    joined = _with_a_row_for_each_lesion(rows, predictions).join(predicted, how="outer")
    joined["stage"] = ""
    joined.loc[joined["outcome"].isna(), "stage"] = _NO_OUTCOME
    joined.loc[joined[prediction_name].isna(), "stage"] = _NO_PREDICTION
    joined.loc[[one.id for one in predictions if one.why_left_out], "stage"] = BY_THE_INVESTIGATOR
    return joined


def _left_out_rows(rows: pd.DataFrame, sheet: _NewSheet, predictions: list[Prediction]) -> pd.DataFrame:
    """Give each row that is not scored, with its stage and its own reason."""
    stated = {one.id: one.why_left_out for one in predictions}
    left_out = rows.loc[rows["stage"] != "", ["stage"]].assign(reason="")
    for name, stage in left_out["stage"].items():
        if stage == BY_THE_INVESTIGATOR:
            left_out.loc[name, "reason"] = shareable_reason(stated[name], list(rows.index))
        elif stage == _NO_OUTCOME:
            left_out.loc[name, "reason"] = sheet.why_no_outcome.get(name, "")
        elif stage == _NO_PREDICTION:
            left_out.loc[name, "reason"] = rows["note"].fillna("")[name]
    return left_out


def _with_a_row_for_each_lesion(rows: pd.DataFrame, predictions: list[Prediction]) -> pd.DataFrame:
    """Repeat a patient's row for each lesion that shares it. Those rows stay one patient's."""
    shared = {one.id: one.sheet_row for one in predictions if one.sheet_row not in ("", one.id)}
    if not shared:
        return rows
    patients = rows["group"].mask(rows["group"].fillna("") == "", rows.index.to_series())
    grouped = rows.assign(group=patients)
    repeated = grouped.loc[list(shared.values())].set_axis(pd.Index(list(shared), name="id"))
    return pd.concat([grouped.drop(index=list(shared.values())), repeated])


def _score(used: pd.DataFrame, y: np.ndarray, model: FrozenModel) -> pd.DataFrame:
    """Give performance.csv, with its one row."""
    kind = model.card.outcome_kind
    link = model.predictor.link
    patients = number_patients(used.index, used["group"])
    scored = kind.held_out_once("external", y, patients, used[kind.prediction_name].to_numpy(float), link)
    return pd.DataFrame([{"classifier": FINAL_MODEL, **scored.as_row(), "threshold": link.threshold}])


def _predictions_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Give predictions.csv, in which whole numbers stay whole although some are missing."""
    table = rows.drop(columns="group").reset_index()
    table["outcome"] = table["outcome"].convert_dtypes()
    return table


def _own_patients(
    source: Path, model: FrozenModel, usable: pd.DataFrame, predictors: pd.DataFrame
) -> pd.Series:
    """Give, by row ID, a number for each patient who took part in the model's own study.

    Raise InputError if that is most of them.
    """
    kind = model.card.outcome_kind
    y = kind.as_one_number(kind.y_of(usable))
    patients = number_patients(usable.index, usable["group"])
    own_rows = find_own_rows(source, model, predictors[model.predictor.columns], y, patients)
    return pd.Series(patients, usable.index)[own_rows]
