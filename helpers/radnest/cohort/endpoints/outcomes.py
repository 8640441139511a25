"""This module gives every row's outcome: read from a ready column, or derived by the endpoint."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from radnest.cohort.columns.template import suggestions
from radnest.cohort.columns.values import read_template_column
from radnest.cohort.endpoints import rules
from radnest.cohort.endpoints.follow_up import months_followed, months_to, read_courses, volume_table
from radnest.cohort.endpoints.measured import (
    describe_far_values,
    is_a_measurement,
    read_measurements,
    refuse_a_censored_time,
)
from radnest.cohort.endpoints.progression import Progression, time_to_progression
from radnest.cohort.endpoints.ready import read_ready_outcomes, reasons_for_no_outcome
from radnest.cohort.endpoints.rules import Result
from radnest.cohort.endpoints.time_checks import ask_about_censored_deaths, describe_doubtful_times
from radnest.cohort.endpoints.time_columns import holds_dates
from radnest.cohort.endpoints.times import (
    CONTACT_BEFORE_TREATMENT,
    DENIED_EVENT,
    EVENT_BEFORE_TREATMENT,
    NEGATIVE_TIME,
    UNDATED_EVENT,
    EventTimes,
    name_of_competing_event,
    read_competing_dates,
    read_event_times,
)
from radnest.cohort.endpoints.uneven_follow_up import describe_lost_non_events, describe_uneven_follow_up
from radnest.cohort.log import ReadingLog
from radnest.cohort.sheets import Sheet
from radnest.errors import InputError, counted, listing
from radnest.outcomes.kind import OutcomeKind
from radnest.outcomes.measurement.kind import MeasuredOutcome
from radnest.outcomes.time_to_event.kind import TimeToEvent
from radnest.outcomes.yes_no.kind import YesNo
from radnest.protocol.cohort import ColumnKind, EndpointSettings
from radnest.stats.censoring import CENSORED, EVENT

_MOST_HEADERS_SEARCHED = 200
_MEASURED_IN_VOLUMES = {
    "volume-change": MeasuredOutcome(("Change in volume",), "%", lowest=-100),
    "volume-rate": MeasuredOutcome(("Change in volume per log month",), "%"),
}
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
    """The fields of `rules.Result` and the kind's own columns, in the sheet's order."""
    kind: OutcomeKind
    counts_as: dict[str, str] = field(default_factory=dict)
    """What each value of a ready column counts as."""
    labels_in_the_sheet: tuple[str, ...] = ()
    """The labels that a ready column has, before the user's own names replace them."""
    column_kind: ColumnKind = "yes/no"
    """What a ready column holds."""
    cautions: list[str] = field(default_factory=list)
    """What the verdict must say of how the outcome is defined."""


def read_outcomes(
    sheet: Sheet, serial: Sheet | None, settings: EndpointSettings, expected: OutcomeKind | None = None
) -> Outcomes:
    """Give the outcomes. If they cannot be read, all are unknown, and the sheet's log has the question.

    `expected` is the kind that a model predicts, if these outcomes are to test one.
    """
    header = sheet.role("outcome")
    with sheet.log.going_on(header or ""):
        if header:
            outcomes = _from_a_column(sheet, header, serial, settings, expected)
        else:
            outcomes = _from_the_follow_up(sheet, serial, settings)
        _refuse_another_kind(outcomes.kind, expected)
        return outcomes
    return Outcomes(_as_frame([Result(reason="no outcome")] * len(sheet)), YesNo(("no", "yes")))


def _refuse_another_kind(found: OutcomeKind, expected: OutcomeKind | None) -> None:
    if expected and found.name != expected.name:
        raise InputError(
            f"The model predicts {expected.in_words}, but this sheet is read as giving {found.in_words}. "
            "Name the same kind of columns as in the model's study, in table.outcome (--outcome) and "
            "table.time."
        )
    if not (isinstance(found, TimeToEvent) and isinstance(expected, TimeToEvent)):
        return
    if expected.competing and not found.competing:
        raise InputError(
            f"The model's risks allow for '{expected.competing}', which prevents the event. Without it, this "
            "cohort's risks would come out too high. Name it in table.competing (--competing). If nobody "
            "had it, add a column that says no for everyone."
        )
    if found.competing and not expected.competing:
        raise InputError(
            "The model was made without a competing event, so its risks cannot be held against risks that "
            "allow for one. To allow for it, name it in the model's own study and train that again. To test "
            "this model, name none in table.competing (--competing)."
        )


def _from_a_column(
    sheet: Sheet, header: str, serial: Sheet | None, settings: EndpointSettings, expected: OutcomeKind | None
) -> Outcomes:
    asks_for_times = (
        sheet.settings.time or sheet.settings.competing or settings.horizon_months or settings.event_by_months
    )
    if asks_for_times or holds_dates(sheet, header):
        times = read_event_times(sheet, header)
        if expected is None:
            ask_about_censored_deaths(sheet, header, times)
        outcomes = _of_times(times, _follow_up_if_readable(sheet, serial, settings), sheet, settings)
        return replace(
            outcomes,
            column_kind="date" if holds_dates(sheet, header) else "yes/no",
            cautions=describe_doubtful_times(sheet, header, times) + outcomes.cautions,
        )

    if isinstance(expected, MeasuredOutcome) or (expected is None and is_a_measurement(sheet, header)):
        if expected is None:
            refuse_a_censored_time(sheet, header)
        values, unit = read_measurements(sheet, header, expected.unit if expected else "")
        results = _with_outcomes(_follow_up_if_readable(sheet, serial, settings), values)
        results["reason"] = np.where(np.isnan(values), reasons_for_no_outcome(sheet.table[header]), "")
        kind = MeasuredOutcome(_with_own_names((header,), sheet), unit)
        return Outcomes(
            results,
            kind,
            labels_in_the_sheet=(header,),
            column_kind="number",
            cautions=describe_far_values(values),
        )

    ready = read_ready_outcomes(sheet, header)
    results = _with_outcomes(_follow_up_if_readable(sheet, serial, settings), ready.outcome)
    cautions = describe_uneven_follow_up(sheet, header, ready.outcome, results["follow_up_months"].to_numpy())
    return Outcomes(
        results, YesNo(_with_own_names(ready.labels, sheet)), ready.counts_as, ready.labels, cautions=cautions
    )


def _from_the_follow_up(sheet: Sheet, serial: Sheet | None, settings: EndpointSettings) -> Outcomes:
    _refuse_missing_sources(sheet, serial, settings)
    results = _derive(sheet, serial, settings)
    if settings.kind == "progression":
        outcomes = _of_times(_times_to_progression(sheet, serial, settings), results, sheet, settings)
        return replace(outcomes, labels_in_the_sheet=())
    if settings.kind in _MEASURED_IN_VOLUMES:
        cautions = describe_far_values(results["outcome"].to_numpy())
        return Outcomes(results, _MEASURED_IN_VOLUMES[settings.kind], cautions=cautions)
    return Outcomes(results, YesNo(rules.labels(settings)))


def _with_outcomes(results: pd.DataFrame, outcome: np.ndarray) -> pd.DataFrame:
    return results.assign(outcome=outcome, reason=np.where(np.isnan(outcome), "no outcome", ""))


def _with_own_names(labels: tuple[str, ...], sheet: Sheet) -> tuple[str, ...]:
    named = tuple(sheet.settings.outcome_names.get(label) or label for label in labels)
    if len(set(map(str.casefold, named))) < len(named):
        raise InputError(
            f"Both outcomes are called '{named[-1]}'. Give them two names (table.outcome_names)."
        )
    return named


# Times to an event


def _times_to_progression(sheet: Sheet, serial: Sheet | None, settings: EndpointSettings) -> EventTimes:
    if serial is None:
        raise InputError(
            "Progression is found in serial volumes, since the next scan must confirm it. Give a sheet with "
            "a row for each scan (--volumes), or name its tab in table.volumes_sheet."
        )
    courses = read_courses(sheet, serial, settings.baseline_days)
    found = []
    for course, competing_at in zip(courses, read_competing_dates(sheet), strict=True):
        found.append(time_to_progression(course, settings.growth_percent, competing_at))
    for row, reason in _rows_with_a_fatal_cell(sheet).items():
        found[row] = Progression(reason=reason)
    table = pd.DataFrame(found)
    waiting = int(table["awaits_confirmation"].sum())
    if waiting:
        sheet.log.notes.append(
            f"For {counted(waiting, 'tumour')}, the last scan shows growth that nothing confirms yet. Their "
            "follow-up is censored at the scan before it."
        )
    status, months = table[["status", "months"]].to_numpy(float).T
    return EventTimes(status, months, list(table["reason"]), "Progression", name_of_competing_event(sheet))


def _of_times(times: EventTimes, results: pd.DataFrame, sheet: Sheet, settings: EndpointSettings) -> Outcomes:
    """Give the outcomes as times or, if the settings ask for that, as the event by a certain time."""
    for reason in (
        NEGATIVE_TIME,
        EVENT_BEFORE_TREATMENT,
        CONTACT_BEFORE_TREATMENT,
        UNDATED_EVENT,
        DENIED_EVENT,
    ):
        count = times.reasons.count(reason)
        if count:
            sheet.log.notes.append(
                f"For {counted(count, 'patient')}, {reason}. They are left out until that is corrected."
            )
    (event,) = _with_own_names((times.event,), sheet)
    results = results.assign(outcome=times.status, reason=times.reasons)
    if settings.event_by_months is None:
        kind = TimeToEvent(("Without the event", event), settings.horizon_months, times.competing)
        return Outcomes(results.assign(months=times.months), kind, times.counts_as, (times.event,))

    by = settings.event_by_months
    is_known = ~np.isnan(times.status)
    is_too_short = (times.status == CENSORED) & (times.months + rules.CALENDAR_SLACK_MONTHS < by)
    had_event = (times.status == EVENT) & (times.months <= by)
    results["outcome"] = np.where(is_known & ~is_too_short, had_event, np.nan)
    results.loc[is_too_short, "reason"] = f"followed for under {by:g} months without the event"
    cautions = describe_lost_non_events(int(is_too_short.sum()), int(is_known.sum()), by)
    labels = (f"No {event} by {by:g} months", f"{event} by {by:g} months")
    return Outcomes(results, YesNo(labels), times.counts_as, (times.event,), cautions=cautions)


# Volumes and new lesions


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
    elif settings.kind in _MEASURED_IN_VOLUMES:
        results = [
            rules.change_in_volume(course, settings)
            for course in read_courses(sheet, serial, settings.baseline_days)
        ]
    else:
        for course in read_courses(sheet, serial, settings.baseline_days):
            result = rules.volume_response(course, settings)
            if result.outcome == 1 and course.salvage >= 0 and np.isnan(course.for_growth):
                reason = "salvage treatment is dated, but salvage_for_growth is empty"
                result = replace(result, outcome=np.nan, reason=reason)
            results.append(result)

    for row, reason in _rows_with_a_fatal_cell(sheet).items():
        results[row] = replace(results[row], outcome=np.nan, reason=reason)
    frame = _as_frame(results)
    if settings.kind != "velocity":
        frame["follow_up_months"] = frame["follow_up_months"].fillna(pd.Series(followed))
    return frame


def _rows_with_a_fatal_cell(sheet: Sheet) -> dict[int, str]:
    """Give the reason for each row in which a cell that could turn the outcome cannot be read."""
    reasons = {}
    for cell in sheet.log.odd_cells():
        name = sheet.name_of(cell.column.header)
        if cell.fate == "unusable" and name in _CELLS_THAT_CAN_TURN_AN_OUTCOME:
            reasons[cell.row] = f"{name} cannot be read"
    return reasons


def volumes_over_time(sheet: Sheet, serial: Sheet | None, settings: EndpointSettings) -> pd.DataFrame:
    """Give `follow_up.volume_table` for pictures. It is empty if the volumes cannot be read."""
    log = ReadingLog()
    with log.going_on():
        courses = read_courses(
            replace(sheet, log=log), serial and replace(serial, log=log), settings.baseline_days
        )
    return volume_table([] if log.questions else courses)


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
        "Name a ready column in table.outcome (--outcome), or name your own headers for these "
        f"in table.columns{hint}."
    )
