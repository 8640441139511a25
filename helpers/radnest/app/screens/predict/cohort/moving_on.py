"""This module has a cohort's main button. It leads to the next step, and on the last one starts the work."""

from radnest.app.application import App
from radnest.app.jobs.batch import BatchPredictions, predict_batch
from radnest.app.jobs.validating import ShownValidation, validate
from radnest.app.screens.predict.cohort.given import (
    names_in_files,
    new_sheets,
    reading_of,
    steps_of,
    what_is_missing,
)
from radnest.app.screens.predict.cohort.lesions import unconfirmed_matches
from radnest.app.screens.predict.names import names_chosen
from radnest.app.screens.predict.state import GivenCohort, chosen_model, model_stamp, state_of
from radnest.app.widgets.parts import Part, button
from radnest.errors import InputError
from radnest.model.frozen import FrozenModel
from radnest.protocol.typed import option_changes


def main_button(app: App, given: GivenCohort, model: FrozenModel) -> Part:
    """Give the main button for the present step."""
    state = state_of(app)
    steps = list(steps_of(app))
    following = steps[min(steps.index(state.step) + 1, len(steps) - 1)]

    def go_on() -> None:
        app.panel.refuse_if_busy()
        if what_is_missing(app):
            raise InputError(what_is_missing(app))
        if state.step == "columns" and reading_of(app, given, model).inspection.questions:
            raise InputError("Answer the questions at the top first.")
        if following == "results" and present_result(app, given, model) is None:
            _start(app, given, model)
        else:
            state.step = following

    words = "Continue"
    if following == "results":
        words = "Test the model" if state.task == "test" else "Predict for all"
    return button(words, go_on, "main")


def present_result(
    app: App, given: GivenCohort, model: FrozenModel
) -> BatchPredictions | ShownValidation | None:
    """Give the result, if there is one for the files and the choices as they now stand."""
    return given.result_for(_inputs(app, given, model))


def _inputs(app: App, given: GivenCohort, model: FrozenModel) -> object:
    sheets = new_sheets(app, given, model)
    choices = (names_chosen(app, model, given), dict(given.left_out), given.lesion_matches)
    return model_stamp(app), given.stamp, sheets, choices


def _start(app: App, given: GivenCohort, model: FrozenModel) -> None:
    state = state_of(app)
    sheets = new_sheets(app, given, model) if given.sheets else None
    if sheets and reading_of(app, given, model).inspection.questions:
        raise InputError("There are open questions in the step Columns.")
    if unconfirmed_matches(app, given, model):
        state.step = "outlines"
        raise InputError("First check which lesion is which row, and confirm the matches.")
    confirmed = given.lesion_matches.accepted
    names = names_chosen(app, model, given)
    left_out = dict(given.left_out)
    inputs = _inputs(app, given, model)
    started_at = (state.task, state.step)

    def show(result: object) -> None:
        given.result = (inputs, result)
        if (state.task, state.step) == started_at:
            state.step = "results"

    if state.task != "test":
        batch = (model.reading(**names), given.scans, sheets, left_out, confirmed)
        app.panel.start("Predicting", predict_batch, *batch, then=show)
        return

    scan_ids = frozenset(names_in_files(app, given) if given.scans else ())
    at_first = state.first_tests.get(scan_ids, set(left_out))
    chosen_after_a_test = bool(left_out) and set(left_out) != at_first

    def remember_and_show(result: object) -> None:
        state.first_tests[scan_ids] = at_first
        show(result)

    test = (chosen_model(app), app.panel.scratch, sheets, given.scans, option_changes(names))
    app.panel.start(
        "Testing the model", validate, *test, left_out, chosen_after_a_test, confirmed, then=remember_and_show
    )
