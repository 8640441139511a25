"""This module reads an event's dates together with its yes or no, whichever of the two was named."""

from dataclasses import dataclass

import numpy as np

from radnest.cohort.columns.value_cues import deaths_by_value
from radnest.cohort.endpoints.event_names import DEATH, event_named_in, headers_that_name
from radnest.cohort.endpoints.ready import speaks_of_not_knowing
from radnest.cohort.endpoints.time_columns import (
    holds_dates,
    months_to_dates,
    read_follow_up,
    with_values,
    without_denials,
)
from radnest.cohort.reading import cells
from radnest.cohort.reading.tables import SheetColumn
from radnest.cohort.sheets import Sheet
from radnest.columns import image_group

_SAME_TIME_MONTHS = 1
_NEARLY_ALL = 0.9
_FEW = 0.1


@dataclass(frozen=True)
class Happening:
    """This says for each row whether something happened (1, 0 or NaN) and, if the sheet dates it, when."""

    happened: np.ndarray
    months: np.ndarray | None = None
    is_undated: np.ndarray | bool = False
    """Where the sheet says that it happened, but leaves its date empty."""
    is_denied: np.ndarray | bool = False
    """Where the sheet dates it, but also says that it did not happen."""


def read_dated(sheet: Sheet, header: str) -> Happening:
    """Read a column of dates. An empty cell means that nothing happened, unless another column says so."""
    dated = without_denials(sheet, header)
    column = dated.table[header]
    happened = np.array([float(bool(text)) for text in column.texts])
    months = months_to_dates(dated, header)
    happened[[speaks_of_not_knowing(typed) for typed in column.typed]] = np.nan
    answers = _answers_beside(sheet, header, happened)
    is_undated = (answers == 1) & (happened != 1)
    happened[is_undated] = 1
    return Happening(happened, months, is_undated, (answers == 0) & (happened == 1))


def _answers_beside(sheet: Sheet, date_header: str, is_dated: np.ndarray) -> np.ndarray:
    """Give 1, 0 or NaN from the sheet's column of yes and no for a dated event, if it has one.

    Such a column must agree with the dates in most of its cells. One in which 1 stands for "no" does not.
    """
    event = event_named_in(date_header)
    named_alike = headers_that_name(event, sheet.table.headers)
    for header in sheet.table.headers:
        deaths = deaths_by_value(sheet.table[header]) if event == DEATH else {}
        if header == date_header or not (deaths or header in named_alike):
            continue
        column = with_values(sheet, header, deaths).table[header]
        answers = np.array([cells.answer(text) for text in column.texts], dtype=float)
        if (answers == is_dated).sum() > len(column.filled) / 2:
            return answers
    return np.full(len(sheet), np.nan)


def with_its_own_dates(sheet: Sheet, header: str, happened: np.ndarray) -> Happening:
    """Time a yes or a no by the sheet's dates of that event, unless the chosen time already ends there."""
    event = event_in(sheet, header)
    alike = headers_that_name(event, sheet.table.headers)
    dates = [other for other in alike if other != sheet.role("time") and holds_dates(sheet, other)]
    lookalikes = [] if dates or event == DEATH else _dates_only_for_those_with_it(sheet, happened)
    dates += [other for other in lookalikes if event_named_in(other) and event_named_in(other) < event]
    if len(dates) != 1:
        _ask_about_earlier_dates(sheet, header, happened, lookalikes)
        return Happening(happened)
    if not sheet.has("treatment_date"):
        _ask_where_the_time_ends(sheet, event, dates[0])
        return Happening(happened)

    dated = without_denials(sheet, dates[0])
    has_a_date = np.array([bool(text) for text in dated.table[dates[0]].texts])
    months = months_to_dates(dated, dates[0])
    is_timed = (happened == 1) & np.isfinite(months)
    if not is_timed.any():
        return Happening(happened)
    is_denied = _is_a_plain_no(sheet.table[header]) & (happened == 0) & has_a_date
    if is_denied.sum() > (happened == 0).sum() / 2:  # The column also dates the others' last contact.
        is_denied[:] = False
    gaps = np.abs(read_follow_up(sheet, event_is_dated=True) - months)[is_timed]
    if np.mean(gaps <= _SAME_TIME_MONTHS) >= _NEARLY_ALL:
        return Happening(happened)
    sheet.log.notes.append(f"Each event under '{header}' is timed by '{dates[0]}'.")
    return Happening(happened, months, (happened == 1) & ~has_a_date, is_denied)


def _dates_only_for_those_with_it(sheet: Sheet, happened: np.ndarray) -> list[str]:
    """Give the columns of dates that are filled for most of those with the event, and for few others."""
    taken = (sheet.role("time"), sheet.headers.get("treatment_date"), sheet.competing_header)
    found = []
    for header in sheet.table.headers:
        if header in taken or image_group(header) or sheet.statement(header).role == "unused":
            continue
        has_a_date = np.array([bool(text) for text in without_denials(sheet, header).table[header].texts])
        most_events_have_one = has_a_date[happened == 1].sum() > (happened == 1).sum() / 2
        few_others_have_one = has_a_date[happened == 0].sum() < _FEW * (happened == 0).sum()
        if most_events_have_one and few_others_have_one and holds_dates(sheet, header):
            found.append(header)
    return found


def _ask_about_earlier_dates(sheet: Sheet, header: str, happened: np.ndarray, lookalikes: list[str]) -> None:
    """Ask whether dates under another name are the event's, if the chosen time often runs on after them."""
    if not sheet.has("treatment_date") or not sheet.role("time"):
        return
    for other in lookalikes:
        months = months_to_dates(without_denials(sheet, other), other)
        runs_on = read_follow_up(sheet, event_is_dated=True) - months > _SAME_TIME_MONTHS
        if runs_on[happened == 1].mean() > _FEW:
            sheet.log.ask(
                other,
                f"Those with the event under '{header}' have a date under '{other}', and "
                f"'{sheet.role('time')}' runs on after it. Is that the event's date? If so, name it in "
                f'table.outcome (--outcome). If not, say --column "{other}: unused".',
                ["outcome", "unused"],
            )


def _is_a_plain_no(column: SheetColumn) -> np.ndarray:
    """Tell which cells deny an event outright. "Dead of other causes" is no event, yet has a date."""
    deaths = deaths_by_value(column)
    return np.array([cells.answer(deaths.get(typed) or typed) == 0 for typed in column.typed])


def event_in(sheet: Sheet, header: str) -> frozenset[str]:
    """Give the stems that name a column's event. A column of ``Alive`` and ``Dead`` is about death."""
    deaths = deaths_by_value(sheet.table[header])
    positive = sheet.settings.positive or ""
    if deaths and event_named_in(positive) == DEATH:
        return DEATH
    return event_named_in(header) or event_named_in(positive)


def _ask_where_the_time_ends(sheet: Sheet, event: frozenset[str], date_header: str) -> None:
    """Ask for the day of treatment, without which the chosen time cannot be held against the dates."""
    time = sheet.role("time")
    if not time or event <= event_named_in(time) or sheet.statement(date_header).role == "unused":
        return
    sheet.log.ask(
        date_header,
        f"The sheet dates the event under '{date_header}', and '{time}' may run on after it. To count from "
        "those dates, name the day of treatment in table.date (--date). If the time already ends at the "
        f'event, leave the dates out with --column "{date_header}: unused".',
        ["unused"],
    )
