"""This module reads a time to an event from the sheet's own columns.

The event is a column of yes and no, or of dates that are empty for those without it. The time is a column
of durations or of dates, which end at the event or else at the last contact.
"""

import re
from dataclasses import dataclass, field

import numpy as np

from radnest.cohort.columns.value_cues import deaths_by_value
from radnest.cohort.columns.values import read_answers
from radnest.cohort.endpoints.dated_events import Happening, read_dated, with_its_own_dates
from radnest.cohort.endpoints.ready import read_ready_outcomes, reasons_for_no_outcome
from radnest.cohort.endpoints.time_columns import (
    holds_dates,
    months_to_dates,
    read_follow_up,
    with_values,
    without_denials,
)
from radnest.cohort.reading import cells
from radnest.cohort.sheets import Sheet
from radnest.errors import InputError, listing
from radnest.stats.censoring import CENSORED, COMPETING, EVENT

NO_TIME = "no time of follow-up"
UNREADABLE_TIME = "the time or the date, as typed, cannot be right"
UNDATED_EVENT = "the event happened, but has no date"
DENIED_EVENT = "the event has a date, but is said not to have happened"
NEGATIVE_TIME = "the time is negative"
EVENT_BEFORE_TREATMENT = "the event is dated before the treatment"
CONTACT_BEFORE_TREATMENT = "the last contact is dated before the treatment"
_WORDS_FOR_A_DATE = re.compile(r"^date([ _]of)?[ _]+|[ _]+\(?date\)?$", re.IGNORECASE)
_ONE_MAY_MEAN_NO_EVENT = re.compile(r"censor|alive|living|free(?!.?surv)|zensi", re.IGNORECASE)


@dataclass(frozen=True)
class EventTimes:
    """This is how long each row was followed, and how that ended."""

    status: np.ndarray
    """0 for censored, 1 for the event, 2 for a competing event, and NaN for a row that is left out."""
    months: np.ndarray
    reasons: list[str]
    event: str
    competing: str = ""
    """With `event`, words for the two kinds of event."""
    counts_as: dict[str, str] = field(default_factory=dict)
    is_dated: bool = False
    """Whether the events' times come from dates of their own."""


def read_event_times(sheet: Sheet, header: str) -> EventTimes:
    """Read the event in the column `header`, with the time and any competing event that the settings name."""
    competing_name = name_of_competing_event(sheet, header)
    competing, sheet = _read_competing(sheet, header)
    counts_as = {}
    name = _without_date_of(header)
    if holds_dates(sheet, header):
        event = read_dated(sheet, header)
    else:
        _refuse_an_unclear_direction(sheet, header)
        competing_values = set()
        if not sheet.competing_header:
            competing_values = set(sheet.table[header].typed[competing.happened == 1])
        ready = read_ready_outcomes(sheet, header, competing_values)
        name = ready.labels[1].removesuffix(": yes")
        event = with_its_own_dates(sheet, header, ready.outcome)
        counts_as = dict(ready.counts_as)

    is_dated = event.months is not None
    status, months = _whichever_came_first(event, competing, read_follow_up(sheet, is_dated))
    reasons = np.full(len(sheet), "", dtype=object)
    reasons[np.isnan(months)] = NO_TIME
    reasons[np.isnan(months) & _has_an_unusable_time(sheet, header)] = UNREADABLE_TIME
    reasons[event.is_undated & (status == EVENT)] = UNDATED_EVENT
    reasons[np.isnan(status)] = reasons_for_no_outcome(sheet.table[header])[np.isnan(status)]
    reasons[months < 0] = NEGATIVE_TIME
    if _is_counted_from_dates(sheet, event):
        reasons[months < 0] = np.where(status == CENSORED, CONTACT_BEFORE_TREATMENT, EVENT_BEFORE_TREATMENT)[
            months < 0
        ]
    reasons[event.is_denied] = DENIED_EVENT
    status = np.where(reasons == "", status, np.nan)
    return EventTimes(status, months, list(reasons), name, competing_name, counts_as, is_dated)


def read_competing_dates(sheet: Sheet) -> np.ndarray:
    """Give the months to a competing event, or NaN, for an outcome that has no column of times."""
    header = sheet.competing_header
    if not sheet.settings.competing:
        return np.full(len(sheet), np.nan)
    if not header or not holds_dates(sheet, header):
        raise InputError(
            "Here the competing event must be a column of dates, such as of death, and "
            f"'{sheet.settings.competing}' is none. Name one in table.competing (--competing)."
        )
    return months_to_dates(without_denials(sheet, header), header)


def name_of_competing_event(sheet: Sheet, outcome_header: str = "") -> str:
    """Give words for the competing event, or "" if there is none."""
    if not sheet.settings.competing:
        return ""
    if sheet.competing_header and deaths_by_value(sheet.table[sheet.competing_header]):
        return "Death"
    if sheet.competing_header:
        return _without_date_of(sheet.competing_header)
    return f"{outcome_header}: {sheet.settings.competing}"


def _without_date_of(header: str) -> str:
    """Give the event that a header names: "Recurrence" for ``Date of recurrence``."""
    event = _WORDS_FOR_A_DATE.sub("", header)
    if not event or event == header:
        return header
    return event[0].upper() + event[1:]


def _has_an_unusable_time(sheet: Sheet, event_header: str) -> np.ndarray:
    """Tell for each row whether a cell that its time rests on was typed in, but had to be set aside."""
    headers = {event_header, sheet.role("time"), sheet.competing_header, sheet.headers.get("treatment_date")}
    rows = [
        cell.row for cell in sheet.log.odd_cells() if cell.column.header in headers and cell.fate != "read"
    ]
    return np.isin(np.arange(len(sheet)), rows)


def _whichever_came_first(
    event: Happening, competing: Happening, followed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Give each row's status and months. An event without a date of its own happened when `followed` ends."""
    event_at = followed if event.months is None else event.months
    competing_at = followed if competing.months is None else competing.months
    competing_at = np.where(competing.is_undated, followed, competing_at)
    came_first = event.happened == 0
    if event.months is not None and competing.months is not None:
        came_first |= competing_at < event_at
    is_competing = (competing.happened == 1) & came_first
    status = np.where(is_competing, COMPETING, event.happened)
    months = np.select([status == EVENT, is_competing], [event_at, competing_at], followed)
    return status, months


def _is_counted_from_dates(sheet: Sheet, event: Happening) -> bool:
    time = sheet.role("time")
    return event.months is not None or bool(time and holds_dates(sheet, time))


def _read_competing(sheet: Sheet, outcome_header: str) -> tuple[Happening, Sheet]:
    """Give the competing event, and the sheet in which its value, if it is one, counts as no event."""
    named = sheet.settings.competing
    header = sheet.competing_header
    if not named:
        return Happening(np.zeros(len(sheet))), sheet
    if header and holds_dates(sheet, header):
        return read_dated(sheet, header), sheet
    if header:
        deaths = deaths_by_value(sheet.table[header])
        if not deaths:
            _refuse_an_unclear_competing_event(sheet, header)
        answers = with_values(sheet, header, deaths).table[header]
        return Happening(read_answers(answers, sheet.log)), sheet

    column = sheet.table[outcome_header]
    is_it = np.array(
        [
            cells.value_key(named) in (cells.value_key(text), cells.value_key(typed))
            for text, typed in zip(column.texts, column.typed, strict=True)
        ]
    )
    if not is_it.any() and holds_dates(sheet, outcome_header):
        raise InputError(
            f"{sheet.table.label} has no column '{named}'. Name the column of the competing event in "
            "table.competing (--competing)."
        )
    if not is_it.any():
        raise InputError(
            f"The competing event '{named}' (table.competing) is neither a column nor a value under "
            f"'{outcome_header}', which holds {listing(sorted(set(column.filled)))}."
        )
    return Happening(is_it.astype(float)), with_values(
        sheet, outcome_header, dict.fromkeys(column.typed[is_it], "no")
    )


def _refuse_an_unclear_direction(sheet: Sheet, header: str) -> None:
    if sheet.settings.positive is None and _ONE_MAY_MEAN_NO_EVENT.search(header):
        raise InputError(
            f"Under '{header}', a yes or a 1 may mean that there was no event. Name the value that is the "
            "event in table.positive (--positive)."
        )


def _refuse_an_unclear_competing_event(sheet: Sheet, header: str) -> None:
    if _ONE_MAY_MEAN_NO_EVENT.search(header) and not sheet.statement(header).values:
        raise InputError(
            f"Under '{header}', a yes or a 1 may mean that there was no competing event. Say what each value "
            f'counts as, as in --column "{header}: 0=yes" and --column "{header}: 1=no".'
        )
