"""This module gives every row's outcome: read from a ready column, or derived by the endpoint."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from radnest.cohort.columns.template import suggestions
from radnest.cohort.columns.values import read_template_column
from radnest.cohort.endpoints import rules
from radnest.cohort.endpoints.follow_up import months_followed, months_to, read_courses
from radnest.cohort.endpoints.ready import read_ready_outcomes
from radnest.cohort.endpoints.rules import Result
from radnest.cohort.log import ReadingLog
from radnest.cohort.sheets import Sheet
from radnest.errors import InputError, listing
from radnest.protocol.cohort import EndpointSettings

_MOST_HEADERS_SEARCHED = 200
_CELLS_THAT_CAN_TURN_AN_OUTCOME = (
    "salvage_date",
    "salvage_for_growth",
    "new_lesions_date",
    "leptomeningeal_disease",
)
"""An outcome can be derived without these, so one that cannot be read must not pass for an empty one."""


@dataclass(frozen=True)
class Outcomes:
    """These are the outcomes of a sheet's rows."""

    results: pd.DataFrame
    """The fields of `rules.Result`, in the sheet's order."""
    labels: tuple[str, str]
    counts_as: dict[str, str] = field(default_factory=dict)
    """What each value of a ready column counts as."""
    labels_in_the_sheet: tuple[str, ...] = ()
    """The labels that a ready column has, before the user's own names replace them."""


def read_outcomes(sheet: Sheet, serial: Sheet | None, settings: EndpointSettings) -> Outcomes:
    """Give the outcomes. If they cannot be read, all are unknown, and the sheet's log has the question."""
    header = sheet.role("outcome")
    with sheet.log.going_on(header or ""):
        if header:
            ready = read_ready_outcomes(sheet, header)
            results = _follow_up_if_readable(sheet, serial, settings)
            results["outcome"] = ready.outcome
            results["reason"] = np.where(np.isnan(ready.outcome), "no outcome", "")
            return Outcomes(results, _with_own_names(ready.labels, sheet), ready.counts_as, ready.labels)
        _refuse_missing_sources(sheet, serial, settings)
        return Outcomes(_derive(sheet, serial, settings), rules.labels(settings))
    return Outcomes(_as_frame([Result(reason="no outcome")] * len(sheet)), ("no", "yes"))


def _with_own_names(labels: tuple[str, str], sheet: Sheet) -> tuple[str, str]:
    names = sheet.settings.outcome_names
    without, event = (names.get(label) or label for label in labels)
    if without.casefold() == event.casefold():
        raise InputError(f"Both outcomes are called '{event}'. Give them two names (table.outcome_names).")
    return without, event


def _follow_up_if_readable(sheet: Sheet, serial: Sheet | None, settings: EndpointSettings) -> pd.DataFrame:
    """Give the months and volumes beside a ready outcome. It needs none, so they raise no question."""
    log = ReadingLog()
    with log.going_on():
        results = _derive(replace(sheet, log=log), serial and replace(serial, log=log), settings)
    if log.questions:
        problem = log.questions[0].text
        sheet.log.notes.append(f"The follow-up was not read, which the outcome does not need. {problem}")
        return _as_frame([Result()] * len(sheet))
    sheet.log.take_odd_cells_from(log)
    return results


def _derive(sheet: Sheet, serial: Sheet | None, settings: EndpointSettings) -> pd.DataFrame:
    followed = months_followed(sheet)
    results = []
    if settings.kind == "velocity":
        counts = read_template_column(sheet, "new_lesions")
        counted_at = months_to(sheet, "new_lesions_date")
        leptomeningeal = read_template_column(sheet, "leptomeningeal_disease")
        for row in range(len(sheet)):
            results.append(
                rules.velocity(counts[row], counted_at[row], followed[row], leptomeningeal[row], settings)
            )
    else:
        for course in read_courses(sheet, serial, settings.baseline_days):
            result = rules.volume_response(course, settings)
            if result.outcome == 1 and course.salvage >= 0 and np.isnan(course.for_growth):
                reason = "salvage treatment is dated, but salvage_for_growth is empty"
                result = replace(result, outcome=np.nan, reason=reason)
            results.append(result)

    for cell in sheet.log.odd_cells():
        name = sheet.name_of(cell.column.header)
        if cell.fate == "unusable" and name in _CELLS_THAT_CAN_TURN_AN_OUTCOME:
            results[cell.row] = replace(results[cell.row], outcome=np.nan, reason=f"{name} cannot be read")
    frame = _as_frame(results)
    if settings.kind != "velocity":
        frame["follow_up_months"] = frame["follow_up_months"].fillna(pd.Series(followed))
    return frame


def _as_frame(results: list[Result]) -> pd.DataFrame:
    return pd.DataFrame([vars(result) for result in results])


def _refuse_missing_sources(sheet: Sheet, serial: Sheet | None, settings: EndpointSettings) -> None:
    needed = []
    if settings.kind == "velocity":
        needed.append("new_lesions")
    elif not serial:
        needed += ["initial_volume_cm3", "last_volume_cm3"]
    if serial:
        needed.append("treatment_date")
    elif not sheet.has("follow_up_months"):
        needed += ["treatment_date", "last_follow_up_date"]
    absent = [name for name in needed if not sheet.has(name)]
    if not absent:
        return

    guesses = []
    for name in absent:
        for header in sheet.table.headers[:_MOST_HEADERS_SEARCHED]:
            if header not in sheet.headers.values() and name in suggestions(header):
                guesses.append(f"'{header}' for {name}")
    hint = ""
    if guesses:
        hint = f" (perhaps {listing(guesses, 4)})"
    raise InputError(
        f"No outcome can be derived from {sheet.table.label}: it has no values under {listing(absent)}. "
        "Name a ready yes/no column in table.outcome (--outcome), or name your own headers for these "
        f"in table.columns{hint}."
    )
