"""This job predicts for several new patients."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from pathlib import Path

import pandas as pd

from radnest.cohort.writing import csv_text, workbook_bytes
from radnest.model.frozen import FrozenModel
from radnest.model.lesions import ConfirmedMatch
from radnest.model.new_values import read_for_model
from radnest.model.predict import Values, in_the_sheets_order, predict_scans, predict_table
from radnest.model.prediction import RESEARCH_ONLY, prediction_table
from radnest.model.spread import PERTURBATIONS, with_spread
from radnest.report.pages.batch import batch_table, how_to_read, outline_warnings, remarks_about_all, tone_of
from radnest.report.pages.model_description import describe_model
from radnest.study.batch_prediction import predict_on_workers
from radnest.study.parallel import Workers


@dataclass(frozen=True)
class BatchPredictions:
    """These are many patients' predictions, for the screen and as files."""

    table: pd.DataFrame
    tones: list[str]
    """How each row of the table stands out, if it does."""
    about_all: list[str]
    """The remarks about the model, which the table does not repeat."""
    how_to_read: list[str]
    workbook: bytes
    """The table as it is on the screen, but with those remarks in each row."""
    csv: bytes
    """The table with the command line's columns."""
    not_predicted: list[str]
    unreliable: list[str]
    depend_on_the_outline: list[str]
    """These three hold IDs, and none is in two of them. The last change their class under another outline."""


def predict_batch(
    workers: Workers,
    model: FrozenModel,
    scans: Path | None,
    sheets: Values,
    left_out: Mapping[str, str] | None = None,
    confirmed: ConfirmedMatch | None = None,
) -> BatchPredictions:
    """Predict for everyone in a folder or ZIP of scans, or in a sheet, or in both.

    `left_out` gives the user's reason for each scan that gets no prediction, and `confirmed` the matches of
    lesions to rows that they vouch for.
    """
    if scans:
        run = partial(predict_on_workers, workers)
        finish = partial(with_spread, count=PERTURBATIONS)
        predictions = predict_scans(model, scans, sheets, run, finish, left_out=left_out, confirmed=confirmed)
        if sheets:
            predictions = in_the_sheets_order(predictions, read_for_model(model, sheets, with_scans=True))
    else:
        predictions = predict_table(model, sheets or {})

    table = batch_table(model, predictions)
    about_all = remarks_about_all(model)
    title = "Predictions"
    if model.card.synthetic:
        title = "Predictions, SYNTHETIC model"
    with_warnings = [replace(one, notes=outline_warnings(one) + one.notes) for one in predictions]
    made = [one for one in predictions if one.was_made]
    reliable = [one for one in made if one.reliable]
    described = describe_model(model)
    notes = [f"Predicted on {date.today():%Y-%m-%d}.", described.predicts, described.how_well]
    notes += [*how_to_read(model), RESEARCH_ONLY]
    return BatchPredictions(
        table=batch_table(model, predictions, about_all),
        tones=[tone_of(one) for one in predictions],
        about_all=about_all,
        how_to_read=how_to_read(model),
        workbook=workbook_bytes({title: table, "Note": pd.DataFrame({"Note": notes})}),
        csv=csv_text(prediction_table(model, with_warnings)).encode(),
        not_predicted=[one.id for one in predictions if not one.was_made],
        unreliable=[one.id for one in made if not one.reliable],
        depend_on_the_outline=[one.id for one in reliable if outline_warnings(one)],
    )
