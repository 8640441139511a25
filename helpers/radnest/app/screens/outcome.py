"""This screen settles what is to be predicted, and shows at once whom that counts as what."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from radnest.app.application import App, Screen
from radnest.app.glossary import glossary_for
from radnest.app.jobs.intake import draw_follow_up
from radnest.app.screens.columns import editor_for
from radnest.app.sheets.column_rows import column_controls
from radnest.app.sheets.editor import SheetEditor
from radnest.app.sheets.headers import header_lines, serial_volume_lines
from radnest.app.sheets.outcome_names import name_fields, use_typed_names
from radnest.app.sheets.questions import asks_for_an_outcome, question_cards
from radnest.app.sheets.settings import outcome_header, setting_controls
from radnest.app.sheets.study_columns import leak_warnings
from radnest.app.sheets.undoing import undo_line
from radnest.app.sheets.values import outcome_value_controls
from radnest.app.widgets.parts import (
    Part,
    button,
    choice,
    column,
    folded,
    heading,
    picture,
    piece,
    row,
    said,
    slider,
)
from radnest.cohort.counting import A_COPY, A_COPY_UNDER_ANOTHER_ID, NOT_IN_EVERY_FILE
from radnest.cohort.endpoints.rules import limit
from radnest.cohort.loading import Cohort
from radnest.errors import InputError, counted, listing
from radnest.protocol.cohort import EndpointSettings
from radnest.report.plain_words import plain, settings_named

_SOURCES = {False: "A column that says yes or no", True: "The follow-up: volumes, or new metastases"}
_RULES = {
    "log-rate": "Shrinkage that allows for the length of follow-up",
    "change": "Shrinkage at the last scan",
    "horizon": "Shrinkage at a fixed time",
    "rano": "RANO class",
    "velocity": "New metastases a year",
}
_RANO = {"partial": "Partial response (−50%)", "minor": "Minor response (−25%)", "stable": "Stable disease"}
_ABOUT_THE_LOG_RATE = (
    "Someone who was followed for longer must have shrunk more. The rule starts at our reading of the Gamma "
    "Knife paper's: half the volume gone at four years. Set what counts as a response for you."
)
_SOURCES_TITLE = "Your columns for the follow-up"
_MANY_LEFT_OUT = 0.25
_USUAL_MONTHS = 48
_COLUMNS_FOR_VOLUMES = ("initial_volume_cm3", "last_volume_cm3")
_COLUMNS_FOR_TIME = ("treatment_date", "last_follow_up_date", "follow_up_months")


def draw(app: App) -> Screen:
    """Give the screen."""
    editor = editor_for(app)
    inspection = editor.inspection
    cohort = inspection.cohort
    is_derived = _is_derived(editor)

    def choose_source(from_follow_up: bool) -> None:
        editor.memory["from follow-up"] = from_follow_up
        if from_follow_up and editor.settings.outcome:
            editor.memory["ready outcome"] = {
                "outcome": editor.settings.outcome,
                "positive": editor.settings.positive,
            }
            editor.change_settings(outcome=None, positive=None)
        elif not from_follow_up and "ready outcome" in editor.memory:
            editor.change_settings(**editor.memory.pop("ready outcome"))

    controls = [choice("The outcome comes from", _SOURCES, is_derived, choose_source)]
    controls += _rule(app, editor) if is_derived else _ready_column(editor)
    if is_derived and (cohort is None or cohort.rows["outcome"].isna().all()):
        editor.memory["naming the follow-up"] = True  # The lists then stay where the user is working on them.
    is_naming = is_derived and editor.memory.get("naming the follow-up", False)
    if is_naming:
        controls += [heading(_SOURCES_TITLE), *_sources(app, editor)]
    questions = [question for question in inspection.questions if not asks_for_an_outcome(question)]
    is_chosen = cohort is not None and (is_derived or bool(editor.settings.outcome))
    if _awaits_the_event(editor):
        questions, is_chosen = [], False

    def go_on() -> None:
        if not is_chosen or cohort is None or cohort.rows["outcome"].nunique() < 2:
            raise InputError("Choose an outcome that some patients have and others have not.")
        if inspection.questions:
            raise InputError("Answer the questions above first.")
        use_typed_names(editor, cohort)
        app.go_on()

    parts = [column(*controls), column(*question_cards(editor, questions, partial(_controls_for, editor)))]
    parts.append(undo_line(editor))
    if is_chosen and cohort is not None:
        parts.append(column(*_counts(cohort, editor.memory), key="counts"))
        parts.append(column(*name_fields(editor, cohort), key="names"))
        if is_derived:
            parts.append(app.panel.steady("follow-up", partial(_picture, app), "Drawing the follow-up…"))
    if is_derived and not is_naming:
        parts.append(folded(_SOURCES_TITLE, editor.memory, partial(_sources, app, editor)))
    parts.append(glossary_for("outcome"))
    lead = "Settle this before you see any result: an outcome that is chosen afterwards flatters the model."
    return Screen("What is to be predicted?", lead, parts, button("Continue", go_on, "main"))


def _is_derived(editor: SheetEditor) -> bool:
    """Tell whether the outcome comes from the follow-up. Unless the user says, it does if it can."""
    if editor.settings.outcome:
        return False
    cohort = editor.inspection.cohort
    can_be_derived = cohort is not None and cohort.rows["outcome"].notna().any()
    return bool(editor.memory.get("from follow-up", can_be_derived or editor.inspection.serial_volumes))


def _ready_column(editor: SheetEditor) -> list[Part]:
    """Give the outcome's column and its event. Once those are settled, say what each value counts as."""
    parts = [row(*setting_controls(editor, "outcome", "positive"), classes="rn-fields")]
    header = outcome_header(editor)
    if _awaits_the_event(editor):
        return [*parts, said("Choose which of the column's values is the event to predict.", "note")]
    for meaning in editor.inspection.dictionary:
        if header and meaning.header == header:
            parts.append(row(*outcome_value_controls(editor, header, meaning.values), classes="rn-fields"))
    return parts


def _awaits_the_event(editor: SheetEditor) -> bool:
    is_asked = any("positive" in settings_named(question.text) for question in editor.inspection.questions)
    return is_asked and editor.settings.positive is None


def _controls_for(editor: SheetEditor, header: str) -> list[Part]:
    """Give a question's controls for a column. Those for the outcome's values stand above already."""
    if header == outcome_header(editor):
        return [said("Say above what each value counts as.")]
    return column_controls(editor, header)


def _rule(app: App, editor: SheetEditor) -> list[Part]:
    settings = app.workspace.study.protocol.endpoint

    def choose(**changes: Any) -> None:
        app.workspace.memory["from follow-up"] = True  # That holds even if this rule gives nobody an outcome.
        editor.history.clear()  # Undo would pass over this change.
        app.workspace.set({f"endpoint.{name}": value for name, value in changes.items()})

    parts = [row(*_rule_controls(settings, choose), classes="rn-fields")]
    if settings.kind == "log-rate":
        parts.append(said(_ABOUT_THE_LOG_RATE, "quiet"))
    return parts


def _sources(app: App, editor: SheetEditor) -> list[Part]:
    """Give the lists that say which columns hold the follow-up."""
    needed: tuple[str, ...] = _COLUMNS_FOR_VOLUMES
    if app.workspace.study.protocol.endpoint.kind == "velocity":
        needed = ("new_lesions",)
    headers = header_lines(editor, [*needed, *_COLUMNS_FOR_TIME])
    advice = "Say which columns hold these. Give either the two dates or the months of follow-up."
    return [said(advice, "quiet"), row(*headers, classes="rn-fields"), *serial_volume_lines(editor)]


def _rule_controls(settings: EndpointSettings, choose: Callable[..., None]) -> list[Part]:
    months = settings.at_months or _USUAL_MONTHS
    percent = round(-100 * limit(months, settings))
    is_timed = settings.kind in ("log-rate", "horizon")

    def choose_kind(kind: str) -> None:
        stated = percent if kind in ("change", "horizon") else None
        choose(kind=kind, percent_smaller=stated, at_months=months if kind == "horizon" else None)

    def choose_percent(new: int) -> None:
        choose(percent_smaller=new, at_months=months if is_timed else None)

    def choose_months(new: int) -> None:
        choose(percent_smaller=percent, at_months=new)

    controls = [choice("Response is", _RULES, settings.kind, choose_kind)]
    if is_timed or settings.kind == "change":
        controls.append(slider("A responder's tumour shrinks by (%)", percent, 0, 95, choose_percent))
    if is_timed:
        controls.append(slider("At this many months", months, 6, 120, choose_months))
    if settings.kind == "rano":
        label = "A responder has at least"
        controls.append(choice(label, _RANO, settings.rano_response, lambda new: choose(rano_response=new)))
    if settings.kind == "velocity":
        label = "High risk from this many a year"
        controls.append(slider(label, settings.lesions_a_year, 1, 20, lambda new: choose(lesions_a_year=new)))
    if settings.kind != "horizon":
        label = "Shortest follow-up (months)"
        controls.append(slider(label, settings.min_months, 2, 60, lambda new: choose(min_months=new)))
    return controls


def _counts(cohort: Cohort, memory: dict[str, Any]) -> list[Part]:
    """Give the number with each outcome, and who has none and why."""
    rows = cohort.rows
    without, event = cohort.outcome_kind.labels
    counts = {event: int((rows["outcome"] == 1).sum()), without: int((rows["outcome"] == 0).sum())}
    title = "Your patients"
    if len(set(cohort.patients)) < len(rows):
        title = f"Your {len(rows):,} rows, from {counted(len(set(cohort.patients)), 'patient')}"
    parts = [heading(title), piece("outcome_counts", counts)]
    if not all(counts.values()):
        parts.append(said("A model needs patients with each outcome.", "doubt"))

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


def _who_is_left_out(cohort: Cohort) -> list[Part]:
    reasons = cohort.rows["reason"]
    reasons = reasons[reasons != ""]
    names = cohort.names.as_in_the_sheet(reasons.index)
    return [piece("table", pd.DataFrame({"ID": names, "Why": list(map(plain, reasons))}))]


def _picture(app: App) -> list[Part]:
    drawn = app.workspace.ask_of_sheets("follow-up", draw_follow_up)
    return [picture(drawn)] if drawn else []
