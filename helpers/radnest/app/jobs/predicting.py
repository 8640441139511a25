"""These jobs read a model, look at one new patient's files, and predict for that patient."""

from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd

from radnest.app.jobs.viewing import FilesToView, load_scene
from radnest.app.viewer.scene import Scene
from radnest.cohort.patients.matching import loose_id
from radnest.errors import InputError, listing
from radnest.imaging.files.drawings import Drawing
from radnest.imaging.files.filenames import without_sequence_words
from radnest.imaging.files.pairing import find_patients
from radnest.imaging.files.sources import Source
from radnest.imaging.loading import NamesInFiles, list_contents
from radnest.model.file_owners import files_of_two_patients
from radnest.model.frozen import MODEL_FILE, SMALL_MODEL_FILE, FrozenModel, load_model
from radnest.model.predict import Values, predict_each_lesion, predict_table
from radnest.model.prediction import Prediction
from radnest.model.scans import settings_for_files
from radnest.model.spread import outline_spread
from radnest.report.pages.batch import lesion_name, lesion_summary, tone_of
from radnest.report.pages.model_description import ModelDescription, describe_model
from radnest.report.pages.prediction import prediction_fragment, prediction_page, prediction_view
from radnest.study.parallel import Workers


@dataclass(frozen=True)
class ChosenModel:
    """This is a model, with where it came from and what a user should know of it."""

    model: FrozenModel
    path: Path
    description: ModelDescription
    trained_on: date | None
    """This is known only of a study's own model."""

    @property
    def study(self) -> Path:
        """Where the model's own study lies, if that is at hand: the path, or a small model's folder."""
        if self.path.name == SMALL_MODEL_FILE:
            return self.path.parent
        return self.path


@dataclass(frozen=True)
class ShownPrediction:
    """This is one prediction as HTML, for the screen and for print, or the reason why there is none."""

    title: str
    fragment: str = ""
    page: str = ""
    problem: str = ""
    tone: str = "doubt"
    """How its row stands out among the patient's other lesions: "problem", "doubt" or ""."""


@dataclass(frozen=True)
class PatientPredictions:
    """These are one patient's predictions: a single one, or one for each lesion."""

    shown: list[ShownPrediction]
    summary: pd.DataFrame
    """A short row for each, in the same order."""


def read_model(workers: Workers, path: Path) -> ChosenModel:
    """Open a model, a bundle or a study's folder."""
    model = load_model(path)
    trained_on = None
    if path.is_dir():
        trained_on = date.fromtimestamp((path / MODEL_FILE).stat().st_mtime)
    return ChosenModel(model, path, describe_model(model), trained_on)


# One patient


def look_at_patient(workers: Workers, scan: Path, mask: Path | None) -> NamesInFiles:
    """Give the names in one patient's files. Without a mask, the outline may be still to come."""
    _refuse_several_patients(scan)
    return list_contents(Source.at(scan), replace(Source.at(mask or scan), may_be_empty=mask is None))


def scene_of_new_patient(
    workers: Workers,
    model: FrozenModel,
    names: dict[str, Any],
    files: tuple[Path, Path],
    drawings: tuple[Drawing, ...],
    lesion_name: str,
) -> Scene:
    """Read the scan and the outline for the viewer, as the model would with these `names`."""
    scan = Source.at(files[0])
    mask = replace(Source.at(files[1]), drawings=drawings, may_be_empty=True)
    settings = settings_for_files(model.reading(**names), scan, mask)
    return load_scene(workers, FilesToView(scan, mask), settings, settings.labels[0], lesion_name)


def names_of_two_patients(workers: Workers, scan: Path, mask: Path | None) -> list[str]:
    """Give the names of the scan and the mask, if those are plainly different patients'."""
    return files_of_two_patients(scan, mask or scan)


def _refuse_several_patients(scan: Path) -> None:
    """Their series would pass for one patient's, and one could be given another's values."""
    try:
        names = [pair.id for pair in find_patients(scan).pairs]
    except InputError:  # It is a single file, or the reading of one patient will say what is wrong.
        return
    if len({loose_id(without_sequence_words(name)) for name in names}) > 1:  # P1_CT and P1_PET are one.
        raise InputError(
            f"{scan.name} holds {len(names)} patients: {listing(names, 4)}. Give the files of one here, or "
            "go back and choose “Several patients”."
        )


def predict_patient(
    workers: Workers,
    chosen: ChosenModel,
    files: tuple[Path, Path] | None,
    values: Values,
    label: str,
    row: str = "",
    drawings: tuple[Drawing, ...] = (),
) -> PatientPredictions:
    """Predict for one patient, or for each of their lesions. `files` are the scan and the outline.

    `label` is what the page calls the patient, and `row` picks their row if `values` is a sheet.
    """
    model = chosen.model
    if files:
        predictions = predict_each_lesion(model, *files, values, row or None, drawings)
    else:
        predictions = predict_table(model, values or {})[:1]
    predictions = [replace(one, spread=outline_spread(model, one)) for one in predictions]
    shown = [_shown(chosen, prediction, label, files) for prediction in predictions]
    return PatientPredictions(shown, lesion_summary(model, predictions))


def _shown(
    chosen: ChosenModel, prediction: Prediction, label: str, files: tuple[Path, Path] | None
) -> ShownPrediction:
    words = [label.strip()]
    if prediction.lesion and not prediction.lesion.is_alone:
        words.append(lesion_name(prediction))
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
    return ShownPrediction(title, prediction_fragment(view), prediction_page(view), tone=tone_of(prediction))
