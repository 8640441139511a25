"""This module gives the controls for an outcome that is worked out from the follow-up, and for a horizon."""

from collections.abc import Callable
from functools import partial
from typing import Any

from radnest.app.application import App
from radnest.app.sheets.editor import SheetEditor, UndoableChange
from radnest.app.sheets.headers import header_lines, serial_volume_lines
from radnest.app.sheets.outcome_source import SOURCE
from radnest.app.sheets.settings import setting_controls
from radnest.app.widgets.parts import Part, choice, row, said, slider
from radnest.cohort.endpoints.rules import limit
from radnest.protocol.cohort import EndpointSettings

_RULES = {
    "log-rate": "Shrinkage that allows for the length of follow-up",
    "change": "Shrinkage at the last scan",
    "horizon": "Shrinkage at a fixed time",
    "rano": "RANO class",
    "velocity": "New metastases a year",
    "progression": "The time until progression",
    "volume-change": "The change in volume, as a number",
    "volume-rate": "That change per log month, as a number",
}
_RANO = {"partial": "Partial response (−50%)", "minor": "Minor response (−25%)", "stable": "Stable disease"}
_ABOUT_THE_LOG_RATE = (
    "Someone who was followed for longer must have shrunk more. The rule starts at our reading of the Gamma "
    "Knife paper's: half the volume gone at four years. Set what counts as a response for you."
)
_ABOUT_PROGRESSION = (
    "Tumours swell for a while after radiosurgery, so growth counts only if the next scan or a salvage "
    "treatment confirms it. This needs serial volumes, with a row for each scan."
)
_QUESTIONS = {
    False: "The risk over time, from all patients",
    True: "Yes or no, without those followed for less",
}
_HORIZONS = (3, 6, 12, 18, 24, 36, 48, 60, 84, 120)
_USUAL_HORIZON = 24
_USUAL_MONTHS = 48
_COLUMNS_FOR_VOLUMES = ("initial_volume_cm3", "last_volume_cm3")
_COLUMNS_FOR_TIME = ("treatment_date", "last_follow_up_date", "follow_up_months")


def rule_controls(app: App, editor: SheetEditor) -> list[Part]:
    """Give the list of rules, and the controls of the chosen one."""
    settings = app.workspace.study.protocol.endpoint

    def choose(**changes: Any) -> None:
        editor.memory[SOURCE] = "follow-up"  # That holds even if this rule gives nobody an outcome.
        change_rule(app, editor, **changes)

    parts = [row(*_controls_of(settings, choose), classes="rn-fields")]
    if settings.kind == "log-rate":
        parts.append(said(_ABOUT_THE_LOG_RATE, "quiet"))
    if settings.kind == "progression":
        parts.append(said(_ABOUT_PROGRESSION, "quiet"))
        parts.append(
            row(*setting_controls(editor, "competing"), *horizon_controls(app, editor), classes="rn-fields")
        )
    return parts


def change_rule(app: App, editor: SheetEditor, **changes: Any) -> None:
    """Change settings of the endpoint, in a way that can be undone."""
    workspace = app.workspace
    earlier = {f"endpoint.{name}": value for name, value in workspace.study.protocol.endpoint}
    workspace.set({f"endpoint.{name}": value for name, value in changes.items()})
    editor.history.add(
        UndoableChange(editor.settings, editor.settings, take_back=partial(workspace.set, earlier))
    )


def horizon_controls(app: App, editor: SheetEditor) -> list[Part]:
    """Give the lists that say what is asked of a time to an event, and by when."""
    settings = app.workspace.study.protocol.endpoint
    is_yes_or_no = settings.event_by_months is not None
    months = settings.event_by_months or settings.horizon_months

    def choose(as_yes_or_no: bool, by: float | None) -> None:
        if as_yes_or_no:
            change_rule(app, editor, horizon_months=None, event_by_months=by or _USUAL_HORIZON)
        else:
            change_rule(app, editor, horizon_months=by, event_by_months=None)

    times: dict[float | None, str] = {} if is_yes_or_no else {None: "(a time that suits the follow-up)"}
    for option in sorted({*_HORIZONS, months or _USUAL_HORIZON}):
        times[option] = f"{option:g} months"
    return [
        choice("Predict", _QUESTIONS, is_yes_or_no, lambda new: choose(new, months)),
        choice("By this time after treatment", times, months, partial(choose, is_yes_or_no)),
    ]


def follow_up_columns(app: App, editor: SheetEditor) -> list[Part]:
    """Give the lists that say which columns hold the follow-up."""
    needed: tuple[str, ...] = _COLUMNS_FOR_VOLUMES
    if app.workspace.study.protocol.endpoint.kind == "velocity":
        needed = ("new_lesions",)
    headers = header_lines(editor, [*needed, *_COLUMNS_FOR_TIME])
    advice = "Say which columns hold these. Give either the two dates or the months of follow-up."
    return [said(advice, "quiet"), row(*headers, classes="rn-fields"), *serial_volume_lines(editor)]


def _controls_of(settings: EndpointSettings, choose: Callable[..., None]) -> list[Part]:
    months = settings.at_months or _USUAL_MONTHS
    percent = round(-100 * limit(months, settings))
    is_timed = settings.kind in ("log-rate", "horizon")

    def choose_kind(kind: str) -> None:
        stated = percent if kind in ("change", "horizon") else None
        choose(
            kind=kind,
            percent_smaller=stated,
            at_months=months if kind == "horizon" else None,
            horizon_months=None,
            event_by_months=None,
        )

    def choose_percent(new: int) -> None:
        choose(percent_smaller=new, at_months=months if is_timed else None)

    def choose_months(new: int) -> None:
        choose(percent_smaller=percent, at_months=new)

    controls = [choice("The outcome is", _RULES, settings.kind, choose_kind)]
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
    if settings.kind == "progression":
        label = "Progression is growth by at least (%)"
        controls.append(
            slider(label, settings.growth_percent, 5, 100, lambda new: choose(growth_percent=new))
        )
    if settings.kind == "volume-change":
        scans: dict[float | None, str] = {None: "The last scan"}
        scans |= {float(month): f"The scan nearest to month {month}" for month in _HORIZONS}
        controls.append(choice("Measured on", scans, settings.at_months, lambda new: choose(at_months=new)))
    is_at_a_fixed_time = settings.kind == "horizon" or (
        settings.kind == "volume-change" and settings.at_months
    )
    if settings.kind != "progression" and not is_at_a_fixed_time:
        label = "Shortest follow-up (months)"
        controls.append(slider(label, settings.min_months, 2, 60, lambda new: choose(min_months=new)))
    return controls
