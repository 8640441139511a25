"""This module reads a time to an event from the sheet's own columns.

The event is a column of yes and no, or of dates that are empty for those without it. The time is a column
of durations or of dates, which end at the event or else at the last contact.
"""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from radnest.cohort.columns import header_cues
from radnest.cohort.columns.dictionary import UNKNOWN, ColumnMeaning
from radnest.cohort.columns.value_cues import kind_of
from radnest.cohort.columns.values import Learnt, read_answers, read_column, read_template_column
from radnest.cohort.endpoints.follow_up import months_followed
from radnest.cohort.endpoints.ready import read_ready_outcomes, reasons_for_no_outcome, speaks_of_not_knowing
from radnest.cohort.reading import cells
from radnest.cohort.reading.dates import are_excel_days
from radnest.cohort.reading.headers import stated_unit
from radnest.cohort.reading.units import DAYS_A_MONTH
from radnest.cohort.sheets import Sheet
from radnest.errors import InputError, listing
from radnest.stats.censoring import CENSORED, COMPETING, EVENT

NO_TIME = "no time of follow-up"
UNREADABLE_TIME = "the time or the date, as typed, cannot be right"
NEGATIVE_TIME = "the time is negative"
EVENT_BEFORE_TREATMENT = "the event is dated before the treatment"
CONTACT_BEFORE_TREATMENT = "the last contact is dated before the treatment"
_LONGEST_MONTHS = 720
_WORDS_FOR_A_DATE = re.compile(r"^date([ _]of)?[ _]+|[ _]+\(?date\)?$", re.IGNORECASE)
_UNIT_WITHIN_A_WORD = re.compile(r"day|week|month|year")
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


@dataclass(frozen=True)
class _Happening:
    """This says for each row whether something happened (1, 0 or NaN) and, if the sheet dates it, when."""

    happened: np.ndarray
    months: np.ndarray | None = None


def holds_dates(sheet: Sheet, header: str) -> bool:
    """Tell whether a column holds dates, apart from cells that say "no"."""
    column = _without_denials(sheet, header).table[header]
    if header_cues.says_date(header) and sheet.settings.day_zero and len(column.numbers.known):
        return True
    if are_excel_days(column):  # Volumes in mm³ could be such numbers too.
        return header_cues.says_date(header) or bool(sheet.settings.time)
    return kind_of(column)[0] == "date"


def read_event_times(sheet: Sheet, header: str) -> EventTimes:
    """Read the event in the column `header`, with the time and any competing event that the settings name."""
    competing, sheet = _read_competing(sheet, header)
    counts_as = {}
    name = _without_date_of(header)
    if holds_dates(sheet, header):
        event = _read_dated(sheet, header)
    else:
        _refuse_an_unclear_direction(sheet, header)
        ready = read_ready_outcomes(sheet, header)
        event = _Happening(ready.outcome)
        name = ready.labels[1].removesuffix(": yes")
        counts_as = dict(ready.counts_as)
    if not sheet.competing_header:
        counts_as.update(
            dict.fromkeys(sheet.table[header].typed[competing.happened == 1], "a competing event")
        )

    status, months = _whichever_came_first(event, competing, _read_follow_up(sheet, event))
    reasons = np.full(len(sheet), "", dtype=object)
    reasons[np.isnan(months)] = NO_TIME
    reasons[np.isnan(months) & _has_an_unusable_time(sheet, header)] = UNREADABLE_TIME
    reasons[np.isnan(status)] = reasons_for_no_outcome(sheet.table[header])[np.isnan(status)]
    reasons[months < 0] = NEGATIVE_TIME
    if _is_counted_from_dates(sheet, event):
        reasons[months < 0] = np.where(status == CENSORED, CONTACT_BEFORE_TREATMENT, EVENT_BEFORE_TREATMENT)[
            months < 0
        ]
    status = np.where(reasons == "", status, np.nan)
    return EventTimes(status, months, list(reasons), name, name_of_competing_event(sheet, header), counts_as)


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
    return _months_to(_without_denials(sheet, header), header)


def name_of_competing_event(sheet: Sheet, outcome_header: str = "") -> str:
    """Give words for the competing event, or "" if there is none."""
    if not sheet.settings.competing:
        return ""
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
    event: _Happening, competing: _Happening, followed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Give each row's status and months. An event without a date of its own happened when `followed` ends."""
    event_at = followed if event.months is None else event.months
    competing_at = followed if competing.months is None else competing.months
    came_first = event.happened == 0
    if event.months is not None and competing.months is not None:
        came_first |= competing_at < event_at
    is_competing = (competing.happened == 1) & came_first
    status = np.where(is_competing, COMPETING, event.happened)
    months = np.select([status == EVENT, is_competing], [event_at, competing_at], followed)
    return status, months


def _is_counted_from_dates(sheet: Sheet, event: _Happening) -> bool:
    time = sheet.role("time")
    return event.months is not None or bool(time and holds_dates(sheet, time))


def _read_competing(sheet: Sheet, outcome_header: str) -> tuple[_Happening, Sheet]:
    """Give the competing event, and the sheet in which its value, if it is one, counts as no event."""
    named = sheet.settings.competing
    header = sheet.competing_header
    if not named:
        return _Happening(np.zeros(len(sheet))), sheet
    if header and holds_dates(sheet, header):
        return _read_dated(sheet, header), sheet
    if header:
        _refuse_an_unclear_competing_event(sheet, header)
        return _Happening(read_answers(sheet.table[header], sheet.log)), sheet

    column = sheet.table[outcome_header]
    is_it = np.array([cells.value_key(text) == cells.value_key(named) for text in column.texts])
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
    return _Happening(is_it.astype(float)), _with_values(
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


def _read_dated(sheet: Sheet, header: str) -> _Happening:
    """Read a column of dates in which an empty cell means that nothing happened."""
    dated = _without_denials(sheet, header)
    column = dated.table[header]
    happened = np.array([float(bool(text)) for text in column.texts])
    months = _months_to(dated, header)
    happened[[speaks_of_not_knowing(typed) for typed in column.typed]] = np.nan
    return _Happening(happened, months)


def _read_follow_up(sheet: Sheet, event: _Happening) -> np.ndarray:
    header = sheet.role("time")
    if header is None:
        if event.months is None or not (sheet.has("last_follow_up_date") or sheet.has("follow_up_months")):
            raise InputError(
                "A time to an event needs to know how long each patient was followed. Name the column with "
                "that time, or with the date of the last contact, in table.time (--time)."
            )
        return months_followed(sheet)
    if holds_dates(sheet, header):
        return _months_to(sheet, header)
    return _read_durations(sheet, header)


def _months_to(sheet: Sheet, header: str) -> np.ndarray:
    if not sheet.has("treatment_date"):
        raise InputError(
            f"The dates under '{header}' are counted from the day of treatment. Name its column in "
            "table.date (--date)."
        )
    dates = read_column(sheet, ColumnMeaning(header=header, name=header, role="after-treatment", kind="date"))
    days = (dates - read_template_column(sheet, "treatment_date")) / np.timedelta64(1, "D")
    return days / DAYS_A_MONTH


def unit_in_header(header: str) -> str | None:
    """Give the unit of time that a header names, even within a word, as ``daystodeath`` does."""
    found = set(_UNIT_WITHIN_A_WORD.findall(header.casefold()))
    if len(found) == 1:
        return f"{found.pop()}s"
    return stated_unit(header, "time")


def _read_durations(sheet: Sheet, header: str) -> np.ndarray:
    unit = sheet.settings.time_unit or sheet.statement(header).unit or unit_in_header(header)
    if unit is None:
        raise InputError(
            f"Are the times under '{header}' days, months or years? Say so in table.time_unit (--time-unit)."
        )
    if stated_unit(header, "time") not in (None, unit):
        raise InputError(
            f"The header '{header}' names another unit than {unit}. "
            "Set the right one in table.time_unit (--time-unit)."
        )
    meaning = ColumnMeaning(header=header, name="", role="after-treatment", kind="number", unit=unit)
    months = read_column(sheet, meaning, Learnt(unit="months"))
    too_long = np.flatnonzero(months > _LONGEST_MONTHS).tolist()
    advice = "If the unit is wrong, set table.time_unit (--time-unit)"
    sheet.log.reject_cells(
        sheet.table[header], too_long, f"is too long for a time in {unit}", advice, most=0.1
    )
    months[too_long] = np.nan
    return months


def _without_denials(sheet: Sheet, header: str) -> Sheet:
    """Give the sheet with the cells of one column emptied that hold words in place of a date."""
    texts = set(sheet.table[header].filled)
    denials = [
        text
        for text in texts
        if cells.answer(text) == 0 or text.casefold() == "none" or speaks_of_not_knowing(text)
    ]
    return _with_values(sheet, header, dict.fromkeys(denials, UNKNOWN))


def _with_values(sheet: Sheet, header: str, counts_as: dict[str, str]) -> Sheet:
    if not counts_as:
        return sheet
    column = sheet.table[header]
    by_key = {cells.value_key(value): meaning for value, meaning in counts_as.items()}
    columns = sheet.table.columns | {header: replace(column, counts_as={**column.counts_as, **by_key})}
    return replace(sheet, table=replace(sheet.table, columns=columns))
