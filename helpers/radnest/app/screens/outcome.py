"""This screen settles what is to be predicted, and shows at once whom that counts as what."""

from functools import partial
from typing import Any

import pandas as pd

from radnest.app.application import App, Screen
from radnest.app.glossary import glossary_for
from radnest.app.jobs.follow_up import draw_follow_up
from radnest.app.screens.columns import editor_for
from radnest.app.screens.outcome_rules import change_rule, follow_up_columns, horizon_controls, rule_controls
from radnest.app.sheets.column_rows import column_controls
from radnest.app.sheets.editor import SheetEditor
from radnest.app.sheets.outcome_names import name_fields, use_typed_names
from radnest.app.sheets.outcome_source import (
    SOURCE,
    SOURCES,
    OutcomeSource,
    awaits_the_time,
    source_of_outcome,
)
from radnest.app.sheets.questions import asks_for_an_outcome, question_cards
from radnest.app.sheets.settings import outcome_header, ready_outcome_controls
from radnest.app.sheets.study_columns import leak_warnings
from radnest.app.sheets.undoing import undo_line
from radnest.app.sheets.values import outcome_value_controls
from radnest.app.widgets.parts import Part, button, choice, column, folded, heading, picture, piece, row, said
from radnest.cohort.counting import A_COPY, A_COPY_UNDER_ANOTHER_ID, NOT_IN_EVERY_FILE
from radnest.cohort.endpoints.time_checks import time_named_like
from radnest.cohort.loading import Cohort
from radnest.errors import InputError, counted, listing
from radnest.learning.dataset import number_patients
from radnest.protocol.cohort import TableSettings
from radnest.report.plain_words import plain, plain_sentences, settings_named
from radnest.report.words import capital

_SOURCES_TITLE = "Your columns for the follow-up"
_ABOUT_TIMES = (
    "Give the time from treatment to the event or, for those without it, to the last contact. They then "
    "count for as long as they were followed, and never as cured. Dates will do too, if the treatment date "
    "is known. A competing event without a date of its own is taken to have happened when that time ends."
)
_ABOUT_YES_OR_NO = (
    "If the event can still come for some patients, as a recurrence or death can, choose “The time until an "
    "event” above."
)
_READY_SETTINGS = ("outcome", "positive", "time", "time_unit", "competing")
_MANY_LEFT_OUT = 0.25


def draw(app: App) -> Screen:
    """Give the screen."""
    editor = editor_for(app)
    inspection = editor.inspection
    cohort = inspection.cohort
    source = source_of_outcome(inspection, editor.memory)
    is_derived = source == "follow-up"
    if source == "time":
        editor.complete = partial(_with_the_events_own_time, editor)

    controls = [
        choice("The outcome comes from", SOURCES, source, partial(_choose_source, app, editor, source))
    ]
    controls += rule_controls(app, editor) if is_derived else _ready_column(app, editor, source)
    if is_derived and (cohort is None or cohort.rows["outcome"].isna().all()):
        editor.memory["naming the follow-up"] = True  # The lists then stay where the user is working on them.
    is_naming = is_derived and editor.memory.get("naming the follow-up", False)
    if is_naming:
        controls += [heading(_SOURCES_TITLE), *follow_up_columns(app, editor)]
    questions = [question for question in inspection.questions if not asks_for_an_outcome(question)]
    is_chosen = cohort is not None and (is_derived or bool(editor.settings.outcome))
    if _awaits_the_event(editor, source) or awaits_the_time(inspection, editor.memory):
        questions, is_chosen = [], False

    def go_on() -> None:
        if awaits_the_time(inspection, editor.memory):
            raise InputError("Choose the event's column, and the column with its time.")
        if is_chosen and questions:
            raise InputError("Answer the questions above first.")
        if not is_chosen or cohort is None or not cohort.outcomes_differ:
            raise InputError("Choose an outcome that some patients have and others have not.")
        use_typed_names(editor, cohort)
        app.go_on()

    parts = [column(*controls), column(*question_cards(editor, questions, partial(_controls_for, editor)))]
    parts.append(undo_line(editor))
    if is_chosen and cohort is not None and not (questions and cohort.rows["outcome"].isna().all()):
        parts.append(said(_notes_on_its_cells(editor), "note"))
        parts.append(column(*_counts(cohort, editor.memory), key="counts"))
        parts.append(column(*name_fields(editor, cohort), key="names"))
        if source != "yes/no":
            parts.append(app.panel.steady("follow-up", partial(_picture, app), "Drawing the follow-up…"))
    if is_derived and not is_naming:
        parts.append(folded(_SOURCES_TITLE, editor.memory, partial(follow_up_columns, app, editor)))
    parts.append(glossary_for("outcome"))
    lead = "Settle this before you see any result: an outcome that is chosen afterwards flatters the model."
    return Screen("What is to be predicted?", lead, parts, button("Continue", go_on, "main"))


def _choose_source(app: App, editor: SheetEditor, earlier: OutcomeSource, source: OutcomeSource) -> None:
    """Put the earlier source's columns aside, and bring back any that this one had."""
    put_aside = editor.memory.setdefault("columns of each source", {})
    put_aside[earlier] = editor.settings.model_dump(include=set(_READY_SETTINGS))
    columns = put_aside.get(source, dict.fromkeys(_READY_SETTINGS))
    if {earlier, source} == {"yes/no", "time"} and not columns["outcome"]:
        columns |= {"outcome": editor.settings.outcome, "positive": editor.settings.positive}
    editor.memory[SOURCE] = source
    endpoint = app.workspace.study.protocol.endpoint
    if endpoint.horizon_months or endpoint.event_by_months:
        change_rule(app, editor, horizon_months=None, event_by_months=None)
    if columns != put_aside[earlier]:
        editor.change_settings(**columns)


def _with_the_events_own_time(editor: SheetEditor, settings: TableSettings) -> TableSettings:
    """Give a newly chosen event the column of times that is named after it, if there is one."""
    if not settings.outcome or settings.outcome == editor.settings.outcome:
        return settings
    time = time_named_like(settings.outcome, editor.other_headers)
    if time is None:
        return settings
    return settings.model_copy(update={"time": time, "time_unit": None})


def _ready_column(app: App, editor: SheetEditor, source: OutcomeSource) -> list[Part]:
    """Give the outcome's columns. Once the event is settled, say what each value counts as."""
    parts = [row(*ready_outcome_controls(editor, source), classes="rn-fields")]
    header = outcome_header(editor)
    if source == "measurement":
        return parts + _offer_to_take_numbers(editor, header)
    if source == "yes/no":
        parts.append(said(_ABOUT_YES_OR_NO, "quiet"))
    if source == "time":
        parts.append(said(_ABOUT_TIMES, "quiet"))
        if not awaits_the_time(editor.inspection, editor.memory):
            parts.append(row(*horizon_controls(app, editor), classes="rn-fields"))
    if _awaits_the_event(editor, source):
        advice = "Choose which of the column's values is the event to predict."
        if any("classes" in question.text for question in editor.inspection.questions):
            advice += (
                " It has several classes, and a model tells two apart: you then say what the others count as."
            )
        return [*parts, said(advice, "note")]
    for meaning in editor.inspection.dictionary:
        if header and meaning.header == header and meaning.values:
            parts.append(row(*outcome_value_controls(editor, header, meaning.values), classes="rn-fields"))
    return parts


def _offer_to_take_numbers(editor: SheetEditor, header: str | None) -> list[Part]:
    """Give a button for a column that was taken for classes, or for times to an event."""
    is_doubted = any(f'"{header}: number"' in question.text for question in editor.inspection.questions)
    if not header or not is_doubted:
        return []
    return [row(button("Take its numbers as they are", partial(editor.restate, header, kind="number")))]


def _awaits_the_event(editor: SheetEditor, source: OutcomeSource) -> bool:
    is_asked = any("positive" in settings_named(question.text) for question in editor.inspection.questions)
    return is_asked and editor.settings.positive is None and source != "measurement"


def _controls_for(editor: SheetEditor, header: str) -> list[Part]:
    """Give a question's controls for a column. Those for the outcome's values stand above already."""
    if header == outcome_header(editor):
        return [said("The lists above settle this.")]
    return column_controls(editor, header)


def _notes_on_its_cells(editor: SheetEditor) -> list[str]:
    """Say which cells of the outcome's columns could not be taken as they stand."""
    sheet = editor.inspection.sheet
    if sheet is None or not editor.settings.outcome:
        return []
    headers = {outcome_header(editor), sheet.role("time"), sheet.competing_header}
    return plain_sentences(sheet.log.describe_odd_cells(headers))


def _counts(cohort: Cohort, memory: dict[str, Any]) -> list[Part]:
    """Give the number with each outcome, and who has none and why."""
    rows = cohort.rows
    title = "Your patients"
    if len(set(cohort.patients)) < len(rows):
        title = f"Your {len(rows):,} rows, from {counted(len(set(cohort.patients)), 'patient')}"
    parts = [heading(title), *_outcomes(cohort)]

    left_out = []
    for reason, ids in rows[rows["reason"] != ""].groupby("reason").groups.items():
        is_no_patient = reason in (A_COPY, A_COPY_UNDER_ANOTHER_ID, NOT_IN_EVERY_FILE)
        sentence = (
            f"{'Not counted' if is_no_patient else 'Left out'}, {counted(len(ids), 'row')}: {plain(reason)}"
        )
        if not cohort.ids_identify:  # A notebook is passed on with what it shows.
            sentence += f" ({listing(cohort.names.in_words(ids), 6)})"
        left_out.append(f"{sentence}.")
    parts.append(said(left_out, "doubt" if rows["outcome"].isna().mean() > _MANY_LEFT_OUT else "note"))
    if left_out and cohort.ids_identify:
        parts.append(folded("Who they are", memory, partial(_who_is_left_out, cohort)))
    parts.append(leak_warnings(cohort))
    return parts


def _outcomes(cohort: Cohort) -> list[Part]:
    """Give the outcomes as two bars or in a sentence, with anything that speaks against them."""
    kind = cohort.outcome_kind
    known = cohort.rows[cohort.rows["outcome"].notna()]
    y = kind.y_of(known)
    cautions = said(plain_sentences(cohort.outcome_cautions), "doubt")
    if not kind.has_two_classes:
        obstacle = kind.why_unworkable(y, number_patients(known.index, known["group"]))
        return [said(f"{capital(kind.describe_outcomes(y))}."), said(plain(obstacle), "problem"), cautions]
    without, event = kind.labels
    counts = {event: int((y == 1).sum()), without: int((y == 0).sum())}
    lacking = "" if all(counts.values()) else "A model needs patients with each outcome."
    return [piece("outcome_counts", counts), said(lacking, "doubt"), cautions]


def _who_is_left_out(cohort: Cohort) -> list[Part]:
    reasons = cohort.rows["reason"]
    reasons = reasons[reasons != ""]
    names = cohort.names.as_in_the_sheet(reasons.index)
    return [piece("table", pd.DataFrame({"ID": names, "Why": list(map(plain, reasons))}))]


def _picture(app: App) -> list[Part]:
    return [picture(drawn) for drawn in app.workspace.ask_of_sheets("follow-up", draw_follow_up)]
