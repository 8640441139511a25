"""This module validates a frozen model externally: its predictions for a new cohort meet what happened."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from radnest.cohort import identity
from radnest.cohort.outcomes import read_outcomes
from radnest.cohort.sheets import open_sheets, open_table
from radnest.columns import FINAL_MODEL
from radnest.errors import InputError, counted, listing
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.learning.dataset import number_patients
from radnest.model.frozen import FrozenModel, load_model
from radnest.model.predict import predict_scans, predict_table
from radnest.model.prediction import Prediction
from radnest.outcomes.kind import OutcomeKind
from radnest.protocol import Protocol
from radnest.report.external import ExternalValidation, external_report, external_verdict
from radnest.study.batch_prediction import predict_on_workers
from radnest.study.parallel import Workers
from radnest.study.records.inputs import INPUTS_FILE
from radnest.study.records.patients import is_synthetic
from radnest.study.sharing.bundle import for_another_sheet
from radnest.study.sharing.documents import document_files
from radnest.study.sharing.own_cohort import find_own_rows
from radnest.study.store.folder import Folder
from radnest.study.store.keys import key_of
from radnest.study.store.tables import table_file

_STEP = "validate"
_COLUMNS_ONLY_FOR_TRAINING = ("date", "site", "survival_time", "survival_event")

# The stages at which a row is left out. A row that is used has the stage "".
_NO_OUTCOME = "no usable outcome"
_NO_PREDICTION = "no usable scan or no row in the sheet"
_OWN_PATIENT = "a part in the model's own study"


@dataclass(frozen=True)
class _NewSheet:
    """This is what the new cohort's sheet says, apart from its predictors."""

    rows: pd.DataFrame
    """Each row's `outcome` and its patient (`group`), by ID."""
    outcome_kind: OutcomeKind
    """The model's kind of outcome, in this sheet's words."""
    headers: dict[str, str]
    notes: list[str]


def validate_externally(
    source: str | Path,
    results: str | Path,
    table: str | Path,
    scans: str | Path | None = None,
    volumes: str | Path | None = None,
    changes: Mapping[str, object] | None = None,
    workers: Workers | None = None,
) -> list[str]:
    """Apply a model to a new cohort, write the results and a report, and give the verdict.

    `source` is a model, a bundle or a study's folder, and `results` is the folder to write to. `table`,
    `scans` and `volumes` are the new cohort's files. `changes` are settings that say how to read them.
    """
    source = Path(source)
    table = Path(table)
    workers = workers or Workers()
    folder = _folder_for_results(Path(results))
    model = load_model(source)

    protocol = _protocol_for_new_files(model.protocol, table, changes or {})
    sheet = _read_new_sheet(table, volumes, protocol, model.card.outcome_kind)
    for note in sheet.notes:
        workers.say(note)
    _refuse_too_few(sheet.rows, sheet.outcome_kind)

    adapted_model = _adapt_to_new_files(model, protocol, sheet.headers)
    if scans:
        predictions = predict_scans(adapted_model, Path(scans), table, partial(predict_on_workers, workers))
    else:
        predictions = predict_table(adapted_model, table)
    rows = _join_predictions(sheet.rows, predictions, model)
    _refuse_too_few(rows[rows["stage"] == ""], sheet.outcome_kind, _example_of_a_failure(rows))
    own = _own_patients(source, model, rows[rows["stage"] == ""], predictions)
    rows.loc[own.index, "stage"] = _OWN_PATIENT
    used = rows[rows["stage"] == ""]
    _refuse_too_few(used, sheet.outcome_kind, " The model's own patients do not count.")

    synthetic = model.card.synthetic or is_synthetic(rows.index)
    y = sheet.outcome_kind.encode(used["outcome"])
    validation = ExternalValidation(
        adapted_model,
        sheet.outcome_kind.labels,
        used.assign(outcome=y, predicted=used["predicted"].astype(int), split="external"),
        _score(used, y, model),
        rows.loc[rows["stage"] != "", "stage"].value_counts().to_dict(),
        own.nunique(),
        synthetic,
    )
    files = document_files(external_report(validation))
    files["results/performance.csv"] = table_file(validation.performance, synthetic)
    files["results/predictions.csv"] = table_file(_predictions_table(rows), synthetic)
    key = key_of(model.to_bytes(), files["results/predictions.csv"])
    with folder.lock():
        folder.retire_unless(_STEP, key)
        return folder.publish(_STEP, key, files, external_verdict(validation))


def _folder_for_results(path: Path) -> Folder:
    """Refuse a folder that holds a study, or any results but those of an earlier validation."""
    folder = Folder(path.expanduser())
    holds_a_study = (folder.path / INPUTS_FILE).exists()
    holds_results = any((folder.path / name).exists() for name in ("report.html", "report.docx", "results"))
    if holds_a_study or (holds_results and not folder.has_run(_STEP)):
        raise InputError(f"{path} already holds other results. Give the validation a folder of its own.")
    return folder


# Reading the new cohort


def _protocol_for_new_files(trained: Protocol, table: Path, changes: Mapping[str, object]) -> Protocol:
    """Give the model's protocol with the changes, and without the headers that the new sheet lacks."""
    _refuse_unsafe_changes(trained, changes)
    changes = dict(changes)
    if "scans.sequence" in changes:
        entries = trained.changed(changes).scans.sequence
        changes["scans.sequence"] = trained.scans.with_other_spellings(entries)
    protocol = for_another_sheet(trained)
    protocol = protocol.changed({f"table.{name}": None for name in _COLUMNS_ONLY_FOR_TRAINING})
    new_table = open_table(table, protocol.changed(changes).table)

    earlier = trained.table
    columns = {}
    units = dict(earlier.units)
    for name, header in earlier.columns.items():
        if not header or new_table.find(header):
            columns[name] = header
        else:
            units.pop(name, None)  # The unit was that of the header which is not there.
    adjustments: dict[str, object] = {"table.columns": columns, "table.units": units}
    for name, role_header in (("id", earlier.id), ("group", earlier.group)):
        if not role_header or not new_table.find(role_header):
            adjustments[f"table.{name}"] = None
    return protocol.changed(adjustments).changed(changes)


def _refuse_unsafe_changes(trained: Protocol, changes: Mapping[str, object]) -> None:
    """Refuse a change to the model itself, and another outcome column whose event is not named."""
    for key in changes:
        only_says_how_to_read = key.startswith(("table.", "scans.")) and "alpha_beta" not in key
        if not only_says_how_to_read:
            raise InputError(f"{key} is part of the frozen model, and cannot change in a validation.")

    earlier = trained.table
    is_another_column = changes.get("table.outcome", earlier.outcome) != earlier.outcome
    if earlier.positive and is_another_column and "table.positive" not in changes:
        raise InputError(
            f"The model predicts '{earlier.positive}' in the column '{earlier.outcome}'. Say which value "
            f"of '{changes['table.outcome']}' means the same (--positive)."
        )


def _read_new_sheet(
    table: Path, volumes: str | Path | None, protocol: Protocol, kind: OutcomeKind
) -> _NewSheet:
    volumes_path = None
    if volumes:
        volumes_path = Path(volumes)
    sheet, serial_volumes = open_sheets(table, protocol.table, volumes_path)
    sheet, notes = identity.identified(sheet)
    groups, group_notes = identity.groups(sheet)
    outcomes = read_outcomes(sheet, serial_volumes, protocol.endpoint)
    outcome = np.where(
        identity.copies(sheet), np.nan, outcomes.results["outcome"]
    )  # A copied row counts once.
    return _NewSheet(
        rows=pd.DataFrame({"outcome": outcome, "group": groups}, identity.row_ids(sheet)),
        outcome_kind=replace(kind, labels=outcomes.labels),
        headers=sheet.headers,
        notes=notes + group_notes + outcomes.notes,
    )


def _adapt_to_new_files(model: FrozenModel, protocol: Protocol, headers: dict[str, str]) -> FrozenModel:
    """Give the same model, told under which headers and in which units the new sheet has its columns."""
    recipe = dict(model.recipe)
    recipe["headers"] = model.recipe["headers"] | headers
    recipe["units"] = model.recipe["units"] | dict(protocol.table.units)
    return replace(model, protocol=protocol, recipe=recipe)


def _refuse_too_few(rows: pd.DataFrame, kind: OutcomeKind, example: str = "") -> None:
    """Raise InputError unless every stratum has enough patients. `example` ends the message."""
    known = rows[rows["outcome"].notna()]
    counts = kind.patients_by_stratum(
        kind.encode(known["outcome"]), number_patients(known.index, known["group"])
    )
    if min(counts) >= FEWEST_PATIENTS:
        return
    parts = []
    for count, label in zip(counts, kind.labels, strict=True):
        parts.append(f"{counted(count, 'usable patient')} with “{label}”")
    raise InputError(
        f"The new cohort has {listing(parts)}. "
        f"A validation needs at least {FEWEST_PATIENTS} of each.{example}"
    )


def _example_of_a_failure(rows: pd.DataFrame) -> str:
    reasons = rows.loc[rows["stage"] == _NO_PREDICTION, "note"]
    if reasons.empty:
        return ""
    return f" For instance {reasons.index[0]}: {reasons.iloc[0]}"


# Setting the predictions against the outcomes


def _join_predictions(rows: pd.DataFrame, predictions: list[Prediction], model: FrozenModel) -> pd.DataFrame:
    """Add each row's prediction, and the `stage` at which it is left out, if it is."""
    # A model that was no better than chance gives everyone one doubt, which says nothing of the patient.
    doubts_about_everyone = 0
    if not model.card.validation.beats_chance:
        doubts_about_everyone = 1
    records = []
    for prediction in predictions:
        is_doubtful = len(prediction.doubts) > doubts_about_everyone
        note = " ".join(prediction.doubts + prediction.notes)
        records.append((prediction.probability, prediction.predicted, is_doubtful, note))

    prediction_name = model.card.outcome_kind.prediction_name
    ids = pd.Index([prediction.id for prediction in predictions], name="id")
    predicted = pd.DataFrame(records, ids, [prediction_name, "predicted", "doubtful", "note"])
    joined = rows.join(predicted, how="outer")
    joined["stage"] = ""
    joined.loc[joined["outcome"].isna(), "stage"] = _NO_OUTCOME
    joined.loc[joined[prediction_name].isna(), "stage"] = _NO_PREDICTION
    return joined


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
    table["predicted"] = table["predicted"].astype("Int64")
    return table


def _own_patients(
    source: Path, model: FrozenModel, usable: pd.DataFrame, predictions: list[Prediction]
) -> pd.Series:
    """Give, by row ID, a number for each patient who took part in the model's own study.

    Raise InputError if that is most of them.
    """
    inputs = {prediction.id: prediction.row for prediction in predictions}
    predictors = pd.concat([inputs[name] for name in usable.index]).set_axis(usable.index)
    y = model.card.outcome_kind.encode(usable["outcome"])
    patients = number_patients(usable.index, usable["group"])
    own_rows = find_own_rows(source, model, predictors[model.predictor.columns], y, patients)
    return pd.Series(patients, usable.index)[own_rows]
