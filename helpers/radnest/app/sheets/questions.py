"""This module shows the open questions about a sheet, each with the controls that answer it."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from radnest.app.sheets.editor import SheetEditor
from radnest.app.sheets.headers import header_lines, serial_volume_lines
from radnest.app.sheets.picking_rows import first_choice_of_rows
from radnest.app.sheets.settings import outcome_header, setting_controls
from radnest.app.widgets.parts import (
    Part,
    button,
    card,
    heading,
    row,
    said,
)
from radnest.cohort.columns.dictionary import UNKNOWN
from radnest.cohort.columns.template import COLUMNS
from radnest.cohort.inspection import Inspection
from radnest.cohort.log import Question
from radnest.cohort.reading.headers import header_key
from radnest.cohort.sheets import ROLE_SETTINGS
from radnest.columns import CLINICAL
from radnest.protocol.cohort import OUTCOME_SETTINGS, TableSettings
from radnest.report.plain_words import label_of, plain, settings_named

ColumnControls = Callable[[str], list[Part]]
"""A function that gives the controls for the column that a question is about."""

_MOST_QUESTIONS_SHOWN = 8
_ANSWERS = {
    "outcome": "Yes, that is the event's date",
    "unused": "Leave it out",
    "before-treatment": "Keep it: it was known before treatment",
    "predictor": "Keep it: it is a true measurement",
    "lesion": "Keep all rows: each is a tumour",
    "x1": "They are right as they are",
}
_FINDINGS = {
    "outcome": "Which column holds the outcome that you want to predict?",
    "predictors": "Nothing is a predictor yet. Add scans, or tick the columns below that were known before "
    "treatment.",
}


def asks_for_an_outcome(question: Question) -> bool:
    """Tell whether a question is only there because no outcome is chosen yet."""
    return not question.column and {"outcome", "columns"} <= set(settings_named(question.text))


def is_about_the_outcome(question: Question, inspection: Inspection) -> bool:
    """Tell whether a question belongs to the step in which the outcome is chosen."""
    named = settings_named(question.text)
    if {*OUTCOME_SETTINGS, "volumes_sheet"} & set(named):
        return True
    outcome = inspection.settings.outcome
    return bool(outcome and question.column) and header_key(question.column) == header_key(outcome or "")


def question_cards(
    editor: SheetEditor, questions: Sequence[Question], column_controls: ColumnControls
) -> list[Part]:
    """Give a card for each of the questions, under a heading. Give nothing if there are none."""
    if not questions:
        return []
    title = "1 question to answer"
    if len(questions) > 1:
        title = f"{len(questions)} questions to answer"
    parts = [heading(title)]
    for question in questions[:_MOST_QUESTIONS_SHOWN]:
        parts.append(
            card(*_words_and_controls(editor, question, column_controls), tone="question", key=question.text)
        )
    if len(questions) > _MOST_QUESTIONS_SHOWN:
        parts.append(said("The others appear as you answer these.", "quiet"))
    return parts


def _words_and_controls(
    editor: SheetEditor, question: Question, column_controls: ColumnControls
) -> list[Part]:
    named = settings_named(question.text)
    template_names = [word for word in re.findall(r"\w+", question.text) if word in COLUMNS and "_" in word]
    if asks_for_an_outcome(question):
        finding = f"{_finding(question)} To work the outcome out from these, say which columns hold them:"
        return [
            said(_FINDINGS["outcome"]),
            *setting_controls(editor, "outcome"),
            said(finding, "quiet"),
            *header_lines(editor, template_names),
        ]
    if not question.column and named == ["predictors"] and editor.inspection.cohort:
        return [said(_FINDINGS["predictors"])]

    controls = setting_controls(editor, *named)
    if "volumes_columns" in named:
        controls += serial_volume_lines(editor)
    if "keep_rows" in named and question.column in editor.inspection.columns_of_all_rows:
        controls.append(first_choice_of_rows(editor, question.column))
    if "columns" in named:
        controls += header_lines(editor, [name for name in question.answers if name in COLUMNS])

    buttons = []
    for answer in question.answers:
        if answer != "absent" and (answer in _ANSWERS or answer not in COLUMNS):
            words = _answer_in_words(answer, question.column == outcome_header(editor))
            buttons.append(button(words, partial(editor.say, question.column, answer), key=question.column))
    if buttons:
        controls.append(row(*buttons))
    may_need_a_unit = "x1" in question.answers
    if question.column and (may_need_a_unit or not controls):
        controls += column_controls(question.column)
    is_stuck = editor.inspection.cohort is None and (editor.inspection.sheet is None or not controls)
    if is_stuck and not question.column:
        controls += _ways_back(editor)
    return [said(_finding(question)), *controls]


def _finding(question: Question) -> str:
    """Give what was found, without the advice that the controls replace."""
    finding = plain(question.text)
    if question.column in COLUMNS and question.answers == ("absent",):
        finding = finding.replace(f"needs {question.column},", f"needs “{label_of(question.column)}”,")
    return finding


def _answer_in_words(answer: str, is_the_outcome: bool) -> str:
    if answer in _ANSWERS:
        return _ANSWERS[answer]
    value, equals, counts_as = answer.rpartition("=")
    if not equals and answer.startswith("x"):
        return f"Multiply them by {answer[1:]}"
    if not equals:
        return answer
    if value == counts_as and is_the_outcome:
        return f"“{value}” is right"
    if value == counts_as:
        return f"“{value}” is a category of its own"
    if is_the_outcome and counts_as == "no":
        counts_as = "no event"
    elif is_the_outcome and counts_as != UNKNOWN:
        counts_as = "the event"
    return f"“{value}” counts as {counts_as}"


def _ways_back(editor: SheetEditor) -> list[Part]:
    """Give the buttons for settings by which the sheet cannot be read, as after it was replaced."""
    if editor.settings == TableSettings() or not editor.place("ways back"):
        return []
    buttons = []
    for_these_files = _without_absent_columns(editor)
    if editor.inspection.tables and for_these_files != editor.settings:
        buttons.append(button("Forget the columns that are gone", partial(editor.change, for_these_files)))
    buttons.append(button("Forget all my choices of columns", partial(editor.change, TableSettings())))
    return [row(*buttons)]


def _without_absent_columns(editor: SheetEditor) -> TableSettings:
    settings = editor.settings

    def is_there(name: str) -> bool:
        is_in_a_file = any(table.find(name) for table in editor.inspection.tables)
        return is_in_a_file or name in editor.inspection.columns or name in CLINICAL or "*" in name

    changes: dict[str, Any] = {}
    for setting in ("id", *ROLE_SETTINGS):
        header = getattr(settings, setting)
        if header and not is_there(header):
            changes[setting] = None
    if "outcome" in changes:
        changes["positive"] = None
    for setting in ("predictors", "leave_out", "known_before_treatment"):
        if getattr(settings, setting) != "all":
            changes[setting] = tuple(filter(is_there, getattr(settings, setting)))
    for setting in ("keep_rows", "dictionary"):
        changes[setting] = {
            name: entry for name, entry in getattr(settings, setting).items() if is_there(name)
        }
    changes["columns"] = {name: own for name, own in settings.columns.items() if not own or is_there(own)}
    return settings.model_copy(update=changes)
