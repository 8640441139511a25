"""This module puts the frame around a screen: the header, the row of steps, and the buttons below."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from radnest.app.application import App, Screen
from radnest.app.background.questions import NotReadyError
from radnest.app.background.tasks import FaultError
from radnest.app.hosts import colab
from radnest.app.itinerary import STEP_LABELS, notebook_for
from radnest.app.notices import NOTICES
from radnest.app.progression import StepState, first_unfinished, mark_of
from radnest.app.screens import (
    columns,
    features,
    files,
    finish,
    outcome,
    outlines,
    results,
    share,
    start,
    train,
)
from radnest.app.screens.predict import steps as predicting
from radnest.app.screens.predict.state import state_of
from radnest.app.widgets.parts import Part, button, choice, column, piece, row, said
from radnest.app.widgets.step_row import step_row
from radnest.errors import InputError
from radnest.protocol import Protocol

_SCREENS: dict[str, Callable[[App], Screen]] = {
    "start": start.draw,
    "files": files.draw,
    "columns": columns.draw,
    "outcome": outcome.draw,
    "outlines": outlines.draw,
    "features": features.draw,
    "train": train.draw,
    "results": results.draw,
    "share": share.draw,
    "finish": finish.draw,
    "predict": predicting.draw,
}
_WHAT_IS_LACKING = {
    "files": "The study has no sheet of patients that can be read.",
    "columns": "There are open questions about the sheet's columns.",
    "outcome": "The outcome is not settled yet.",
    "outlines": "The scans are not prepared yet, or their outlines have not been checked.",
}


def draw(app: App) -> list[Part]:
    """Give the whole app as it now stands."""
    if app.place == "left":
        return [piece("brand"), column(*finish.after_leaving(app), classes="rn-screen")]
    if app.opened:
        app.panel.attempt(partial(_refresh, app))
    if not app.opened and app.place != "predict":
        app.go("start")
    if app.place == "resume":
        with suppress(NotReadyError):
            app.go(_where_to_resume(app))

    name = (app.place, app.opened and app.opened.path, predicting.present_step(app), _is_viewing(app))
    app.panel.moved_to(str(hash(name)))
    screen = app.panel.steady(name, partial(_screen_with_buttons, app), "Reading the study…")
    screen.classes += ("rn-screen",)
    return [_header(app), _steps(app), column(NOTICES), screen]


def _refresh(app: App) -> None:
    """Notice what has changed on disk. A study that can no longer be opened is closed, with the reason."""
    try:
        app.workspace.refresh()
    except InputError:
        app.close_study()
        raise


def _is_viewing(app: App) -> bool:
    if app.place == "predict":
        return "drawing" in state_of(app).patient.memory
    return app.place == "outlines" and "viewing" in app.workspace.memory


def _where_to_resume(app: App) -> str:
    """Give the first of the notebook's steps that is not done, but the results if there are any."""
    steps = app.itinerary.steps
    if not steps:
        return "predict"
    for step in steps[:-1]:
        try:
            if step == "results" or mark_of(step, app.workspace) != "done":
                return step
        except (InputError, FaultError):  # That step's screen says what is wrong.
            return step
    return steps[-1]


def _header(app: App) -> Part:
    parts = [piece("brand")]
    if app.opened and app.place != "predict":
        studies = {path: path.name for path in sorted(app.shelf.paths())}
        studies.setdefault(app.opened.path, app.opened.name)

        def switch(path: Path) -> None:
            app.open(path)

        parts.append(choice("Study", studies, app.opened.path, switch))
    if app.place != "start" and app.itinerary.starts_studies:
        parts.append(button("Start page", lambda: app.go("start"), "link"))
    if app.opened:
        parts += _where_it_is_saved(app)
    return row(*parts, classes="rn-header")


def _where_it_is_saved(app: App) -> list[Part]:
    is_on_drive = colab.is_on_drive(app.workspace.path)
    leave = button("Save and leave", partial(finish.leave, app))
    if app.place == "predict":  # Nothing of new patients is kept, but the study may just have been trained.
        return [piece("saved", ""), leave] if is_on_drive and app.itinerary.steps else []
    if not colab.on_colab():
        return [piece("saved", "Saved on this computer")]
    if not is_on_drive:
        return [piece("saved", "Not on Drive: download before you leave")]
    return [piece("saved", "Kept on your Drive"), leave]


def _steps(app: App) -> Part:
    if app.place == "predict":
        return predicting.row_of_steps(app)
    if app.place == "start" or not app.opened or len(app.itinerary.steps) < 2:
        return row(key="steps")
    workspace = app.workspace
    states: dict[str, StepState] = workspace.memory.setdefault("states", {})
    for step in app.itinerary.steps:
        with suppress(NotReadyError, InputError, FaultError):  # Meanwhile, the last marks stay.
            states[step] = mark_of(step, workspace)
    labels = {step: STEP_LABELS[step] for step in app.itinerary.steps}
    return step_row(labels, states, app.place, app.go)


def _screen_with_buttons(app: App) -> list[Part]:
    if app.place == "resume":
        _where_to_resume(app)  # This raises NotReadyError, for as long as the place stays.
    screen = _screen_for_what_is_lacking(app) or _SCREENS[app.place](app)
    back = screen.back or _way_back(app)
    buttons = []
    if back and screen.has_back:
        buttons.append(button("Back", back))
    if screen.main:
        buttons.append(screen.main)
    marks = []
    if app.opened and app.place in STEP_LABELS and _is_synthetic(app):
        marks.append(piece("synthetic"))
    return [
        column(piece("title", screen.title, screen.lead), *marks),
        column(*screen.parts, classes="rn-body"),
        row(*buttons, classes="rn-footer"),
    ]


def _is_synthetic(app: App) -> bool:
    workspace = app.workspace
    if workspace.study.inputs.table:
        with suppress(NotReadyError, InputError, FaultError):
            workspace.memory["synthetic"] = workspace.overview().synthetic
        return bool(workspace.memory.get("synthetic"))
    return False


def _way_back(app: App) -> Callable[[], None] | None:
    places = [*app.itinerary.steps, "finish"]
    if app.itinerary.starts_studies:
        places.insert(0, "start")
    if app.place not in places[1:]:
        return None
    return partial(app.go, places[places.index(app.place) - 1])


def _screen_for_what_is_lacking(app: App) -> Screen | None:
    """Give a screen that leads to an earlier step, if that must be finished before the present one."""
    if app.place not in STEP_LABELS or app.place == "files":
        return None
    workspace = app.workspace
    if app.place in ("columns", "outcome"):  # These two depend on each other's answers.
        lacking = first_unfinished(workspace, "columns")
    elif (
        app.place in ("results", "share") and workspace.study.inputs.table and workspace.overview().is_trained
    ):
        return None
    else:
        lacking = first_unfinished(workspace, app.place)
    if lacking is None:
        return None

    title = STEP_LABELS[app.place]
    lead = "An earlier step has to be finished first."
    parts = [said(_WHAT_IS_LACKING[lacking], "note")]
    if lacking == "outlines" and workspace.overview().had_results:
        cause = "The study has changed since it was trained: a patient or an outline is new to it."
        parts = [said([cause, _WHAT_IS_LACKING[lacking]], "note")]
    if app.place == "train" and workspace.study.protocol.preset != Protocol().preset:
        parts += [
            said("Your workflow may be the cause. You can choose another."),
            *train.workflow_choice(app),
        ]
    if lacking in app.itinerary.steps:
        return Screen(
            title, lead, parts, button(f"Go to {STEP_LABELS[lacking]}", partial(app.go, lacking), "main")
        )
    advice = f"Open the notebook {notebook_for(lacking)}, finish its steps, and then run this one again."
    return Screen(title, lead, [*parts, said(advice, "note")])
