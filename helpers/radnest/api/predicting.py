"""Predictions as tables, for `radnest.predict_table`, `radnest.predict_scans` and the command `predict`."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from radnest.cohort.columns.statements import with_statements
from radnest.cohort.frames import frame_as_csv, refuse_unless_a_table
from radnest.cohort.new_patients import NewSheets
from radnest.errors import InputError
from radnest.model import predict
from radnest.model.frozen import FrozenModel, load_model
from radnest.model.prediction import Prediction, prediction_table
from radnest.model.spread import spread_table, with_spread
from radnest.protocol import Protocol

OneTable: TypeAlias = str | Path | pd.DataFrame


def predict_table(
    model: FrozenModel | str | Path,
    table: OneTable | list[OneTable],
    *,
    columns: Iterable[str] = (),
    settings: Mapping[str, object] | None = None,
) -> pd.DataFrame:
    """Predict for each row of a table of ready-made features.

    Args:
        model: A model from `load_model`, or the path of its file, study or bundle.
        table: A CSV or Excel file, or a data frame, with the columns that the model was trained on.
            A list of several is joined by ID.
        columns: What the table's columns are, where that is not plain: ``["Alter: age", "Volume: mm3"]``.
        settings: How to read the table, as in ``{"table.keep_rows": {"Structure": "GTV-1"}}``.

    Returns:
        A row for each patient, with `id`, `probability`, the `predicted` class, `reliable` and a `note`.
        A measured outcome has `value`, `low` and `high` in place of the second and the third.
        Where `reliable` is False, the note says why.
    """
    model = _loaded(model)
    with _as_files(table) as paths:
        sheet = new_sheets(model, paths, columns, settings or {})
        if sheet is None:
            raise InputError("Nothing to predict from. Give a table of the new patients.")
        predictions = predict.predict_table(model, sheet)
    return _with_booleans(tabulate_predictions(model, predictions))


def predict_scans(
    model: FrozenModel | str | Path,
    scans: str | Path,
    table: OneTable | list[OneTable] | None = None,
    *,
    columns: Iterable[str] = (),
    settings: Mapping[str, object] | None = None,
    mask: str | Path | None = None,
    patient: str | None = None,
    structure: str | int | Iterable[str] | None = None,
    sequence: str | Iterable[str] | None = None,
    brain: str | None = None,
    rim: str | None = None,
    modality: str | Iterable[str] | None = None,
    perturbations: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Measure new patients' scans as the model's study did, and predict for each patient.

    Args:
        model: A model from `load_model`, or the path of its file, study or bundle.
        scans: A folder or ZIP of the patients' scans and outlines. With `mask` or `patient`, it is one
            patient's scan.
        table: The patients' clinical values, if the model needs any: a CSV or Excel file, or a data frame.
        columns: What the table's columns are, where that is not plain: ``["Alter: age", "Volume: mm3"]``.
        settings: How to read the table, as in ``{"table.keep_rows": {"Structure": "GTV-1"}}``.
        mask: That one patient's outline, if it is not in `scans`.
        patient: That one patient's ID in `table`, if the name of the scan's file or folder does not tell.
        structure: The outline's name or label, if it is not the same as in the study.
        sequence: Likewise, the name of the series.
        brain: Likewise, the name of the brain mask.
        rim: Likewise, the name of the edited rim.
        modality: What the scans are, if their files do not say: "ct", "pet" or "map".
        perturbations: Add columns with the range of the prediction over so many slightly different outlines.
        jobs: How many cores to use; all by default.
        scheduler: The address of a Dask cluster to work on.

    Returns:
        The same columns as `predict_table`. In a batch, a patient who cannot be measured has no probability,
        and the note says why.
    """
    model = _loaded(model).reading(
        structure=structure, sequence=sequence, brain=brain, rim=rim, modality=modality
    )
    scans = Path(scans).expanduser()
    with _as_files(table) as paths:
        sheet = new_sheets(model, paths, columns, settings or {})
        if mask or patient:
            outline = Path(mask or scans).expanduser()
            predictions = predict_patient(model, scans, outline, sheet, patient, perturbations)
        else:
            predictions = predict_batch(model, scans, sheet, perturbations, jobs, scheduler)
    return _with_booleans(tabulate_predictions(model, predictions, perturbations))


def new_sheets(
    model: FrozenModel, paths: Sequence[Path], columns: Iterable[str], changes: Mapping[str, object]
) -> NewSheets | None:
    """Give the files with what the user says of them, or None if there are no files."""
    for key in changes:
        if not key.startswith("table.") or "alpha_beta" in key:
            raise InputError(f"{key} does not say how to read a sheet, and so cannot change in a prediction.")
    if not paths:
        return None
    settings = with_statements(Protocol().changed(changes).table, columns, model.table_columns)
    return NewSheets(paths, settings)


def predict_patient(
    model: FrozenModel,
    scan: Path,
    mask: Path,
    sheet: NewSheets | None,
    patient: str | None,
    perturbations: int,
) -> list[Prediction]:
    """Predict for one patient or each of their lesions, with the range over so many perturbed outlines."""
    predictions = predict.predict_each_lesion(model, scan, mask, sheet, patient)
    return [with_spread(model, prediction, perturbations) for prediction in predictions]


def predict_batch(
    model: FrozenModel,
    scans: Path,
    sheet: NewSheets | None,
    perturbations: int,
    jobs: int | None,
    scheduler: str | None,
) -> list[Prediction]:
    """Predict for everyone in a folder or ZIP, on several cores or a cluster."""
    # One patient needs no workers, and is predicted sooner without these imports.
    from radnest.study.batch_prediction import predict_on_workers
    from radnest.study.parallel import Workers

    run = partial(predict_on_workers, Workers(jobs, scheduler=scheduler))
    finish = partial(with_spread, count=perturbations)
    return predict.predict_scans(model, scans, sheet, run, finish)


def tabulate_predictions(
    model: FrozenModel, predictions: list[Prediction], perturbations: int = 0
) -> pd.DataFrame:
    """Give the table that the command prints, with the columns on perturbed outlines if any were tried."""
    table = prediction_table(model, predictions)
    if perturbations:
        table = table.join(spread_table(predictions, model.card.outcome_kind.prediction_name))
    return table


def _with_booleans(printed: pd.DataFrame) -> pd.DataFrame:
    """Turn the words `true` and `false`, in which the column `reliable` is printed, into booleans."""
    return printed.assign(reliable=printed["reliable"] == "true")


def _loaded(model: FrozenModel | str | Path) -> FrozenModel:
    if isinstance(model, FrozenModel):
        return model
    return load_model(model)


@contextmanager
def _as_files(tables: OneTable | list[OneTable] | None) -> Iterator[list[Path]]:
    """Give the tables' paths. A data frame is saved for a while, so that it is read as any sheet is."""
    if tables is None:
        tables = []
    if not isinstance(tables, list):
        tables = [tables]
    with tempfile.TemporaryDirectory(prefix="radnest-") as folder:
        paths = []
        for number, table in enumerate(tables, 1):
            refuse_unless_a_table(table)
            if isinstance(table, pd.DataFrame):
                # Messages call a sheet by its file's name.
                path = Path(folder, "the data frame" if len(tables) == 1 else f"data frame {number}")
                path.write_bytes(frame_as_csv(table))
                paths.append(path)
            else:
                paths.append(Path(table).expanduser())
        yield paths
