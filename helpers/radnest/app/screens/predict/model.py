"""This screen chooses a model, says what it predicts, for whom and how well, and asks what to do with it."""

from functools import partial
from pathlib import Path

from radnest.app.application import App, Screen
from radnest.app.itinerary import notebook_for
from radnest.app.jobs.predicting import read_model
from radnest.app.jobs.running import has_changed_since_training
from radnest.app.screens.predict.state import Predicting, chosen_model, discard, state_of
from radnest.app.stamps import stamp_of
from radnest.app.studies import is_study
from radnest.app.widgets.file_box import file_box
from radnest.app.widgets.parts import Part, button, choice, column, folded, heading, piece, row, said
from radnest.model.frozen import MODEL_FILE, SMALL_MODEL_FILE
from radnest.study.records.inputs import INPUTS_FILE
from radnest.study.records.setup import PROTOCOL_FILE

_TASKS = {
    "one": (
        "One patient",
        "Give what the model needs of one patient, and get the prediction with its reasons.",
    ),
    "several": ("Several patients", "Give their files, and get a table."),
    "test": ("Test the model", "See whether it holds for patients of yours whose outcomes you know."),
}


def draw(app: App) -> Screen:
    """Give the screen."""
    state = state_of(app)
    models: dict[Path | None, str] = {}
    for path in app.shelf.paths():
        if (path / MODEL_FILE).is_file():
            models[path] = f"My study “{path.name}”"
        if (path / SMALL_MODEL_FILE).is_file():
            models[path / SMALL_MODEL_FILE] = f"The small model of “{path.name}”"
    if state.sent_model:
        models[state.sent_model] = f"The file {state.sent_model.name}"
    if state.model_path is None:
        models = {None: "(choose)"} | models
    elif state.model_path not in models:
        models[state.model_path] = f"My study “{state.model_path.name}”"

    label = "A model or a bundle that you were sent"
    box = partial(file_box, app.panel, app.memory, "model", label, app.panel.scratch, partial(_take, app))
    if len(models) == 1 and state.model_path is None:
        where = "" if app.itinerary.steps else f" in the notebook {notebook_for('train')}"
        parts = [
            said(f"You have no trained study yet. Train one first{where}, or give a model here.", "note"),
            box(),
        ]
    else:
        parts = [choice("Model", models, state.model_path, partial(_choose, app))]
        parts.append(folded("Use a model that you were sent", app.memory, lambda: [box()]))
    if state.model_path:
        parts.append(
            app.panel.steady(("model", state.model_path), partial(_about, app), "Opening the model…")
        )
    back = partial(app.go, "start") if app.itinerary.starts_studies else None
    return Screen(
        "Choose a model", "For research and teaching, not for clinical decisions.", parts, back=back
    )


def _choose(app: App, path: Path | None) -> None:
    """Take another model. What was given for the last one goes, since this one may need other things."""
    app.panel.refuse_if_busy()
    earlier = state_of(app)
    if earlier.model_path is None:
        earlier.model_path = path
        return
    given = [earlier.patient, *earlier.cohorts.values()]
    paths = [one for own in given for one in own.paths if one]

    def change() -> None:
        discard(app, *paths)
        app.memory["predicting"] = Predicting(path, earlier.sent_model, first_tests=earlier.first_tests)

    if paths or earlier.patient.values:
        question = "With another model you begin afresh: the new patients' files, values and results go."
        app.panel.confirm(question, "Change the model", change)
    else:
        change()


def _take(app: App, path: Path) -> None:
    def use(_: object) -> None:
        state_of(app).sent_model = path
        _choose(app, path)

    app.panel.start("Opening the model", read_model, path, then=use, on_failure=partial(discard, app, path))


def _has_study_changed(app: App, study: Path) -> bool:
    key = stamp_of(study / name for name in (PROTOCOL_FILE, INPUTS_FILE, MODEL_FILE))
    return app.panel.ask("the model's study", key, has_changed_since_training, study)


def _about(app: App) -> list[Part]:
    state = state_of(app)
    description = chosen_model(app).description

    def begin(task: str) -> None:
        state.task = task
        state.step = "patient" if task == "one" else "files"

    facts = {
        "It predicts": description.predicts,
        "For whom": description.for_whom,
        "How well": description.how_well,
    }
    cautions = list(description.cautions)
    study = chosen_model(app).study
    if is_study(study) and _has_study_changed(app, study):
        cautions.insert(
            0, "The study has changed since this model was trained. It is the model as it was then."
        )
    lines = []
    for task, (title, words) in _TASKS.items():
        start = button(title, partial(begin, task), "main" if task == "one" else "")
        lines.append(row(start, said(words), classes="rn-example"))
    return [
        piece("facts", facts),
        said(cautions, "doubt" if description.is_usable else "problem"),
        heading("What would you like to do with it?"),
        column(*lines),
    ]
