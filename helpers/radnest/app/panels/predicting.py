"""The small application that predicts for new patients."""

import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import ipywidgets as widgets
import pandas as pd
from tqdm import tqdm

from radnest.app.controls import button, choice, heading, labelled, part, row, said, text
from radnest.app.form import path_of
from radnest.app.session import Session
from radnest.app.sheets.new_columns import NewColumns
from radnest.app.sheets.wording import plain
from radnest.app.stages import Stage, Waiting, unattended
from radnest.app.widgets.download import DownloadButton
from radnest.app.widgets.file_input import FileInput
from radnest.cohort.columns.form_fields import fields_for
from radnest.cohort.writing import csv_text, workbook_bytes
from radnest.errors import InputError
from radnest.examples.studies import new_patients_of
from radnest.imaging.files.sources import Source
from radnest.imaging.loading import list_contents
from radnest.model.frozen import FrozenModel, load_model
from radnest.model.predict import (
    Job,
    predict_each_lesion,
    predict_scans,
    predict_table,
    without_images,
)
from radnest.model.prediction import Prediction, prediction_table
from radnest.report.pages.prediction import batch_table, model_summary, prediction_page, prediction_view
from radnest.study.batch_prediction import predict_on_workers
from radnest.study.parallel import Workers

_MOST_FIELDS = 30
_NEW_PATIENT = "A new scan starts a new patient. The earlier outline, values and name have been cleared."
_SAME_FOR_EACH_LESION = (
    "The values below hold for each of the patient's lesions. If they differ between lesions, as the dose "
    "may, give a sheet with a row for each lesion in the next panel instead."
)


class Predicting:
    """New patients' files and results stay on the machine's temporary disk, apart from any study."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._scratch = tempfile.TemporaryDirectory(prefix="radnest-")
        self.folder = Path(self._scratch.name)
        self._given = path_of(session.form.model)
        self._model: FrozenModel | None = None

    @property
    def model(self) -> FrozenModel:
        if self._model is None:
            raise Waiting("Waiting for a model to be chosen above.")
        return self._model

    @property
    def path(self) -> Path:
        return self._given or self.session.study.folder.path

    def model_panel(self, stage: Stage) -> list[widgets.Widget]:
        def use(path: Path | None) -> None:
            self._given = path
            stage.changed()

        self._model = None
        other = FileInput("Or a model that you were sent (model.radnest or bundle.zip)", self.folder, use)
        back = [button("Use the study's model instead", lambda: use(None))] if self._given else []
        try:
            if not self._given:
                self.session.needs("train")
            self._model = load_model(self.path)
        except Waiting as waiting:
            return [said(f"{waiting} Or give a model below.", "note"), other]
        except InputError as error:
            return [stage.refuse(error), other, *back]
        title = heading(f"The model in {self.path.name}")
        return [
            title,
            said(model_summary(self._model), "doubt" if self._model.card.validation.doubts else "good"),
            other,
            *back,
        ]

    def patient_panel(self, stage: Stage) -> list[widgets.Widget]:
        model, form = self.model, self.session.form
        fields = fields_for(model.recipe, model.sheet_columns)
        if len(fields) > _MOST_FIELDS:
            return [said("This model needs too many values to type in. Give them as a sheet, below.", "note")]
        result, names = widgets.VBox(), widgets.VBox()
        reading: dict[str, str] = {}

        def outdated(_: object = None) -> None:
            result.children = ()

        def new_files(_: Path) -> None:
            outdated()
            reading.clear()
            names.children = _name_choices(model, scan.value, mask.value or scan.value, reading, outdated)

        has_had_a_scan = bool(form.scan)

        def new_scan(path: Path) -> None:
            """Another scan is another patient, so nothing that was given for the last one may remain."""
            nonlocal has_had_a_scan
            if has_had_a_scan:
                mask.clear()
                for control in [name, *boxes.values()]:
                    control.value = ""
            new_files(path)
            if has_had_a_scan:
                result.children = (said(_NEW_PATIENT, "note"),)
            has_had_a_scan = True

        scan = FileInput(
            "The scan (a file, a DICOM folder or a ZIP)", self.folder, new_scan, path_of(form.scan)
        )
        mask = FileInput(
            "Its outline (not needed if it is in that folder or ZIP)",
            self.folder,
            new_files,
            path_of(form.mask),
        )
        name = text("Optional: a study code for the printed sheet", width="320px")
        boxes = {
            field.name: widgets.Dropdown(options=["", *field.choices], layout={"width": "120px"})
            if field.choices
            else text("from the outline" if field.optional else "", width="120px")
            for field in fields
        }
        for control in [name, *boxes.values()]:
            control.observe(outdated, "value")
        for box in (scan, mask):
            box.upload.observe(outdated, "batch")

        def predicted() -> list[widgets.Widget]:
            values = {key: box.value for key, box in boxes.items() if box.value.strip()}
            if not model.card.from_scans:
                return self._shown(predict_table(model, values)[0], name.value)
            if not scan.value:
                raise InputError("Give the patient's scan and its outline first.")
            sequences = [name for key, name in reading.items() if key != "Structure" and name]
            reader = model.reading(
                structure=reading.get("Structure"), sequence=sequences, modality=self.session.form.modality
            )
            found = predict_each_lesion(reader, scan.value, mask.value or scan.value, values)
            return self._all_shown(found, name.value)

        if form.scan and form.mask:
            given = predict_each_lesion(
                self._as_in_form(),
                Path(scan.value or ""),
                Path(mask.value or ""),
                path_of(form.table),
                form.patient,
            )
            result.children = self._all_shown(given)
        lines = [labelled(field.label, boxes[field.name], field.help) for field in fields]
        if lines and model.protocol.scans.lesions == "each":
            lines.insert(0, said(_SAME_FOR_EACH_LESION, "note"))
        files = [scan, mask, names] if model.card.from_scans else []
        return [
            *files,
            *lines,
            labelled("Patient", name),
            button("Predict", lambda: fill(result, predicted), main=True),
            result,
        ]

    def batch_panel(self, stage: Stage) -> list[widgets.Widget]:
        model, form = self._as_in_form(), self.session.form
        given = (path_of(form.scans), None if form.scan else path_of(form.table))
        if is_example := not (any(given) or form.scan or self._given):
            given = new_patients_of(self.session.study)
        result = widgets.VBox()

        def outdated() -> None:
            result.children = ()

        def new_files(_: Path | None = None) -> None:
            outdated()
            columns.show(table.value)

        columns = NewColumns(model, with_outcomes=False, on_change=outdated)
        used_sheets: list[Path | None] = []

        def new_scans(path: Path) -> None:
            """The sheet that went with the last batch of scans describes other patients."""
            if table.value in used_sheets:
                table.clear()
            used_sheets.clear()
            new_files(path)

        scans = FileInput("Their scans and outlines (a folder or ZIP)", self.folder, new_scans, given[0])
        unit = "lesion" if model.protocol.scans.lesions == "each" else "patient"
        table = FileInput(f"Their sheet, a row a {unit}", self.folder, new_files, given[1])
        new_files()

        def predicted() -> list[widgets.Widget]:
            shows_example = is_example and scans.value == given[0]
            sheets = columns.sheets if table.value else None
            if scans.value:
                finish = _with_images if shows_example else without_images
                run = partial(_counting, result, self.session.workers)
                found = predict_scans(model, scans.value, sheets, run, finish)
            elif sheets:
                found = predict_table(model, sheets)
            else:
                raise InputError("Give the patients' files first.")
            if scans.value:
                used_sheets.append(table.value)
            path = self.folder / "predictions.csv"
            path.write_text(csv_text(prediction_table(model, found)), encoding="utf-8")
            first = next((one for one in found if one.predicted is not None), None)
            example = self._shown(first, first.id) if first and shows_example else []
            shown = batch_table(model, found)
            remarks = shown.columns[-1]
            shown[remarks] = shown[remarks].map(plain)
            return [part("long_table", shown), DownloadButton(path), *example]

        if any(given):
            result.children = predicted()
        files = [*[scans] * model.card.from_scans, table, *self._empty_sheet()]
        if not unattended():
            files.append(columns)
        return [*files, button("Predict for all", lambda: fill(result, predicted), main=True), result]

    def _empty_sheet(self) -> list[widgets.Widget]:
        """Whoever was sent the model has never seen the study's sheet."""
        names = [field.name for field in fields_for(self.model.recipe, self.model.sheet_columns)]
        if not names:
            return []
        if self.model.protocol.scans.lesions == "each":
            names.insert(0, "lesion")
        path = Path(tempfile.mkdtemp(dir=self.folder)) / "new_patients.xlsx"
        path.write_bytes(workbook_bytes({"Patients": pd.DataFrame(columns=["id", *names])}))
        return [row(said("Give your own sheet, or fill in this one:"), DownloadButton(path))]

    def _as_in_form(self) -> FrozenModel:
        return self.model.reading(
            **self.session.form.model_dump(include={"structure", "sequence", "brain", "rim", "modality"})
        )

    def _all_shown(self, predictions: list[Prediction], name: str | None = None) -> list[widgets.Widget]:
        """Show a patient's prediction, or one for each lesion, under the typed name or else under its ID."""
        parts = []
        for prediction in predictions:
            title = _title(prediction, name)
            if prediction.scanned:
                parts += self._shown(prediction, title)
            else:
                reason = " ".join(prediction.doubts)
                parts.append(said(plain(f"{title or prediction.id}: {reason}"), "problem"))
        return parts

    def _shown(self, prediction: Prediction, name: str) -> list[widgets.Widget]:
        view = prediction_view(self.model, prediction, name.strip())
        sheet = Path(tempfile.mkdtemp(dir=self.folder)) / "prediction_to_print.html"
        sheet.write_text(prediction_page(view), encoding="utf-8")
        return [part("prediction", view), DownloadButton(sheet)]


def _title(prediction: Prediction, name: str | None) -> str:
    """Name the patient and the lesion. A typed name, even none, replaces an ID that may be a folder's."""
    words = [prediction.id if name is None else name.strip()]
    if prediction.lesion and not prediction.lesion.is_alone:
        words.append(prediction.lesion.describe())
    return ", ".join(word for word in words if word)


def fill(box: widgets.VBox, work: Callable[[], list[widgets.Widget]]) -> None:
    """Put what some work gives into a box, or else why it failed."""
    box.children = (said("Working…"),)
    try:
        box.children = work()
    except InputError as error:
        box.children = (said(plain(str(error)), "problem"),)
    except Exception as error:  # An error in a button's callback would otherwise be shown nowhere.
        box.children = (said(f"No prediction could be made ({type(error).__name__}: {error}).", "problem"),)


def _counting(
    box: widgets.VBox, workers: Workers, jobs: Mapping[str, Job]
) -> Iterator[tuple[str, Prediction]]:
    bar = widgets.IntProgress(0, 0, len(jobs), description="Measuring")
    box.children = (bar,)
    for done in predict_on_workers(replace(workers, bar=partial(tqdm, disable=True)), jobs):
        bar.value += 1
        yield done


def _with_images(model: FrozenModel, prediction: Prediction) -> Prediction:
    return prediction


def _name_choices(
    model: FrozenModel,
    scan: Path | None,
    mask: Path | None,
    reading: dict[str, str],
    outdated: Callable[[], None],
) -> list[widgets.Widget]:
    """Drop-downs for files that hold several structures or series."""
    if not (scan and mask):
        return []
    try:
        held = list_contents(Source.at(scan), Source.at(mask))
    except InputError:  # The outline may still be to come; Predict says what is wrong.
        return []

    def chooser(key: str) -> Callable[[str], None]:
        def choose(name: str) -> None:
            reading[key] = name
            outdated()

        return choose

    def offered(names: list[str], label: str = "") -> dict[str, str]:
        """A comma would part a name in two; `?` fits any sign."""
        start = f"{label}=" if label else ""
        return {"": "(as in the study)"} | {start + name.replace(",", "?"): name for name in names}

    options = {"Structure": offered(held.structures)} | {
        f"Sequence {label}".strip(): offered(held.sequences, label) for label in model.protocol.scans.labels
    }
    return [choice(key, names, "", chooser(key)) for key, names in options.items() if len(names) > 2]
