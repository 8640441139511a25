"""Predicting for new patients, from their raw files and what a sheet says of them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from radnest.cohort.matching import loose_id, match_ids
from radnest.cohort.new_patients import NewPatients, read_new_patients
from radnest.cohort.volumes import with_mask_volumes
from radnest.errors import InputError, listing
from radnest.fitted.harmoniser import SITE
from radnest.model.frozen import FrozenModel
from radnest.model.prediction import Prediction

# The imaging modules are imported where they are used, so that a prediction from a table starts quickly.
if TYPE_CHECKING:
    from radnest.imaging.files.pairing import ScanOutlinePair
    from radnest.model.scans import MeasuredScan

Values = Path | Mapping[str, object] | None
"""A sheet, or one patient's values by name."""
Job = Callable[[], Prediction]
Runner = Callable[[Mapping[str, Job]], Iterable[tuple[str, Prediction]]]
"""A function that does each patient's job, in any order."""
Finish = Callable[[FrozenModel, Prediction], Prediction]
"""A function that says what is kept of a prediction. The images of thousands would not fit in memory."""


def predict_table(model: FrozenModel, values: Path | Mapping[str, object]) -> list[Prediction]:
    """Predict for each row of a table that holds all the model's predictors, image features included."""
    sheet = _read_sheet(model, values, with_scans=False)
    absent = sheet.predictors.columns[sheet.predictors.isna().all()]
    image_columns = set(model.card.image_columns)
    if image_columns and image_columns <= set(absent):
        raise InputError(
            "This model predicts from a scan and its outline. Give those (--scan and --mask, or --scans)."
        )
    if len(absent) > len(model.predictor.columns) / 2:
        raise InputError(f"Most of what this model needs is missing: {listing(absent, 5)}.")
    return _predict_rows(model, sheet.predictors, sheet.notes)


def predict_one(
    model: FrozenModel, scan: Path, mask: Path, values: Values = None, patient: str | None = None
) -> Prediction:
    """Predict for one patient from a scan and its outline.

    Where the sheet has several rows, `patient` picks one, or else the name of the scan's file or folder does.
    """
    from radnest.imaging.files.sources import Source
    from radnest.model.scans import measure_scan, possible_ids

    sheet = _read_sheet(model, values, with_scans=True)
    if patient:
        row = _find_row(sheet, [patient], must_match=sheet.has_ids)
        name = patient
    else:
        candidates = possible_ids(scan)
        row = _find_row(sheet, candidates, must_match=False)
        name = row if sheet.has_ids else candidates[0]
    measured = measure_scan(model, Source.at(scan), Source.at(mask))
    return _predict_from_scan(model, _one_row(sheet, row, name), measured)


def without_images(model: FrozenModel, prediction: Prediction) -> Prediction:
    """Let go of a prediction's images."""
    return replace(prediction, scanned=None)


def _run_in_turn(jobs: Mapping[str, Job]) -> Iterable[tuple[str, Prediction]]:
    for name, job in jobs.items():
        yield name, job()


def predict_scans(
    model: FrozenModel,
    scans: Path,
    values: Path | None = None,
    run: Runner = _run_in_turn,
    finish: Finish = without_images,
) -> list[Prediction]:
    """Predict for everyone in a folder or ZIP, and in the sheet. Anyone left out gets the reason."""
    from radnest.imaging.files.pairing import find_patients

    sheet = _read_sheet(model, values, with_scans=True)
    sheet_ids = list(sheet.predictors.index)
    found = find_patients(scans, sheet_ids if sheet.has_ids else ())
    scan_ids = [pair.id for pair in found.pairs] + list(found.problems)
    if values:
        row_of_scan = _match_scans_to_rows(sheet, scan_ids)
    else:
        row_of_scan = dict.fromkeys(scan_ids, sheet_ids[0])  # Without a sheet there is one empty row.

    _ = model.installation_doubts  # This is worked out once here, and sent to each worker with the model.
    predictions = {name: Prediction(name, doubts=[problem]) for name, problem in found.problems.items()}
    jobs = {}
    for pair in found.pairs:
        if pair.id not in row_of_scan and model.sheet_columns:
            predictions[pair.id] = Prediction(pair.id, doubts=["The sheet has no row with this ID."])
            continue
        row = _one_row(sheet, row_of_scan.get(pair.id, sheet_ids[0]), pair.id)
        jobs[pair.id] = partial(_predict_pair, model, row, pair, finish)
    for name, prediction in run(jobs):
        if values and sheet.has_ids:
            prediction = replace(prediction, id=row_of_scan.get(name, name))
        predictions[name] = prediction

    in_order = [predictions[name] for name in scan_ids]
    if values:
        for name in sheet.predictors.index.difference(list(row_of_scan.values()), sort=False):
            in_order.append(Prediction(name, doubts=["No scan has this ID."]))
    return in_order


def _read_sheet(model: FrozenModel, values: Values, with_scans: bool) -> NewPatients:
    if with_scans and not model.card.from_scans:
        raise InputError(
            "This model was trained on a table of ready-made features, so it cannot measure a scan. "
            "Give a table with the same columns (--table)."
        )
    needed = model.sheet_columns if with_scans else model.table_columns
    rarely_missing = set(model.predictor.columns) - set(model.card.applicability.often_missing)
    return read_new_patients(values or {}, model.recipe, needed, gaps_reported=rarely_missing)


def _find_row(sheet: NewPatients, names: list[str], must_match: bool) -> str:
    """Give the row that has the first of these names as its ID, or else the only row that there is."""
    ids = list(sheet.predictors.index)
    for name in names:
        for row in match_ids(ids, [name]).pairs:
            return row
    if len(ids) == 1 and not must_match:
        return ids[0]
    raise InputError(
        f"The sheet has no row for {names[0]}; it has {listing(ids, 5)}. Say whose scan this is (--patient)."
    )


def _match_scans_to_rows(sheet: NewPatients, scan_ids: list[str]) -> dict[str, str]:
    ids = list(sheet.predictors.index)
    if len(ids) == len(scan_ids) == 1 and not sheet.has_ids:
        return {scan_ids[0]: ids[0]}
    scan_of_row = match_ids(ids, scan_ids).pairs
    if not scan_of_row:
        raise InputError(
            f"No ID in the sheet ({listing(ids, 4)}) matches a scan ({listing(scan_ids, 4)}). "
            "Name each patient's folder by the ID in the sheet."
        )
    return {scan: row for row, scan in scan_of_row.items()}


def _one_row(sheet: NewPatients, row: str, name: str) -> NewPatients:
    """Give the sheet with this row alone, under the ID `name`."""
    predictors = sheet.predictors.loc[[row]].set_axis([name])
    return replace(sheet, predictors=predictors, notes={name: sheet.notes[row]})


def _predict_pair(
    model: FrozenModel, row: NewPatients, pair: "ScanOutlinePair", finish: Finish
) -> Prediction:
    from radnest.model.scans import measure_scan

    try:
        measured = measure_scan(model, pair.scan, pair.mask)
        return finish(model, _predict_from_scan(model, row, measured))
    except InputError as error:
        return Prediction(pair.id, doubts=[str(error)])


def _predict_from_scan(model: FrozenModel, row: NewPatients, scan: "MeasuredScan") -> Prediction:
    """Join the scan's features to the patient's row of the sheet, and predict."""
    (name,) = row.predictors.index
    volume = pd.Series({name: scan.measurement.volume_cm3})
    clinical, contradictions = with_mask_volumes(row.predictors, volume, model.recipe)
    features = pd.DataFrame([scan.measurement.features], [name]).reindex(columns=model.card.image_columns)
    scan_doubts = scan.doubts + [sentence for sentence in contradictions.values() if sentence]
    (prediction,) = _predict_rows(model, pd.concat([clinical, features], axis=1), row.notes, scan_doubts)
    flags = [flag for flag in scan.measurement.flags if flag not in prediction.doubts]
    return replace(prediction, notes=prediction.notes + flags, scanned=scan)


def _predict_rows(
    model: FrozenModel, rows: pd.DataFrame, notes: Mapping[str, list[str]], scan_doubts: Iterable[str] = ()
) -> list[Prediction]:
    """Predict for rows that hold every column that the model needs, and gather the doubts about each."""
    common_doubts = []
    if not model.card.validation.beats_chance:
        common_doubts.append(f"The model did no better than chance: {model.card.validation.deciding}.")
    common_doubts.extend(scan_doubts)
    unlike_training = model.card.applicability.doubts(rows[model.predictor.columns])
    inputs, site_doubts = _with_known_sites(model, rows)
    values = model.predictor.predict(inputs)
    classes = model.predictor.link.classify(values)

    predictions = []
    for place, name in enumerate(inputs.index):
        prediction = Prediction(
            id=name,
            probability=float(values[place]),
            predicted=int(classes[place]),
            doubts=common_doubts + unlike_training[place] + site_doubts.get(name, []),
            notes=list(notes[name]),
            row=inputs.iloc[[place]],
        )
        predictions.append(prediction)
    return predictions


def _with_known_sites(model: FrozenModel, rows: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """Give the rows as the predictor takes them, and a doubt for each row from a site that it does not know.

    The image features of such a row are used as they were measured.
    """
    inputs = rows[model.predictor.columns]
    column = model.card.site_column
    if column is None:
        return inputs, {}
    sites = model.predictor.sites
    site_by_spelling = {loose_id(site): site for site in sites}
    consequence = f"so the image features were used as measured. It adjusts them for {listing(sites)}."
    known_sites = []
    doubts = {}
    for name, given in rows[column].fillna("").items():
        site = site_by_spelling.get(loose_id(given))
        known_sites.append(site)
        if site is None and given:
            doubts[name] = [f"The site '{given}' is new to the model, {consequence}"]
        elif site is None:
            doubts[name] = [f"No site is given under '{column}', {consequence}"]
    return inputs.assign(**{SITE: pd.Series(known_sites, rows.index, object)}), doubts
