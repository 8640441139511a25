"""Predicting for new patients, from their raw files and what a sheet says of them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from radnest.cohort.columns.derived import SIZE_CLASS, VOLUME
from radnest.cohort.columns.mask_volumes import with_mask_volumes
from radnest.cohort.columns.suggesting import likely_treatment_days
from radnest.cohort.new_patients import NewPatients, NewValues
from radnest.cohort.patients.lesion_matching import SheetLesion, share_scans, sheet_lesions
from radnest.cohort.patients.matching import loose_id
from radnest.errors import InputError, listing
from radnest.fitted.harmoniser import SITE
from radnest.model.frozen import FrozenModel
from radnest.model.lesions import ConfirmedMatch, NewLesion, rows_for_lesions, why_no_lesion
from radnest.model.new_values import only_row, read_for_model
from radnest.model.prediction import LEFT_OUT, Prediction

# The imaging modules are imported where they are used, so that a prediction from a table starts quickly.
if TYPE_CHECKING:
    from radnest.imaging.files.drawings import Drawing
    from radnest.imaging.files.pairing import PairingResult, ScanOutlinePair
    from radnest.imaging.files.sources import Source
    from radnest.model.scans import MeasuredScan

Values = NewValues | NewPatients | None
"""A sheet, or several, or one patient's values by name, or patients who have been read already."""
Job = Callable[[], Prediction]
Runner = Callable[[Mapping[str, Job]], Iterable[tuple[str, Prediction]]]
"""A function that does each patient's job, in any order."""
Finish = Callable[[FrozenModel, Prediction], Prediction]
"""A function that says what is kept of a prediction. The images of thousands would not fit in memory."""


def predict_table(model: FrozenModel, values: NewValues | NewPatients) -> list[Prediction]:
    """Predict for each row of a table that holds all the model's predictors, image features included."""
    patients = read_for_model(model, values, with_scans=False)
    absent = [name for name in model.predictor.columns if name not in patients.headers]
    absent = [name for name in absent if patients.predictors[name].isna().all()]
    image_columns = set(model.card.image_columns)
    if image_columns and image_columns <= set(absent):
        raise InputError(
            "This model predicts from a scan and its outline. Give those (--scan and --mask, or --scans)."
        )
    if len(absent) > len(model.predictor.columns) / 2:
        raise InputError(
            f"Most of what this model needs is missing: {listing(absent, 5)}. If your sheet has them under "
            f'other headers, say so, as in --column "YOUR HEADER: {absent[0]}".'
        )
    return _predict_rows(model, patients.predictors, patients)


def predict_one(
    model: FrozenModel,
    scan: Path,
    mask: Path,
    values: Values = None,
    patient: str | None = None,
    drawings: "tuple[Drawing, ...]" = (),
) -> Prediction:
    """Predict for one patient from a scan and its outline.

    `patient` picks the row of the sheet, or else the name of the scan's file or folder does. `drawings`
    are outlines from the app's viewer, which stand in for those in `mask`.
    """
    from radnest.imaging.files.sources import Source
    from radnest.model.scans import measure_scan, possible_ids

    patients = read_for_model(model, values or {}, with_scans=True)
    row = _find_row(patients, scan, patient)
    name = patient or (row if patients.names.has_ids else possible_ids(scan)[0])
    measured = measure_scan(
        model, _scan_of_row(scan, patients, row), replace(Source.at(mask), drawings=drawings)
    )
    prediction = _predict_from_scan(model, only_row(patients, row, name), measured)
    return _with_doubt_about_files(prediction, scan, mask)


def predict_each_lesion(
    model: FrozenModel,
    scan: Path,
    mask: Path,
    values: Values = None,
    patient: str | None = None,
    drawings: "tuple[Drawing, ...]" = (),
) -> list[Prediction]:
    """Predict as `predict_one` does, but for each lesion if the model was trained so."""
    from radnest.imaging.files.pairing import ScanOutlinePair
    from radnest.imaging.files.sources import Source
    from radnest.model.scans import possible_ids

    if model.protocol.scans.lesions != "each":
        return [predict_one(model, scan, mask, values, patient, drawings)]
    patients = read_for_model(model, values or {}, with_scans=True)
    candidates = [patient] if patient else possible_ids(scan)
    name = candidates[0]
    rows: list[str] = []
    for candidate in candidates:
        rows = list(_scans_of_lesion_rows(patients, [candidate]))
        if rows:
            name = candidate
            break
    rows = rows or [_find_row(patients, scan, patient)]

    described = sheet_lesions(patients.names, patients.predictors)
    pair = ScanOutlinePair(
        name, _scan_of_row(scan, patients, rows[0]), replace(Source.at(mask), drawings=drawings)
    )
    jobs = _lesion_jobs(model, pair, patients, [described[row] for row in rows], _with_images, may_guess=True)
    predictions = [job() for job in jobs.values()]
    return [_with_doubt_about_files(one, scan, mask) for one in in_the_sheets_order(predictions, patients)]


def in_the_sheets_order(predictions: Iterable[Prediction], patients: NewPatients) -> list[Prediction]:
    """Sort predictions as their rows stand in the sheet. Those without a row come last."""
    place_of_row = {row: place for place, row in enumerate(patients.names.index)}
    last = len(place_of_row)
    return sorted(predictions, key=lambda one: place_of_row.get(one.sheet_row or one.id, last))


def _with_doubt_about_files(prediction: Prediction, scan: Path, mask: Path) -> Prediction:
    from radnest.model.file_owners import OF_TWO_PATIENTS, files_of_two_patients

    if not files_of_two_patients(scan, mask):
        return prediction
    return replace(prediction, doubts=[OF_TWO_PATIENTS, *prediction.doubts])


def _with_images(model: FrozenModel, prediction: Prediction) -> Prediction:
    return prediction


def without_images(model: FrozenModel, prediction: Prediction) -> Prediction:
    """Let go of a prediction's images."""
    return replace(prediction, scanned=None)


def _run_in_turn(jobs: Mapping[str, Job]) -> Iterable[tuple[str, Prediction]]:
    for name, job in jobs.items():
        yield name, job()


def predict_scans(
    model: FrozenModel,
    scans: Path,
    values: Values = None,
    run: Runner = _run_in_turn,
    finish: Finish = without_images,
    may_guess: bool = True,
    left_out: Mapping[str, str] | None = None,
    confirmed: ConfirmedMatch | None = None,
) -> list[Prediction]:
    """Predict for everyone in a folder or ZIP, and in the sheet. Anyone left out gets the reason.

    A model that was trained on each lesion predicts for each. Where names do not say which row is a lesion's,
    and no match is `confirmed`, the likeliest is taken with a doubt if `may_guess`. Otherwise the lesion gets
    no prediction. `left_out` gives the user's reason for each scan that is not to be measured, by the scan's
    ID.
    """
    no_values = read_for_model(model, {}, with_scans=True)
    patients = read_for_model(model, values or no_values, with_scans=True)
    names = patients.names
    found = find_new_scans(scans, patients)
    scan_ids = [pair.id for pair in found.pairs] + list(found.problems)
    found = _without(found, left_out or {})
    _ = model.installation_doubts  # This is worked out once here, and sent to each worker with the model.
    if model.protocol.scans.lesions == "each":
        return _predict_lesions_of_batch(
            model, found, patients, bool(values), run, finish, may_guess, confirmed
        )
    row_of_scan = {}
    if values:
        row_of_scan = match_scans_to_rows(patients, scan_ids)

    predictions = {name: Prediction(name, doubts=[problem]) for name, problem in found.problems.items()}
    jobs = {}
    for pair in found.pairs:
        if pair.id in row_of_scan:
            row = only_row(patients, row_of_scan[pair.id], pair.id)
        elif values and model.sheet_columns:
            predictions[pair.id] = Prediction(pair.id, doubts=["The sheet has no row with this ID."])
            continue
        else:
            row = only_row(no_values, no_values.names.index[0], pair.id)
        jobs[pair.id] = partial(_predict_pair, model, row, pair, finish)
    predictions.update(run(jobs))

    in_order = []
    for name in scan_ids:
        if names.has_ids:
            in_order.append(replace(predictions[name], id=row_of_scan.get(name, name)))
        else:
            in_order.append(predictions[name])
    if values:
        for name in names.index.difference(list(row_of_scan.values()), sort=False):
            in_order.append(Prediction(name, doubts=["No scan has this ID."]))
    return in_order


def find_new_scans(scans: Path, patients: NewPatients | None) -> "PairingResult":
    """Pair the scans and outlines in a folder or ZIP. The sheet's IDs help to name them."""
    from radnest.imaging.files.pairing import find_patients

    if not patients or not patients.names.has_ids:
        return find_patients(scans)
    found = find_patients(scans, patients.names.possible_scan_names)
    days = likely_treatment_days(patients.sheet, patients.names.index)
    scan_of_row = _scans_of_lesion_rows(patients, [pair.id for pair in found.pairs])
    treated = {scan: days[row] for row, scan in scan_of_row.items() if row in days}
    pairs = [replace(pair, scan=replace(pair.scan, treated=treated.get(pair.id))) for pair in found.pairs]
    return replace(found, pairs=pairs)


def _scan_of_row(scan: Path, patients: NewPatients, row: str) -> "Source":
    """Give one patient's scan with their row's day of treatment, which picks among several visits."""
    from radnest.imaging.files.sources import Source

    return replace(
        Source.at(scan), treated=likely_treatment_days(patients.sheet, patients.names.index).get(row)
    )


def ids_in_the_sheet(model: FrozenModel, patients: NewPatients, scan_ids: list[str]) -> dict[str, str]:
    """Give, for each scan that has a row, what the sheet calls its patient."""
    names = patients.names
    if not names.has_ids:
        return {}
    if model.protocol.scans.lesions != "each":
        return {scan: row for row, scan in names.match_scans(scan_ids).scan_of_row.items()}
    patient_of_row = dict(zip(names.index, names.ids, strict=True))
    return {scan: patient_of_row[row] for row, scan in _scans_of_lesion_rows(patients, scan_ids).items()}


def lesion_rows_by_scan(patients: NewPatients, scan_ids: list[str]) -> dict[str, list[SheetLesion]]:
    """Give the rows of each scan that has any, for a model that predicts for each lesion."""
    described = sheet_lesions(patients.names, patients.predictors)
    rows: dict[str, list[SheetLesion]] = {}
    for row, scan in _scans_of_lesion_rows(patients, scan_ids).items():
        rows.setdefault(scan, []).append(described[row])
    return rows


def _without(found: "PairingResult", left_out: Mapping[str, str]) -> "PairingResult":
    """Move the scans that the user left out to those that cannot be used."""
    pairs = []
    problems = dict(found.problems)
    for pair in found.pairs:
        if pair.id in left_out:
            problems[pair.id] = LEFT_OUT + left_out[pair.id]
        else:
            pairs.append(pair)
    return replace(found, pairs=pairs, problems=problems)


def _predict_lesions_of_batch(
    model: FrozenModel,
    found: "PairingResult",
    patients: NewPatients,
    has_sheet: bool,
    run: Runner,
    finish: Finish,
    may_guess: bool,
    confirmed: ConfirmedMatch | None,
) -> list[Prediction]:
    """Give a prediction for each lesion, and the reason for each row or scan that has none."""
    scan_ids = [pair.id for pair in found.pairs] + list(found.problems)
    scan_of_row = {}
    if has_sheet:
        scan_of_row = _scans_of_lesion_rows(patients, scan_ids)
        if not scan_of_row:
            scan_of_row = {row: scan for scan, row in match_scans_to_rows(patients, scan_ids).items()}
    described = sheet_lesions(patients.names, patients.predictors)

    problems = dict(found.problems)
    jobs: dict[str, Job] = {}
    for pair in found.pairs:
        rows = [described[row] for row, scan in scan_of_row.items() if scan == pair.id]
        try:
            jobs |= _lesion_jobs(model, pair, patients, rows, finish, may_guess, has_sheet, confirmed)
        except InputError as error:
            problems[pair.id] = str(error)
    results = dict(run(jobs))
    predictions = [results[name] for name in jobs]

    for scan, problem in problems.items():
        if scan not in scan_of_row.values():
            predictions.append(Prediction(scan, doubts=[problem]))
    answered = {prediction.sheet_row or prediction.id for prediction in predictions}
    for row in patients.names.index:
        if has_sheet and row not in answered:
            reason = "No scan has this ID."
            if row in scan_of_row:
                reason = problems[scan_of_row[row]]
            predictions.append(Prediction(row, doubts=[reason]))
    return in_the_sheets_order(predictions, patients)


def _scans_of_lesion_rows(patients: NewPatients, scan_ids: list[str]) -> dict[str, str]:
    names = patients.names
    return share_scans(names, names.match_scans(scan_ids).scan_of_row, scan_ids, list(names.index))


def _lesion_jobs(
    model: FrozenModel,
    pair: "ScanOutlinePair",
    patients: NewPatients,
    rows: Sequence[SheetLesion],
    finish: Finish,
    may_guess: bool,
    has_sheet: bool = True,
    confirmed: ConfirmedMatch | None = None,
) -> dict[str, Job]:
    """Give a job for each lesion in one patient's files, by the lesion's ID. `rows` are that patient's.

    A lesion without a row, or a row without a lesion, gets a job that gives the reason.
    """
    from radnest.model.scans import lesions_in

    no_values = read_for_model(model, {}, with_scans=True)
    outlined = lesions_in(model, pair.scan, pair.mask)
    place_by_number = {lesion.number: place for lesion, place in outlined.items()}
    new_lesions = rows_for_lesions(pair.id, list(outlined), rows, patients, confirmed)
    jobs: dict[str, Job] = {}
    for new in new_lesions:
        if new.doubt and not may_guess:
            raise InputError(new.doubt)
        if new.row is None and has_sheet and (model.sheet_columns or not may_guess):
            reason = f"The sheet has no row for {new.lesion.describe()}."
            jobs[new.id] = partial(Prediction, new.id, doubts=[reason])
            continue
        row = only_row(no_values, no_values.names.index[0], new.id)
        if new.row is not None:
            row = only_row(patients, new.row, new.id)
        place = place_by_number[new.lesion.number]
        jobs[new.id] = partial(_predict_lesion, model, row, pair, new, place, finish)

    matched_rows = {new.row for new in new_lesions}
    for described in rows:
        if described.row not in matched_rows:
            jobs[described.row] = partial(Prediction, described.row, doubts=[why_no_lesion(new_lesions)])
    return jobs


def _predict_lesion(
    model: FrozenModel, row: NewPatients, pair: "ScanOutlinePair", new: NewLesion, place: str, finish: Finish
) -> Prediction:
    from radnest.model.scans import measure_scan

    try:
        measured = measure_scan(model, pair.scan, pair.mask, new.lesion)
        prediction = finish(model, _predict_from_scan(model, row, measured))
    except InputError as error:
        prediction = Prediction(new.id, doubts=[str(error)])
    doubts = list(prediction.doubts)
    if new.doubt:
        doubts.append(new.doubt)
    return replace(
        prediction,
        doubts=doubts,
        sheet_row=new.row or "",
        lesion=new.lesion,
        lesion_label=new.label,
        lesion_place=place,
    )


def _find_row(patients: NewPatients, scan: Path, patient: str | None) -> str:
    """Give the row of the scan's patient. A sheet's only row is not taken if the scan names someone else."""
    from radnest.model.scans import names_another_patient, possible_ids

    names = patients.names
    candidates = [patient] if patient else possible_ids(scan)
    for candidate in candidates:
        for row in names.match_scans([candidate]).scan_of_row:
            return row
    if len(names.index) == 1:
        could_be_theirs = not patient and not names_another_patient(scan, names.ids[0])
        if could_be_theirs or not names.has_ids:
            return names.index[0]
    raise InputError(
        f"The sheet has no row for {patient or scan.name}; it has {listing(names.index, 5)}. "
        "Say whose scan this is (--patient)."
    )


def match_scans_to_rows(patients: NewPatients, scan_ids: list[str]) -> dict[str, str]:
    """Give each scan's row. Raise InputError if no scan has one."""
    names = patients.names
    if len(names.index) == len(scan_ids) == 1 and not names.has_ids:
        return {scan_ids[0]: names.index[0]}
    scan_of_row = names.match_scans(scan_ids).scan_of_row
    if not scan_of_row:
        raise InputError(
            f"No ID in the sheet ({listing(names.index, 4)}) matches a scan ({listing(scan_ids, 4)}). "
            "Is this the sheet for these scans? If so, name each patient's folder by the ID in the sheet."
        )
    return {scan: row for row, scan in scan_of_row.items()}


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
    typed = row.predictors.dropna(axis=1)
    from_the_outline = [column for column in clinical if column not in typed]
    if contradictions:  # The outline shows what the volume should be, so no other value is suggested for it.
        from_the_outline += [VOLUME, SIZE_CLASS]
    inputs = pd.concat([clinical, features], axis=1)
    (prediction,) = _predict_rows(model, inputs, row, scan_doubts, from_the_outline)
    flags = [flag for flag in scan.measurement.flags if flag not in prediction.doubts]
    return replace(prediction, notes=prediction.notes + flags, scanned=scan)


def _predict_rows(
    model: FrozenModel,
    rows: pd.DataFrame,
    patients: NewPatients,
    scan_doubts: Iterable[str] = (),
    from_the_outline: Iterable[str] = (),
) -> list[Prediction]:
    """Predict for rows that hold every column that the model needs, and gather the doubts about each."""
    validation = model.card.validation
    common_doubts = [*validation.doubts, *scan_doubts]
    measured = set(from_the_outline)
    if model.card.from_scans:
        measured.update(model.card.image_columns)
    unlike_training = model.card.applicability.doubts(rows[model.predictor.columns], measured)
    inputs, site_doubts = _with_known_sites(model, rows)
    values = model.predictor.predict(inputs)
    link = model.predictor.link
    beside = model.card.outcome_kind.beside_predictions(values, link.threshold, link.bounds(values))

    predictions = []
    for place, name in enumerate(inputs.index):
        prediction = Prediction(
            id=name,
            value=float(values[place]),
            doubts=common_doubts + patients.doubts[name] + unlike_training[place] + site_doubts.get(name, []),
            notes=patients.notes[name] + validation.warnings,
            row=inputs.iloc[[place]],
            **{column: values_beside[place].item() for column, values_beside in beside.items()},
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
