"""This module leads from the choice of a model to the screens for one patient or for a cohort."""

from functools import partial

from radnest.app.application import App, Screen
from radnest.app.background.tasks import FaultError
from radnest.app.notices import failure_notice
from radnest.app.screens.predict import model, one_patient
from radnest.app.screens.predict.cohort import screens as cohort
from radnest.app.screens.predict.cohort.given import steps_of
from radnest.app.screens.predict.state import state_of, take_all_out
from radnest.app.widgets.parts import Part, button, row
from radnest.app.widgets.step_row import step_row


def draw(app: App) -> Screen:
    """Give the screen at which the user stands."""
    state = state_of(app)
    if state.step == "model":
        return model.draw(app)
    try:
        return one_patient.draw(app) if state.task == "one" else cohort.draw(app)
    except FaultError as error:  # Every step reads the given files, so none could offer to take them out.
        return Screen(
            "These files could not be used",
            "You can take them all out, and give others.",
            [failure_notice(error, app.panel.download)],
            button("Take the files out", partial(take_all_out, app), "main"),
            partial(setattr, state, "step", "model"),
        )


def present_step(app: App) -> str:
    """Give a name for that screen, or "" if the user is not predicting."""
    if app.place != "predict":
        return ""
    state = state_of(app)
    return f"{state.task} {state.step} {state.patients_seen}"


def row_of_steps(app: App) -> Part:
    """Give the row of steps for the task in hand."""
    state = state_of(app)
    if not state.task:
        return row(key="steps")
    labels = {"model": "Model", "patient": "The patient"}
    if state.task != "one":
        labels = {"model": "Model"} | steps_of(app)
    before = list(labels)[: list(labels).index(state.step)]

    def go(step: str) -> None:
        state.step = step

    return step_row(labels, dict.fromkeys(before, "done"), state.step, go)
