"""Predictions as tables, for `radnest.predict_table`, `radnest.predict_scans` and the command `predict`."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pandas as pd

from radnest.cohort.frames import frame_as_csv, refuse_unless_a_table
from radnest.errors import InputError
from radnest.model import predict
from radnest.model.frozen import FrozenModel, load_model
from radnest.model.prediction import Prediction, prediction_table
from radnest.model.spread import spread_table, with_spread


def predict_table(model: FrozenModel | str | Path, table: str | Path | pd.DataFrame) -> pd.DataFrame:
    """Predict for each row of a table of ready-made features.

    Args:
        model: A model from `load_model`, or the path of its file, study or bundle.
        table: A CSV or Excel file, or a data frame, with the columns that the model was trained on.

    Returns:
        A row for each patient, with `id`, `probability`, the `predicted` class, `reliable` and a `note`.
        Where `reliable` is False, the note says why.
    """
    model = _loaded(model)
    with _as_file(table) as sheet:
        if sheet is None:
            raise InputError("Nothing to predict from. Give a table of the new patients.")
        predictions = predict.predict_table(model, sheet)
    return _with_booleans(tabulate_predictions(model, predictions))


def predict_scans(
    model: FrozenModel | str | Path,
    scans: str | Path,
    table: str | Path | pd.DataFrame | None = None,
    *,
    mask: str | Path | None = None,
    patient: str | None = None,
    structure: str | int | Iterable[str] | None = None,
    sequence: str | Iterable[str] | None = None,
    brain: str | None = None,
    rim: str | None = None,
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
        mask: That one patient's outline, if it is not in `scans`.
        patient: That one patient's ID in `table`, if the name of the scan's file or folder does not tell.
        structure: The outline's name or label, if it is not the same as in the study.
        sequence: Likewise, the name of the series.
        brain: Likewise, the name of the brain mask.
        rim: Likewise, the name of the edited rim.
        perturbations: Add columns with the range of the prediction over so many slightly different outlines.
        jobs: How many cores to use; all by default.
        scheduler: The address of a Dask cluster to work on.

    Returns:
        The same columns as `predict_table`. In a batch, a patient who cannot be measured has no probability,
        and the note says why.
    """
    model = _loaded(model).reading(structure=structure, sequence=sequence, brain=brain, rim=rim)
    scans = Path(scans).expanduser()
    with _as_file(table) as sheet:
        if mask or patient:
            outline = Path(mask or scans).expanduser()
            predictions = [predict_patient(model, scans, outline, sheet, patient, perturbations)]
        else:
            predictions = predict_batch(model, scans, sheet, perturbations, jobs, scheduler)
    return _with_booleans(tabulate_predictions(model, predictions, perturbations))


def predict_patient(
    model: FrozenModel, scan: Path, mask: Path, sheet: Path | None, patient: str | None, perturbations: int
) -> Prediction:
    """Predict for one patient, with the range over so many perturbed outlines."""
    prediction = predict.predict_one(model, scan, mask, sheet, patient)
    return with_spread(model, prediction, perturbations)


def predict_batch(
    model: FrozenModel,
    scans: Path,
    sheet: Path | None,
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
        table = table.join(spread_table(predictions))
    return table


def _with_booleans(printed: pd.DataFrame) -> pd.DataFrame:
    """Turn the words `true` and `false`, in which the column `reliable` is printed, into booleans."""
    return printed.assign(reliable=printed["reliable"] == "true")


def _loaded(model: FrozenModel | str | Path) -> FrozenModel:
    if isinstance(model, FrozenModel):
        return model
    return load_model(model)


@contextmanager
def _as_file(table: str | Path | pd.DataFrame | None) -> Iterator[Path | None]:
    """Give a table's path. A data frame is saved for the time being, so that it is read as any sheet is."""
    if table is None:
        yield None
    elif isinstance(table, pd.DataFrame):
        with tempfile.TemporaryDirectory(prefix="radnest-") as folder:
            path = Path(folder, "the data frame")  # Messages call a sheet by its file's name.
            path.write_bytes(frame_as_csv(table))
            yield path
    else:
        refuse_unless_a_table(table)
        yield Path(table).expanduser()
