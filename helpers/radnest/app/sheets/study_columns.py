"""This module puts together the parts in which a user sees, and changes, how a study's sheet is read."""

from collections.abc import Sequence
from functools import partial

from radnest.app.sheets.column_rows import column_controls, dictionary_rows
from radnest.app.sheets.editor import SheetEditor
from radnest.app.sheets.headers import header_matching, other_header_lines
from radnest.app.sheets.picking_rows import row_controls
from radnest.app.sheets.questions import question_cards
from radnest.app.sheets.settings import setting_controls
from radnest.app.sheets.undoing import undo_line
from radnest.app.widgets.parts import Part, button, column, folded, heading, piece, row, said
from radnest.cohort.columns.suggesting import suggested_treatment_dates
from radnest.cohort.loading import Cohort
from radnest.cohort.log import Question
from radnest.report.plain_words import plain_sentences, settings_named

_ROWS_SHOWN_UNDER_THE_HEADERS = 4


def study_columns(editor: SheetEditor, questions: Sequence[Question]) -> list[Part]:
    """Give the questions and the notes, then who is who, the columns, and the options that few need."""
    news = question_cards(editor, questions, partial(column_controls, editor)) + _notes(editor)
    news.append(undo_line(editor))
    who_is_who = []
    if editor.inspection.tables:
        who_is_who = setting_controls(editor, "id", "date", "group", "site")
    parts = [
        column(*news),
        row(*who_is_who, classes="rn-fields"),
        column(*_likely_treatment_date(editor)),
        column(*header_matching(editor)),
        column(*dictionary_rows(editor)),
    ]
    if editor.inspection.sheet is None:
        return [*parts, *_layout(editor)]
    parts.append(
        folded("Every column that radnest understands", editor.memory, partial(other_header_lines, editor))
    )
    return [
        *parts,
        folded("More options: rows, headers and dates", editor.memory, partial(_more_options, editor)),
    ]


def _likely_treatment_date(editor: SheetEditor) -> list[Part]:
    """Offer the columns of dates that may be the day of treatment, as long as none is chosen."""
    sheet = editor.inspection.sheet
    if sheet is None:
        return []
    buttons = []
    for meaning in suggested_treatment_dates(sheet, editor.inspection.dictionary):
        use = partial(editor.say, meaning.header, "date")
        buttons.append(button(f"Use “{meaning.header}” as the treatment date", use))
    if not buttons:
        return []
    why = "With a treatment date, a test set is made of the latest patients, which is the stricter test."
    return [row(*buttons, said(why, "quiet"))]


def leak_warnings(cohort: Cohort) -> Part:
    """Give what the report will say of predictors that look like leaks, if there are any."""
    warnings = plain_sentences(cohort.leakage.warnings)
    return said(["The report will warn of this:", *warnings] if warnings else [], "doubt")


def _notes(editor: SheetEditor) -> list[Part]:
    """Give what was made of odd cells, and of rows that seem to be one patient's."""
    inspection = editor.inspection
    notes = []
    if inspection.cohort is not None:
        notes = inspection.cohort.notes
    elif inspection.sheet is not None:
        notes = inspection.sheet.log.notes
    parts = [said(plain_sentences(note for note in notes if note not in inspection.notes_on_files), "note")]
    if inspection.cohort is not None:
        parts.append(leak_warnings(inspection.cohort))
    if not editor.settings.find_patients or any("find_patients" in settings_named(note) for note in notes):
        parts += setting_controls(editor, "find_patients")
    return parts


def _more_options(editor: SheetEditor) -> list[Part]:
    return [*row_controls(editor), *_layout(editor)]


def _layout(editor: SheetEditor) -> list[Part]:
    """Give the top of the sheet as it stands, and the controls for where the table lies."""
    top_rows = editor.inspection.top_rows((editor.settings.header_row or 1) + _ROWS_SHOWN_UNDER_THE_HEADERS)
    controls = setting_controls(editor, "sheet", "volumes_sheet", "header_row", "date_order", "decimal")
    return [heading("Where the table lies"), piece("preview", top_rows), row(*controls, classes="rn-fields")]
