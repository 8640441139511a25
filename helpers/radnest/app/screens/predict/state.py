"""This module holds what a user has given for new patients, and what has been predicted from it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from radnest.app.application import App
from radnest.app.form import path_of
from radnest.app.jobs.predicting import ChosenModel, read_model
from radnest.app.stamps import stamp_of
from radnest.app.widgets.file_box import delete_upload
from radnest.imaging.files.drawings import Drawing
from radnest.model.frozen import MODEL_FILE
from radnest.protocol.cohort import TableSettings
from radnest.study.records.lesion_matches import LesionMatches


@dataclass
class Given:
    """This is what one patient and a cohort have in common."""

    scans: Path | None = None
    names: dict[str, list[str]] = field(default_factory=dict)
    """The ticked structures under "structure", and each sequence's series under "sequence " and its label."""
    memory: dict[Any, Any] = field(default_factory=dict)
    result: tuple[object, Any] | None = None
    """The inputs from which a result was made, and that result."""
    handing_in: object = field(default_factory=object)
    """This is new whenever files are given, since a folder may be picked again with other files in it."""

    @property
    def paths(self) -> list[Path | None]:
        """All the files that were given."""
        return [self.scans]

    @property
    def stamp(self) -> object:
        """What changes when files are given, taken out or edited."""
        return self.handing_in, stamp_of(self.paths)

    def note_new_scans(self) -> None:
        """Forget what was chosen from the earlier scans, and whatever was read of them."""
        self.names.clear()
        self.handing_in = object()

    def result_for(self, inputs: object) -> Any:
        """Give the result if it was made from these very inputs. Once they differ, it is gone."""
        if self.result and self.result[0] != inputs:
            self.result = None
        return self.result[1] if self.result else None


@dataclass
class GivenPatient(Given):
    """This is one new patient."""

    mask: Path | None = None
    drawings: tuple[Drawing, ...] = ()
    """The outlines that the user has drawn or edited in the viewer, and accepted."""
    values: dict[str, str] = field(default_factory=dict)
    sheets: list[Path] = field(default_factory=list)
    """The sheets that the form names. If there are any, the values are read from them."""
    row: str = ""
    """Which row of those is the patient's, if the form says so."""
    label: str = ""
    has_had_a_result: bool = False
    lesion_shown: int = 0
    """The place, among the patient's predictions, of the one whose page is on the screen."""

    @property
    def paths(self) -> list[Path | None]:
        """All the files that were given."""
        return [self.scans, self.mask, *self.sheets]


@dataclass
class GivenCohort(Given):
    """These are several new patients."""

    sheets: list[Path] = field(default_factory=list)
    volumes: Path | None = None
    settings: TableSettings | None = None
    """How the sheets are read. This is None until the user says anything of them."""
    left_out: dict[str, str] = field(default_factory=dict)
    """The user's reason for each scan that is left out, by the scan's ID."""
    lesion_matches: LesionMatches = field(default_factory=LesionMatches)
    """Which lesion is which row. A patient's match lapses when their lesions or their rows change."""

    @property
    def paths(self) -> list[Path | None]:
        """All the files that were given."""
        return [self.scans, self.volumes, *self.sheets]


@dataclass
class Predicting:
    """This is where the user stands in the screens for new patients."""

    model_path: Path | None = None
    sent_model: Path | None = None
    task: str = ""
    """This is "one", "several" or "test", or "" while the model is being chosen."""
    step: str = "model"
    patients_seen: int = 0
    patient: GivenPatient = field(default_factory=GivenPatient)
    cohorts: dict[str, GivenCohort] = field(
        default_factory=lambda: {"several": GivenCohort(), "test": GivenCohort()}
    )
    first_tests: dict[frozenset[str], set[str]] = field(default_factory=dict)
    """For the IDs of each set of scans that was tested, those left out the first time. This outlasts them."""


def state_of(app: App) -> Predicting:
    """Give the state. At first it holds the open study's model, and whatever the form names."""
    if "predicting" not in app.memory:
        form = app.form
        state = app.memory["predicting"] = Predicting()
        if app.opened and (app.opened.path / MODEL_FILE).is_file():
            state.model_path = app.opened.path
        if not app.itinerary.steps:
            state.sent_model = path_of(form.model)
            state.model_path = state.sent_model or state.model_path
            state.patient = GivenPatient(path_of(form.scan), mask=path_of(form.mask), label=form.patient)
            if form.scan:
                state.patient.sheets = form.tables
                state.patient.row = form.patient
            for task in state.cohorts:
                state.cohorts[task] = GivenCohort(path_of(form.scans), sheets=form.tables)
    return app.memory["predicting"]


def begin_predicting(app: App) -> None:
    """Show the choice of a model, on which the open study's is chosen unless another was."""
    state = state_of(app)
    state.step = "model"
    if state.model_path is None and app.opened and (app.opened.path / MODEL_FILE).is_file():
        state.model_path = app.opened.path
    app.go("predict")


def chosen_model(app: App) -> ChosenModel:
    """Give the model that is chosen, as its file now stands. This may raise NotReadyError."""
    return app.panel.ask("model", model_stamp(app), read_model, state_of(app).model_path)


def model_stamp(app: App) -> object:
    """Give what changes when another model is chosen, or the chosen one is trained again."""
    path = state_of(app).model_path
    assert path
    file = path / MODEL_FILE if path.is_dir() else path
    return stamp_of([file])


def discard(app: App, *paths: Path | None) -> None:
    """Delete those of the files that were uploaded."""
    for path in filter(None, paths):
        delete_upload(path, app.panel.scratch)


def take_all_out(app: App) -> None:
    """Forget all that was given for the task in hand, and delete what was uploaded for it."""
    app.panel.refuse_if_busy()
    state = state_of(app)
    if state.task == "one":
        discard(app, *state.patient.paths)
        state.patient = GivenPatient()
        state.patients_seen += 1
    else:
        discard(app, *state.cohorts[state.task].paths)
        state.cohorts[state.task] = GivenCohort()
        state.step = "files"
