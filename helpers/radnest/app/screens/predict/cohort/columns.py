"""This screen matches a cohort's columns to those that the model needs."""

from functools import partial

from radnest.app.application import App, Screen
from radnest.app.screens.predict.cohort.given import (
    reading_of,
)
from radnest.app.screens.predict.cohort.moving_on import main_button
from radnest.app.screens.predict.state import GivenCohort, state_of
from radnest.app.sheets.editor import SheetEditor
from radnest.app.sheets.new_columns import new_columns
from radnest.model.frozen import FrozenModel


def draw(app: App, given: GivenCohort, model: FrozenModel) -> Screen:
    """Give the screen."""
    reading = reading_of(app, given, model)
    editor = SheetEditor(reading.inspection, partial(setattr, given, "settings"), given.memory)

    parts = new_columns(editor, model, reading, with_outcomes=state_of(app).task == "test")
    return Screen(
        "Match the columns",
        "Check that each thing that the model needs has your column for it.",
        parts,
        main_button(app, given, model),
    )
