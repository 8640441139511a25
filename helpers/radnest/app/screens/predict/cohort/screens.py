"""This module gives the screen for the step at which a cohort stands."""

from dataclasses import replace
from functools import partial

from radnest.app.application import App, Screen
from radnest.app.screens.predict.cohort import columns, files, outlines, results
from radnest.app.screens.predict.cohort.given import steps_of, what_is_missing
from radnest.app.screens.predict.state import chosen_model, state_of

_STEPS = {"files": files.draw, "columns": columns.draw, "outlines": outlines.draw, "results": results.draw}


def draw(app: App) -> Screen:
    """Give the screen for the present step."""
    state = state_of(app)
    steps = ["model", *steps_of(app)]
    if state.step not in steps or (state.step != "files" and what_is_missing(app)):
        state.step = "files"
    model = replace(chosen_model(app).model, is_under_test=state.task == "test")
    screen = _STEPS[state.step](app, state.cohorts[state.task], model)
    screen.back = partial(setattr, state, "step", steps[steps.index(state.step) - 1])
    return screen
