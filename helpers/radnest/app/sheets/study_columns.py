"""This module puts together the panel in which a user sees, and changes, how a study's sheet is read."""

from functools import partial

import ipywidgets as widgets

from radnest.app.controls import button, heading, part, said
from radnest.app.sheets.column_rows import column_controls, dictionary_frame, dictionary_rows
from radnest.app.sheets.editor import SheetEditor
from radnest.app.sheets.headers import header_matching, serial_volume_lines
from radnest.app.sheets.questions import question_cards
from radnest.app.sheets.settings import outcome_header, setting_controls
from radnest.app.sheets.values import outcome_value_controls
from radnest.app.sheets.wording import plain, settings_named
from radnest.cohort.counting import A_COPY, A_COPY_UNDER_ANOTHER_ID, NOT_IN_EVERY_FILE
from radnest.cohort.loading import Cohort
from radnest.errors import counted

_ROWS_SHOWN_UNDER_THE_HEADERS = 4


def study_columns(editor: SheetEditor) -> list[widgets.Widget]:
    """Give the open questions or the verdict, then the outcome, the columns, and the layout."""
    parts = question_cards(editor, partial(column_controls, editor))
    parts += _verdict(editor)
    if editor.can_undo:
        parts.append(button("Undo my last change", editor.undo))
    if _seems_to_group_rows(editor):
        parts += setting_controls(editor, "find_patients")
    if editor.inspection.tables:
        parts.append(heading("Outcome and patients"))
        parts += setting_controls(editor, "outcome", "positive")
        parts += _outcome_values(editor)
        parts += setting_controls(editor, "id", "date", "group", "site")
    parts += dictionary_rows(editor)
    parts += header_matching(editor)
    parts += serial_volume_lines(editor)
    return parts + _layout(editor)


def study_columns_to_read(editor: SheetEditor) -> list[widgets.Widget]:
    """Give the verdict and the dictionary without controls, for a run that nobody attends."""
    return [*_verdict(editor), part("long_table", dictionary_frame(editor))]


def _verdict(editor: SheetEditor) -> list[widgets.Widget]:
    inspection = editor.inspection
    cohort = inspection.cohort
    if cohort is None:
        return []
    parts = []
    if not inspection.questions:
        parts.append(_counts(cohort))
    if cohort.leakage.warnings:
        parts.append(said(["The report will warn of this:", *map(plain, cohort.leakage.warnings)], "doubt"))
    notes = [plain(note) for note in cohort.notes if note not in inspection.notes_on_files]
    if notes:
        parts.append(said(notes, "note"))
    return parts


def _counts(cohort: Cohort) -> widgets.Widget:
    outcome = cohort.rows["outcome"]
    without, event = cohort.outcome_kind.labels
    reasons = cohort.rows["reason"]
    is_set_aside = reasons.isin([A_COPY, A_COPY_UNDER_ANOTHER_ID, NOT_IN_EVERY_FILE])
    unknown = (outcome.isna() & ~is_set_aside).sum()
    found = (
        f"The sheet can be read: {(outcome == 1).sum()} “{event}”, {(outcome == 0).sum()} “{without}” and "
        f"{unknown} without an outcome; {counted(cohort.predictors.shape[1], 'predictor')}."
    )
    for reason, count in reasons[is_set_aside].value_counts().items():
        found += f" Not counted: {counted(count, 'row')} ({reason})."
    if outcome.nunique() < 2:
        return said([found, "A model needs patients with each outcome."], "doubt")
    return said(found, "good")


def _seems_to_group_rows(editor: SheetEditor) -> bool:
    """Tell whether rows were taken as one patient's on radnest's own judgement, or that was turned off."""
    if not editor.settings.find_patients:
        return True
    cohort = editor.inspection.cohort
    return cohort is not None and any("find_patients" in settings_named(note) for note in cohort.notes)


def _outcome_values(editor: SheetEditor) -> list[widgets.Widget]:
    header = outcome_header(editor)
    for meaning in editor.inspection.dictionary:
        if header and meaning.header == header:
            return outcome_value_controls(editor, header, meaning.values)
    return []


def _layout(editor: SheetEditor) -> list[widgets.Widget]:
    """Give the controls for where the table lies. They are folded away while the sheet can be opened."""
    if editor.inspection.sheet is not None and not editor.memory.get("layout", False):
        return [button("Wrong sheet, headers or dates?", partial(editor.remember, "layout", True))]

    top_rows = editor.inspection.top_rows((editor.settings.header_row or 1) + _ROWS_SHOWN_UNDER_THE_HEADERS)
    controls = setting_controls(editor, "sheet", "volumes_sheet", "header_row", "date_order", "decimal")
    return [heading("Where the table lies"), part("preview", top_rows), *controls]
