"""Saying what the sheet's columns are."""

import ipywidgets as widgets

from radnest.app.session import Session
from radnest.app.sheets.editor import SheetEditor
from radnest.app.sheets.study_columns import study_columns, study_columns_to_read
from radnest.app.stages import Stage, Waiting, unattended
from radnest.cohort.log import OpenQuestionsError
from radnest.protocol.cohort import TableSettings


def columns_panel(session: Session, stage: Stage) -> list[widgets.Widget]:
    """Show how the study's sheet is read, with the controls that change it."""
    stage.stays_in_view = True
    inspection = session.inspection()

    def save(settings: TableSettings) -> None:
        session.choose_table(stage, inspection.settings, settings)

    editor = SheetEditor(inspection, save, stage.redraw, stage.memory)
    if not unattended():
        return study_columns(editor)
    if inspection.questions:
        raise OpenQuestionsError(inspection.questions)
    return study_columns_to_read(editor)


def needs_readable_sheet(session: Session) -> None:
    """Make a stage wait while a question about the sheet is open."""
    if session.inspection().questions:
        raise Waiting("Waiting for the sheet's columns to be settled above.")
