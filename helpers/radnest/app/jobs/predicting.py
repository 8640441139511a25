"""These jobs read a model, look at new patients' files, and predict for them."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path

import pandas as pd

from radnest.cohort.new_patients import NewSheets
from radnest.cohort.writing import csv_text
from radnest.errors import InputError
from radnest.imaging.files.filenames import volume_suffix
from radnest.imaging.files.pairing import ScanOutlinePair, find_patients
from radnest.imaging.files.sources import Source
from radnest.imaging.inventory.inspection import NoOutlineError
from radnest.imaging.loading import NamesInFiles, list_contents
from radnest.measuring.sequences import prepare_sequences
from radnest.model.frozen import MODEL_FILE, FrozenModel, load_model
from radnest.model.predict import Values, predict_each_lesion, predict_scans, predict_table
from radnest.model.prediction import Prediction, prediction_table
from radnest.report.pages.gallery import GalleryCard, by_sequence, three_planes
from radnest.report.pages.model_description import ModelDescription, describe_model
from radnest.report.pages.prediction import batch_table, prediction_fragment, prediction_page, prediction_view
from radnest.study.batch_prediction import predict_on_workers
from radnest.study.parallel import Crashed, Workers, guarded


@dataclass(frozen=True)
class ChosenModel:
    """This is a model, with where it came from and what a user should know of it."""

    model: FrozenModel
    path: Path
    description: ModelDescription
    trained_on: date | None
    """This is known only of a study's own model."""


@dataclass(frozen=True)
class ShownPrediction:
    """This is one prediction as HTML, for the screen and for print, or the reason why there is none."""

    title: str
    fragment: str = ""
    page: str = ""
    problem: str = ""


@dataclass(frozen=True)
class BatchPredictions:
    """These are many patients' predictions, for the screen and as a CSV file."""

    table: pd.DataFrame
    csv: bytes
    predicted: int
    reliable: int


def read_model(workers: Workers, path: Path) -> ChosenModel:
    """Open a model, a bundle or a study's folder."""
    model = load_model(path)
    trained_on = None
    if path.is_dir():
        trained_on = date.fromtimestamp((path / MODEL_FILE).stat().st_mtime)
    return ChosenModel(model, path, describe_model(model), trained_on)


# One patient


def look_at_patient(workers: Workers, scan: Path, mask: Path | None) -> NamesInFiles | None:
    """Give the names in one patient's files, or None if they hold a scan whose outline is still to come."""
    if mask is None and scan.is_file() and volume_suffix(scan.name):
        return None
    try:
        return list_contents(Source.at(scan), Source.at(mask or scan))
    except NoOutlineError:
        if mask is None:
            return None
        raise


def predict_patient(
    workers: Workers,
    chosen: ChosenModel,
    files: tuple[Path, Path] | None,
    values: Values,
    label: str,
    row: str = "",
) -> list[ShownPrediction]:
    """Predict for one patient, or for each of their lesions. `files` are the scan and the outline.

    `label` is what the page calls the patient, and `row` picks their row if `values` is a sheet.
    """
    model = chosen.model
    if files:
        predictions = predict_each_lesion(model, *files, values, row or None)
    else:
        predictions = predict_table(model, values or {})[:1]
    return [_shown(chosen, prediction, label, files) for prediction in predictions]


def _shown(
    chosen: ChosenModel, prediction: Prediction, label: str, files: tuple[Path, Path] | None
) -> ShownPrediction:
    words = [label.strip()]
    if prediction.lesion and not prediction.lesion.is_alone:
        words.append(prediction.lesion.describe())
    title = ", ".join(filter(None, words))
    if prediction.row is None:
        if not prediction.lesion:  # Only the ID tells a row that has no lesion from the patient's others.
            title = prediction.id or title
        return ShownPrediction(title, problem=" ".join(prediction.doubts))
    scan_name = ""
    if files and not label.strip():  # A file's name is often the patient's, which a label is there to hide.
        scan_name = files[0].name
    view = prediction_view(
        chosen.model,
        prediction,
        title,
        scan_name=scan_name,
        model_name=chosen.path.name,
        trained_on=chosen.trained_on,
    )
    return ShownPrediction(title, prediction_fragment(view), prediction_page(view))


# Several patients


def look_at_batch(workers: Workers, scans: Path) -> dict[str, NamesInFiles]:
    """Give the names in each patient's files, for those who have a scan and an outline."""
    pairs = {pair.id: pair for pair in find_patients(scans).pairs}
    looked_at = workers.run(
        "Looking at the files", pairs, lambda name: partial(guarded, _names_in, pairs[name])
    )
    found = {name: names for name, names in looked_at if isinstance(names, NamesInFiles)}
    if not found:
        raise InputError(
            "No patient with both a scan and an outline was found there. Give a folder for each."
        )
    return dict(sorted(found.items()))


def _names_in(pair: ScanOutlinePair) -> NamesInFiles:
    return list_contents(pair.scan, pair.mask)


def draw_outlines(workers: Workers, model: FrozenModel, scans: Path) -> list[GalleryCard]:
    """Give a card for each patient, as the model would read their files. Those with a problem come first."""
    found = find_patients(scans)
    pairs = {pair.id: pair for pair in found.pairs}
    cards = [GalleryCard(name, "", None, problem, "", "") for name, problem in found.problems.items()]
    for name, card in workers.run("Drawing", pairs, lambda name: partial(guarded, _card, model, pairs[name])):
        if not isinstance(card, GalleryCard):
            problem = card.reason if isinstance(card, Crashed) else card["refusal"]
            card = GalleryCard(name, "", None, problem, "", "")
        cards.append(card)
    return sorted(cards, key=lambda card: (not card.problem, not card.doubts, card.id))


def _card(model: FrozenModel, pair: ScanOutlinePair) -> GalleryCard:
    protocol = model.measuring_protocol
    if protocol.scans.lesions == "each":  # All of a patient's lesions are shown in one picture.
        protocol = protocol.changed({"scans.lesions": "together"})
    sequences = prepare_sequences(pair.scan, pair.mask, protocol)
    pictures = {
        label: three_planes(*one.view(), protocol.scans.modality_of(label))
        for label, one in sequences.items()
    }
    first = next(iter(sequences.values()))
    return GalleryCard(pair.id, by_sequence(pictures), first.volume_cm3, "", " ".join(first.flags), "")


def predict_batch(
    workers: Workers, model: FrozenModel, scans: Path | None, sheets: Values
) -> BatchPredictions:
    """Predict for everyone in a folder or ZIP of scans, or in a sheet, or in both."""
    if scans:
        predictions = predict_scans(model, scans, sheets, partial(predict_on_workers, workers))
    else:
        predictions = predict_table(model, sheets or {})
    return BatchPredictions(
        table=batch_table(model, predictions),
        csv=csv_text(prediction_table(model, predictions)).encode(),
        predicted=sum(one.predicted is not None for one in predictions),
        reliable=sum(one.reliable for one in predictions),
    )


def validate(
    workers: Workers,
    chosen: ChosenModel,
    results: Path,
    sheets: NewSheets,
    scans: Path | None,
    names: Mapping[str, object],
) -> list[str]:
    """Test a model on a cohort with outcomes, write the report into `results`, and give the verdict.

    `names` are the settings that say what the structure and the series are called in these scans.
    """
    from radnest.study.sharing.external import validate_externally

    settings = sheets.settings
    stated = settings.model_dump(mode="json", exclude_defaults=True)
    stated["outcome"] = settings.outcome
    if settings.outcome in (None, chosen.model.protocol.table.outcome):
        stated["positive"] = settings.positive  # Under another header, the event must be named anew.
    changes = {f"table.{name}": value for name, value in stated.items()} | dict(names)
    return validate_externally(chosen.path, results, sheets.paths, scans, sheets.volumes, changes, workers)
