"""External validation: a frozen model's predictions for a new cohort, set against what happened."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from radnest.cohort import identity
from radnest.cohort.outcomes import read_outcomes
from radnest.cohort.sheets import open_sheets, open_table
from radnest.errors import InputError, counted, listing
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.learning.dataset import number_patients
from radnest.model.frozen import FrozenModel, load_model
from radnest.model.predict import predict_scans, predict_table
from radnest.model.prediction import Prediction
from radnest.outcomes.yes_no.scores import YesNoPredictions
from radnest.protocol import Protocol
from radnest.report.external import External, external_report, external_verdict
from radnest.study.batch_prediction import on_workers
from radnest.study.parallel import Workers
from radnest.study.records.patients import is_synthetic
from radnest.study.records.split import SPLIT
from radnest.study.sharing.bundle import for_another_sheet
from radnest.study.sharing.documents import document_files
from radnest.study.store.folder import Folder
from radnest.study.store.keys import key_of
from radnest.study.store.tables import read_table, table_file

_STEP = "validate"
_FOR_TRAINING = ("date", "site", "survival_time", "survival_event")
_NO_OUTCOME, _NO_PREDICTION = "no usable outcome", "no usable scan or no row in the sheet"


def validate_externally(
    source: Path,
    results: Path,
    table: Path,
    scans: Path | None = None,
    volumes: Path | None = None,
    changes: Mapping[str, object] | None = None,
    workers: Workers | None = None,
) -> list[str]:
    """Writes the results and a report, and returns the verdict. `changes` say how to read the new files."""
    folder, workers, model = _own_folder(results), workers or Workers(), load_model(source)
    protocol = _reading(model.protocol, table, changes or {})
    rows, labels, headers, notes = _outcomes(table, volumes, protocol)
    for note in notes:
        workers.say(note)
    _refuse_too_few(rows, labels)
    units = {**model.recipe["units"], **protocol.table.units}
    recipe = model.recipe | {"headers": model.recipe["headers"] | headers, "units": units}
    reader = replace(model, protocol=protocol, recipe=recipe)
    run = partial(on_workers, workers)
    made = predict_scans(reader, scans, table, run) if scans else predict_table(reader, table)
    rows = _joined(rows, made, model)
    used = rows[rows["stage"] == ""]
    _refuse_too_few(used, labels, rows.loc[rows["stage"] == _NO_PREDICTION, "note"])
    synthetic = model.card.synthetic or is_synthetic(rows.index)
    found = External(
        reader,
        labels,
        used.astype({"outcome": int, "predicted": int}).assign(split="external"),
        _performance(used, model.predictor.link.threshold),
        rows.loc[rows["stage"] != "", "stage"].value_counts().to_dict(),
        _shared_ids(source, used.index),
        synthetic,
    )
    predictions = rows.drop(columns="group").astype({"outcome": "Int64", "predicted": "Int64"}).reset_index()
    files = document_files(external_report(found)) | {
        "results/performance.csv": table_file(found.performance, synthetic),
        "results/predictions.csv": table_file(predictions, synthetic),
    }
    key = key_of(model.to_bytes(), files["results/predictions.csv"])
    with folder.lock():
        folder.retire_unless(_STEP, key)
        return folder.publish(_STEP, key, files, external_verdict(found))


def _own_folder(path: Path) -> Folder:
    folder = Folder(path.expanduser())
    taken = [
        name
        for name in ("study.json", "report.html", "report.docx", "results")
        if (folder.path / name).exists()
    ]
    if "study.json" in taken or (taken and not folder.has_run(_STEP)):
        raise InputError(f"{path} already holds other results. Give the validation a folder of its own.")
    return folder


def _reading(trained: Protocol, table: Path, changes: Mapping[str, object]) -> Protocol:
    """The study's way of reading a sheet, as far as this one has the same headers."""
    if fixed := [key for key in changes if not key.startswith(("table.", "scans.")) or "alpha_beta" in key]:
        raise InputError(f"{fixed[0]} is part of the frozen model, and cannot change in a validation.")
    earlier = trained.table
    is_another_column = changes.get("table.outcome", earlier.outcome) != earlier.outcome
    if earlier.positive and is_another_column and "table.positive" not in changes:
        raise InputError(
            f"The model predicts '{earlier.positive}' in the column '{earlier.outcome}'. Say which value "
            f"of '{changes['table.outcome']}' means the same (--positive)."
        )
    if "scans.sequence" in changes:
        entries = trained.changed(changes).scans.sequence
        changes = {**changes, "scans.sequence": trained.scans.with_other_spellings(entries)}
    protocol = for_another_sheet(trained).changed({f"table.{name}": None for name in _FOR_TRAINING})
    there = open_table(table, protocol.changed(changes).table)
    columns = {name: header for name, header in earlier.columns.items() if not header or there.find(header)}
    kept = {
        "table.id": earlier.id if earlier.id and there.find(earlier.id) else None,
        "table.group": earlier.group if earlier.group and there.find(earlier.group) else None,
        "table.columns": columns,
        "table.units": {
            name: unit
            for name, unit in earlier.units.items()
            if name in columns or name not in earlier.columns
        },
    }
    return protocol.changed(kept).changed(changes)


def _outcomes(
    table: Path, volumes: Path | None, protocol: Protocol
) -> tuple[pd.DataFrame, tuple[str, str], dict[str, str], list[str]]:
    """Each row's outcome and patient; the outcomes' names; the sheet's headers; and notes on its reading."""
    sheet, serial = open_sheets(table, protocol.table, volumes)
    sheet, notes = identity.identified(sheet)
    groups, group_notes = identity.groups(sheet)
    found = read_outcomes(sheet, serial, protocol.endpoint)
    outcome = np.where(identity.copies(sheet), np.nan, found.results["outcome"])
    rows = pd.DataFrame({"outcome": outcome, "group": groups}, identity.row_ids(sheet))
    return rows, found.labels, sheet.headers, notes + group_notes + found.notes


def _joined(rows: pd.DataFrame, made: list[Prediction], model: FrozenModel) -> pd.DataFrame:
    """A model that was no better than chance gives everyone one doubt, which says nothing of the patient."""
    usual = int(not model.card.validation.beats_chance)
    predictions = pd.DataFrame(
        [
            (one.probability, one.predicted, len(one.doubts) > usual, " ".join(one.doubts + one.notes))
            for one in made
        ],
        pd.Index([one.id for one in made], name="id"),
        ["probability", "predicted", "doubtful", "note"],
    )
    rows = rows.join(predictions, how="outer")
    lacking = [rows["probability"].isna(), rows["outcome"].isna()]
    return rows.assign(stage=np.select(lacking, [_NO_PREDICTION, _NO_OUTCOME], ""))


def _refuse_too_few(rows: pd.DataFrame, labels: tuple[str, ...], troubles: pd.Series | None = None) -> None:
    patients = number_patients(rows.index, rows["group"])
    counts = [len(set(patients[rows["outcome"] == value])) for value in (0, 1)]
    if min(counts) >= FEWEST_PATIENTS:
        return
    found = listing(
        f"{counted(count, 'usable patient')} with “{label}”"
        for count, label in zip(counts, labels, strict=True)
    )
    example = (
        "" if troubles is None or troubles.empty else f" For instance {troubles.index[0]}: {troubles.iloc[0]}"
    )
    raise InputError(
        f"The new cohort has {found}. A validation needs at least {FEWEST_PATIENTS} of each.{example}"
    )


def _performance(used: pd.DataFrame, threshold: float) -> pd.DataFrame:
    y, probability = used["outcome"].to_numpy(int), used["probability"].to_numpy(float)[None]
    patients = number_patients(used.index, used["group"])
    same = np.ones(probability.shape, int)
    scored = YesNoPredictions("external", y, patients, probability, threshold * same, same)
    return pd.DataFrame([{"classifier": "delivered", **scored.as_row(), "threshold": threshold}])


def _shared_ids(source: Path, ids: pd.Index) -> int:
    """A model holds no IDs, so this can be known only beside the study that made it."""
    study = Folder(source if source.is_dir() else source.parent)
    return int(ids.isin(read_table(study, SPLIT)["id"]).sum()) if (study.path / SPLIT).is_file() else 0
