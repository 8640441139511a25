"""Saying what the sheet's columns are."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets as widgets

from radnest.cohort.inspection import ColumnSummary, describe_columns, sheet_names, top_rows
from radnest.cohort.loading import Cohort
from radnest.columns import image_group
from radnest.errors import InputError, counted
from radnest.notebook.controls import button, choice, heading, part, row, said, tick
from radnest.notebook.panels.headers import WORDS, header_matching
from radnest.notebook.session import Session
from radnest.notebook.stages import Stage, Waiting
from radnest.protocol.cohort import TableSettings

Choose = Callable[[dict[str, Any]], None]
_MOST_TICKS = 60
_LABELS = {
    "id": "Patient ID",
    "outcome": "Outcome",
    "positive": "The event to predict is",
    "date": "Treatment date",
    "group": "Patient, if one has several rows",
    "site": "Hospital, if there are several",
    "sheet": "Sheet with the patients",
    "volumes_sheet": "Sheet with serial volumes",
    "header_row": "Headers start in",
    "columns": "Your headers",
    "predictors": "Predictors",
}
"""What the panel calls the settings under `table`."""


def columns_panel(session: Session, stage: Stage) -> list[widgets.Widget]:
    session.needs_sheet()
    study = session.study
    path, settings = study.table_path, study.protocol.table

    def choose(changes: dict[str, Any]) -> None:
        session.choose(stage, {f"table.{name}": value for name, value in changes.items()})

    parts = [part("preview", top_rows(path, settings.sheet, rows=(settings.header_row or 1) + 4))]
    parts += _layout(sheet_names(path), settings, choose)
    try:
        columns = describe_columns(study.table_paths, settings)
    except InputError as error:
        return [*parts, _refusal(stage, error), *_starting_over(settings, choose)]
    try:
        problem, verdict = "", _verdict(study.cohort())
    except InputError as error:
        problem, verdict = str(error), [_refusal(stage, error)]
    return [
        *parts,
        *_roles(columns, settings, choose),
        *header_matching(session, stage, columns, choose, problem),
        *_predictors(columns, settings, choose),
        *_remedies(problem, columns, settings, choose),
        *verdict,
    ]


def _verdict(cohort: Cohort) -> list[widgets.Widget]:
    outcome, (without, event) = cohort.rows["outcome"], cohort.outcome_kind.labels
    found = (
        f"The sheet can be read: {(outcome == 1).sum()} “{event}”, {(outcome == 0).sum()} “{without}” and "
        f"{outcome.isna().sum()} without an outcome; {counted(cohort.predictors.shape[1], 'predictor')}."
    )
    if outcome.nunique() < 2:
        return [said([found, "A model needs patients with each outcome.", *cohort.notes], "doubt")]
    return [said(found, "good"), said(cohort.notes, "doubt")]


def _refusal(stage: Stage, error: InputError) -> widgets.Widget:
    """The message with the panel's labels in place of the protocol's names."""
    labels = {f"table.{name}": label for name, label in _LABELS.items()}
    labels |= {name: label for name, label in WORDS.items() if "_" in name}

    def label(name: re.Match[str]) -> str:
        return f"“{labels[name[0]]}”" if name[0] in labels else name[0]

    return stage.refuse(error, re.sub(r"(?<!')\b\w+(\.\w+)*", label, str(error)))


def needs_readable_sheet(session: Session) -> None:
    session.needs_sheet()
    try:
        session.study.cohort()
    except InputError:
        raise Waiting("Waiting for the sheet's columns to be settled above.") from None


def _setter(choose: Choose, name: str, **also: Any) -> Callable[[Any], None]:
    return lambda value: choose({name: value, **also})


def _layout(sheets: list[str], settings: TableSettings, choose: Choose) -> list[widgets.Widget]:
    parts = []
    if len(sheets) > 1:
        options = {None: "(find it)"} | {name: name for name in sheets}
        parts.append(choice(_LABELS["sheet"], options, settings.sheet, _setter(choose, "sheet")))
        options[None] = "(none, or the one called Volumes)"
        parts.append(
            choice(
                _LABELS["volumes_sheet"], options, settings.volumes_sheet, _setter(choose, "volumes_sheet")
            )
        )
    starts = {None: "(find it)"} | {number: f"row {number}" for number in range(1, 21)}
    depths = {number: counted(number, "row") for number in range(1, 6)}
    start = choice(_LABELS["header_row"], starts, settings.header_row, _setter(choose, "header_row"))
    return [
        *parts,
        row(
            start, said("and take"), choice("", depths, settings.header_rows, _setter(choose, "header_rows"))
        ),
    ]


def _starting_over(settings: TableSettings, choose: Choose) -> list[widgets.Widget]:
    """A new sheet may lack the columns that were chosen in the last one."""
    if settings == TableSettings():
        return []
    return [button("Forget my choices of columns", lambda: choose(TableSettings().model_dump()))]


def _roles(columns: Sequence[ColumnSummary], settings: TableSettings, choose: Choose) -> list[widgets.Widget]:
    plain = [
        column for column in columns if not image_group(column.header) and column.meaning.kind != "empty"
    ]

    def role(name: str, otherwise: str, among: Sequence[ColumnSummary], **also: Any) -> widgets.Widget:
        options = {None: otherwise} | {column.header: column.header for column in among}
        return choice(_LABELS[name], options, getattr(settings, name), _setter(choose, name, **also))

    def found(name: str, otherwise: str) -> str:
        return next((f"(found: {column.header})" for column in plain if column.read_as == name), otherwise)

    two_valued = [
        column for column in plain if column.meaning.kind in ("yes/no", "category") or column.distinct <= 5
    ]
    parts = [
        heading("Patients and outcome"),
        role("id", found("id", "(choose)"), plain),
        role("outcome", "(work it out from the follow-up)", two_valued, positive=None),
    ]
    if outcome := next((column for column in columns if column.header == settings.outcome), None):
        options = {None: "(yes, or 1)"} | {value: value for value in outcome.values}
        parts.append(choice(_LABELS["positive"], options, settings.positive, _setter(choose, "positive")))
    return [
        *parts,
        role("date", found("treatment_date", "(none: a random test set)"), plain),
        role("group", "(none)", plain),
        role("site", "(none)", plain),
    ]


def _predictors(
    columns: Sequence[ColumnSummary], settings: TableSettings, choose: Choose
) -> list[widgets.Widget]:
    offered = [
        column for column in columns if column.meaning.entry != "never" and not image_group(column.header)
    ]
    everything = settings.predictors == "all"
    named = [] if everything else list(settings.predictors)

    def is_used(column: ColumnSummary) -> bool:
        enters = (
            column.meaning.entry == "automatic"
            or column.header in named
            or (everything and column.meaning.entry == "optional")
        )
        return enters and column.header not in settings.leave_out

    def ticked(column: ColumnSummary) -> Callable[[bool], None]:
        def change(on: bool) -> None:
            left_out = [name for name in settings.leave_out if name != column.header]
            if column.meaning.entry == "automatic" or (everything and column.meaning.entry == "optional"):
                choose({"leave_out": left_out + [column.header] * (not on)})
                return
            others = [
                c.header for c in offered if c.meaning.entry != "automatic" and is_used(c) and c is not column
            ]
            choose({"predictors": others + [column.header] * on, "leave_out": left_out})

        return change

    parts = [heading(_LABELS["predictors"]), said("Tick only what was known before treatment.", "quiet")]
    if features := sum(bool(image_group(column.header)) for column in columns):
        parts.append(said(f"The sheet's {counted(features, 'image feature')} enter by themselves."))
    if len(offered) > _MOST_TICKS:
        label = f"Use all {len(offered):,} other columns"
        return [*parts, tick(label, everything, lambda on: choose({"predictors": "all" if on else []}))]
    ticks = [
        tick(
            column.header
            + (f" ({column.meaning.reason.partition(';')[0]})" if column.meaning.entry == "doubtful" else ""),
            is_used(column),
            ticked(column),
        )
        for column in offered
    ]
    return [*parts, row(*ticks)] if ticks or features else []


def _remedies(
    problem: str, columns: Sequence[ColumnSummary], settings: TableSettings, choose: Choose
) -> list[widgets.Widget]:
    """Controls for questions that are asked only when a message names their setting, or it is already set."""
    parts = []
    for name, label, options in [
        ("date_order", "03/04/2020 means", {"day-first": "3 April", "month-first": "March 4"}),
        ("decimal", "1,234 means", {"point": "1234", "comma": "1.234"}),
    ]:
        if f"table.{name}" in problem or getattr(settings, name):
            parts.append(
                choice(label, {None: "(choose)", **options}, getattr(settings, name), _setter(choose, name))
            )
    vouched = settings.known_before_treatment

    def vouch(name: str) -> Callable[[bool], None]:
        others = [other for other in vouched if other != name]
        return lambda on: choose({"known_before_treatment": others + [name] * on})

    for column in columns:
        name = column.read_as or column.header
        if name in vouched or ("known_before_treatment" in problem and f"'{name}'" in problem):
            parts.append(tick(f"{column.header} was known before treatment", name in vouched, vouch(name)))
    return parts
