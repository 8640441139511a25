"""This screen matches a cohort's columns to those that the model needs."""

from radnest.app.application import App, Screen
from radnest.app.screens.predict.cohort.given import reading_of
from radnest.app.screens.predict.cohort.moving_on import main_button
from radnest.app.screens.predict.state import GivenCohort, state_of
from radnest.app.sheets.editor import SheetEditor
from radnest.app.sheets.new_columns import new_columns
from radnest.model.event import same_word_as_the_event
from radnest.model.frozen import FrozenModel
from radnest.protocol.cohort import TableSettings


def draw(app: App, given: GivenCohort, model: FrozenModel) -> Screen:
    """Give the screen."""
    reading = reading_of(app, given, model)
    inspection = reading.inspection

    def save(settings: TableSettings) -> None:
        given.settings = settings

    def with_the_models_event(settings: TableSettings) -> TableSettings:
        """A newly chosen outcome begins with the model's own event, if the column has that word."""
        is_new = settings.outcome != inspection.settings.outcome and settings.positive is None
        if is_new and settings.outcome in inspection.columns:
            event = same_word_as_the_event(model, inspection.columns[settings.outcome].filled)
            settings = settings.model_copy(update={"positive": event})
        return settings

    editor = SheetEditor(inspection, save, given.memory, complete=with_the_models_event)
    parts = new_columns(editor, model, reading, with_outcomes=state_of(app).task == "test")
    return Screen(
        "Match the columns",
        "Check that each thing that the model needs has your column for it.",
        parts,
        main_button(app, given, model),
    )
