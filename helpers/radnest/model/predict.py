"""Predictions for new patients, from their raw files and what the sheet says of them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from radnest.cohort.matching import match_ids
from radnest.cohort.new_patients import NewPatients, read_new_patients
from radnest.cohort.volumes import with_mask_volumes
from radnest.errors import InputError, listing
from radnest.model.frozen import FrozenModel
from radnest.model.sites import with_site

if TYPE_CHECKING:
    from radnest.imaging.files.pairing import Pair
    from radnest.model.scans import Scanned
    from radnest.model.spread import Spread

Values = Path | Mapping[str, object] | None
"""A sheet, or one patient's values by name."""

RESEARCH_ONLY = "For research and teaching, not for clinical decisions."
_SYNTHETIC = "The model was trained on SYNTHETIC data."


@dataclass(frozen=True)
class Prediction:
    id: str
    probability: float = np.nan
    """NaN if the patient's files could not be used; `doubts` then says why."""
    predicted: int | None = None
    doubts: list[str] = field(default_factory=list)
    """Why the probability should not be relied on."""
    notes: list[str] = field(default_factory=list)
    row: pd.DataFrame | None = None
    """The values that the model was given."""
    scanned: "Scanned | None" = None
    spread: "Spread | None" = None

    @property
    def reliable(self) -> bool:
        return not self.doubts


Job = Callable[[], Prediction]
Runner = Callable[[Mapping[str, Job]], Iterable[tuple[str, Prediction]]]
"""Does each patient's job, in any order."""
Finish = Callable[[FrozenModel, Prediction], Prediction]
"""What is kept of a prediction in a batch. The images of thousands would not fit in memory."""


def predict_one(
    model: FrozenModel, scan: Path, mask: Path, values: Values = None, patient: str | None = None
) -> Prediction:
    """Where the sheet has several rows, `patient`, or else the scan's folder or file name, picks one."""
    from radnest.imaging.files.sources import Source
    from radnest.model.scans import names_of, read_scan

    sheet = _sheet(model, values, with_scans=True)
    names = [patient] if patient else names_of(scan)
    row = _row_for(sheet, names, insist=bool(patient))
    name = patient or (row if sheet.has_ids else names[0])
    return _predicted(
        model, _picked(sheet, {row: name}), {name: read_scan(model, Source.at(scan), Source.at(mask))}
    )[0]


def without_images(model: FrozenModel, prediction: Prediction) -> Prediction:
    return replace(prediction, scanned=None)


def _in_turn(jobs: Mapping[str, Job]) -> Iterable[tuple[str, Prediction]]:
    return ((name, job()) for name, job in jobs.items())


def predict_scans(
    model: FrozenModel,
    scans: Path,
    values: Path | None = None,
    run: Runner = _in_turn,
    finish: Finish = without_images,
) -> list[Prediction]:
    """Everyone in a folder or ZIP, and in the sheet. One who cannot be predicted gets the reason."""
    from radnest.imaging.files.pairing import find_patients

    sheet = _sheet(model, values, with_scans=True)
    found = find_patients(scans, sheet.predictors.index if sheet.has_ids else ())
    ids = [*(pair.id for pair in found.pairs), *found.problems]
    rows = _rows_for(sheet, ids) if values else dict.fromkeys(ids, sheet.predictors.index[0])
    problems, jobs = dict(found.problems), {}
    _ = model.installation_doubts  # Worked out once, and sent along with the model.
    for pair in found.pairs:
        if pair.id not in rows and model.sheet_columns:
            problems[pair.id] = "The sheet has no row with this ID."
        else:
            row = _picked(sheet, {rows.get(pair.id, sheet.predictors.index[0]): pair.id})
            jobs[pair.id] = partial(_predict_pair, model, row, pair, finish)
    done = {name: Prediction(name, doubts=[problem]) for name, problem in problems.items()}
    for name, prediction in run(jobs):
        done[name] = replace(prediction, id=rows.get(name, name) if values and sheet.has_ids else name)
    unscanned = sheet.predictors.index.difference(list(rows.values()), sort=False) if values else []
    return [done[name] for name in ids] + [
        Prediction(name, doubts=["No scan has this ID."]) for name in unscanned
    ]


def _predict_pair(model: FrozenModel, row: NewPatients, pair: "Pair", finish: Finish) -> Prediction:
    from radnest.model.scans import read_scan

    try:
        return finish(model, _predicted(model, row, {pair.id: read_scan(model, pair.scan, pair.mask)})[0])
    except InputError as error:
        return Prediction(pair.id, doubts=[str(error)])


def predict_table(model: FrozenModel, values: Path | Mapping[str, object]) -> list[Prediction]:
    """From a table that holds all the model's predictors, image features included."""
    sheet = _sheet(model, values, with_scans=False)
    absent = sheet.predictors.columns[sheet.predictors.isna().all()]
    if set(absent) >= set(model.card.image_columns) and model.card.image_columns:
        raise InputError(
            "This model predicts from a scan and its outline. Give those (--scan and --mask, or --scans)."
        )
    if len(absent) > len(model.predictor.columns) / 2:
        raise InputError(f"Most of what this model needs is missing: {listing(absent, 5)}.")
    return _predicted(model, sheet, {})


def as_table(model: FrozenModel, predictions: Iterable[Prediction]) -> pd.DataFrame:
    always = [_SYNTHETIC] * model.card.synthetic + [RESEARCH_ONLY]
    rows = [
        (
            one.id,
            one.probability,
            one.predicted,
            str(one.reliable).lower(),
            " ".join([*one.doubts, *one.notes, *always]),
        )
        for one in predictions
    ]
    table = pd.DataFrame(rows, columns=["id", "probability", "predicted", "reliable", "note"])
    return table.astype({"predicted": "Int64"})


def _sheet(model: FrozenModel, values: Values, with_scans: bool) -> NewPatients:
    if with_scans and not model.card.from_scans:
        raise InputError(
            "This model was trained on a table of ready-made features, so it cannot measure a scan. "
            "Give a table with the same columns (--table)."
        )
    needed = model.sheet_columns if with_scans else model.table_columns
    doubted = set(model.predictor.columns) - set(model.card.experience.often_missing)
    return read_new_patients(values or {}, model.recipe, needed, gaps_reported=doubted)


def _row_for(sheet: NewPatients, names: list[str], insist: bool) -> str:
    ids = list(sheet.predictors.index)
    for name in names:
        if pairs := match_ids(ids, [name]).pairs:
            return next(iter(pairs))
    if len(ids) == 1 and not (insist and sheet.has_ids):
        return ids[0]
    raise InputError(
        f"The sheet has no row for {names[0]}; it has {listing(ids, 5)}. Say whose scan this is (--patient)."
    )


def _rows_for(sheet: NewPatients, scan_ids: list[str]) -> dict[str, str]:
    ids = list(sheet.predictors.index)
    if len(ids) == len(scan_ids) == 1 and not sheet.has_ids:
        return {scan_ids[0]: ids[0]}
    pairs = match_ids(ids, scan_ids).pairs
    if not pairs:
        raise InputError(
            f"No ID in the sheet ({listing(ids, 4)}) matches a scan ({listing(scan_ids, 4)}). "
            "Name each patient's folder by the ID in the sheet."
        )
    return {scan: row for row, scan in pairs.items()}


def _picked(sheet: NewPatients, renamed: Mapping[str, str]) -> NewPatients:
    notes = {name: sheet.notes[row] for row, name in renamed.items()}
    return replace(sheet, predictors=sheet.predictors.loc[list(renamed)].rename(index=renamed), notes=notes)


def _predicted(model: FrozenModel, sheet: NewPatients, scanned: Mapping[str, "Scanned"]) -> list[Prediction]:
    rows = sheet.predictors
    contradictions: dict[str, str] = {}
    if scanned:
        volumes = pd.Series({name: scan.measurement.volume_cm3 for name, scan in scanned.items()})
        rows, contradictions = with_mask_volumes(rows, volumes, model.recipe)
        measured = pd.DataFrame([scan.measurement.features for scan in scanned.values()], list(scanned))
        rows = pd.concat([rows, measured.reindex(columns=model.card.image_columns)], axis=1)
    outsides = model.card.experience.doubts(rows[model.predictor.columns])
    rows, site_doubts = with_site(model, rows)
    validation = model.card.validation
    weak = [] if validation.beats_chance else [f"The model did no better than chance: {validation.deciding}."]
    predictions = []
    for at, (name, probability, outside) in enumerate(
        zip(rows.index, model.predictor.probability(rows), outsides, strict=True)
    ):
        scan = scanned.get(name)
        doubts = [*weak, *(scan.doubts if scan else []), *outside, *filter(None, [contradictions.get(name)])]
        doubts += site_doubts.get(name, [])
        flags = [flag for flag in scan.measurement.flags if flag not in doubts] if scan else []
        notes = [*sheet.notes[name], *flags]
        predicted = int(probability >= model.predictor.threshold)
        predictions.append(
            Prediction(name, float(probability), predicted, doubts, notes, rows.iloc[[at]], scan)
        )
    return predictions
