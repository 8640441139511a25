"""This screen shows how each column of the sheet was read, with the controls that change it."""

from functools import partial

from radnest.app.application import App, Screen
from radnest.app.glossary import glossary_for
from radnest.app.sheets.editor import SheetEditor
from radnest.app.sheets.outcome_source import source_of_outcome
from radnest.app.sheets.questions import is_about_the_outcome
from radnest.app.sheets.study_columns import study_columns
from radnest.app.widgets.parts import button
from radnest.errors import InputError


def draw(app: App) -> Screen:
    """Give the screen."""
    editor = editor_for(app)
    inspection = editor.inspection
    questions = [one for one in inspection.questions if not is_about_the_outcome(one, inspection)]

    def go_on() -> None:
        if questions:
            raise InputError("Answer the questions at the top first.")
        app.go_on()

    lead = "Check that each column was understood. Tick as predictors only what was known before treatment."
    parts = [*study_columns(editor, questions), glossary_for("columns")]
    return Screen("Check the columns", lead, parts, button("Continue", go_on, "main"))


def editor_for(app: App) -> SheetEditor:
    """Give what the controls for the study's sheet share. This may raise NotReadyError."""
    workspace = app.workspace
    inspection = workspace.inspection()
    save = partial(workspace.set_sheet_settings, inspection.settings)
    workspace.note_seen(app.place)
    source = source_of_outcome(inspection, workspace.memory)
    return SheetEditor(inspection, save, workspace.memory, f"changes in {app.place}", outcome_source=source)
