"""Choosing what counts as a response, with the cohort's own picture."""

from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from radnest.app.controls import choice, part, said, slider
from radnest.app.session import Session
from radnest.app.stages import Stage, Waiting
from radnest.cohort.counting import A_COPY
from radnest.cohort.endpoints.rules import limit
from radnest.protocol.cohort import EndpointSettings
from radnest.report.figures.style import as_png, mark_if_synthetic
from radnest.report.figures.yes_no.endpoint import endpoint_figure
from radnest.study.records.patients import is_synthetic

_KINDS = {
    "log-rate": "Shrinkage that allows for the length of follow-up",
    "change": "Shrinkage at the last scan",
    "horizon": "Shrinkage at a fixed time",
    "rano": "RANO class",
    "velocity": "New metastases a year",
}
_RANO = {"partial": "Partial response (−50%)", "minor": "Minor response (−25%)", "stable": "Stable disease"}
_USUAL_MONTHS = 48


def endpoint_panel(session: Session, stage: Stage) -> list[widgets.Widget]:
    session.needs_sheet()
    study = session.study
    if study.protocol.table.outcome:
        return []
    settings = study.protocol.endpoint

    def choose(**changes: Any) -> None:
        counts = stage.stages["columns"]  # That stage counts the responders, so it is drawn again too.
        session.choose(counts, {f"endpoint.{name}": value for name, value in changes.items()})

    parts = _controls(settings, choose)
    inspection = session.inspection()
    cohort = inspection.cohort
    if cohort is None or inspection.questions:
        if settings.kind == "log-rate":
            raise Waiting("Waiting for the questions above to be answered.")
        return [*parts, said("The sheet lacks the columns for this outcome: see the message above.", "note")]
    table = cohort.follow_up[cohort.rows["reason"] != A_COPY]
    if table["volume_change"].notna().any():
        figure = mark_if_synthetic(endpoint_figure(table, settings), is_synthetic(table.index))
        parts.append(
            part(
                "picture",
                as_png(figure, dpi=150),
                "Each tumour's change in volume against its follow-up",
                640,
            )
        )
    reasons = table.loc[table["outcome"].isna(), "reason"].value_counts()
    return [
        *parts,
        said([f"{count} without an outcome: {reason}." for reason, count in reasons.items()], "quiet"),
    ]


def _controls(settings: EndpointSettings, choose: Callable[..., None]) -> list[widgets.Widget]:
    months = settings.at_months or _USUAL_MONTHS
    percent = round(-100 * limit(months, settings))

    def choose_kind(kind: str) -> None:
        stated = kind in ("change", "horizon")
        choose(
            kind=kind,
            percent_smaller=percent if stated else None,
            at_months=months if kind == "horizon" else None,
        )

    parts = [choice("Response is", _KINDS, settings.kind, choose_kind)]
    timed = settings.kind in ("log-rate", "horizon")
    if timed or settings.kind == "change":
        at = months if timed else None
        parts.append(
            slider(
                "A responder is this % smaller",
                percent,
                0,
                95,
                lambda n: choose(percent_smaller=n, at_months=at),
            )
        )
    if timed:
        parts.append(
            slider(
                "at this many months", months, 6, 120, lambda n: choose(percent_smaller=percent, at_months=n)
            )
        )
    if settings.kind == "rano":
        parts.append(
            choice(
                "A responder has at least", _RANO, settings.rano_response, lambda c: choose(rano_response=c)
            )
        )
    if settings.kind == "velocity":
        parts.append(
            slider(
                "High risk from this many", settings.lesions_a_year, 1, 20, lambda n: choose(lesions_a_year=n)
            )
        )
    if settings.kind != "horizon":
        parts.append(
            slider("Shortest follow-up (months)", settings.min_months, 2, 60, lambda n: choose(min_months=n))
        )
    return parts
