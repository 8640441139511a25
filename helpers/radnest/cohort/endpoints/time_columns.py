"""This module reads one column of dates or of durations as months since the treatment."""

import re
from dataclasses import replace

import numpy as np

from radnest.cohort.columns import header_cues
from radnest.cohort.columns.dictionary import UNKNOWN, ColumnMeaning
from radnest.cohort.columns.value_cues import kind_of
from radnest.cohort.columns.values import Learnt, read_column, read_template_column
from radnest.cohort.endpoints.follow_up import months_followed
from radnest.cohort.endpoints.ready import speaks_of_not_knowing
from radnest.cohort.reading import cells
from radnest.cohort.reading.dates import are_excel_days
from radnest.cohort.reading.headers import stated_unit
from radnest.cohort.reading.units import DAYS_A_MONTH
from radnest.cohort.sheets import Sheet
from radnest.errors import InputError

_LONGEST_MONTHS = 720
_UNIT_WITHIN_A_WORD = re.compile(r"day|week|month|year")


def holds_dates(sheet: Sheet, header: str) -> bool:
    """Tell whether a column holds dates, apart from cells that say "no"."""
    column = without_denials(sheet, header).table[header]
    if header_cues.says_date(header) and sheet.settings.day_zero and len(column.numbers.known):
        return True
    if are_excel_days(column):  # Volumes in mm³ could be such numbers too.
        return header_cues.says_date(header) or bool(sheet.settings.time)
    return kind_of(column)[0] == "date"


def read_follow_up(sheet: Sheet, event_is_dated: bool) -> np.ndarray:
    """Give the months in the column of times. Beside a dated event, the template's follow-up will do."""
    header = sheet.role("time")
    if header is None:
        if not event_is_dated or not (sheet.has("last_follow_up_date") or sheet.has("follow_up_months")):
            raise InputError(
                "A time to an event needs to know how long each patient was followed. Name the column with "
                "that time, or with the date of the last contact, in table.time (--time)."
            )
        return months_followed(sheet)
    if holds_dates(sheet, header):
        return months_to_dates(sheet, header)
    return _read_durations(sheet, header)


def months_to_dates(sheet: Sheet, header: str) -> np.ndarray:
    """Give the months from the treatment to each date in a column."""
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


def without_denials(sheet: Sheet, header: str) -> Sheet:
    """Give the sheet with the cells of one column emptied that hold words in place of a date."""
    texts = set(sheet.table[header].filled)
    denials = [
        text
        for text in texts
        if cells.answer(text) == 0 or text.casefold() == "none" or speaks_of_not_knowing(text)
    ]
    return with_values(sheet, header, dict.fromkeys(denials, UNKNOWN))


def with_values(sheet: Sheet, header: str, counts_as: dict[str, str]) -> Sheet:
    """Give the sheet in which some values of one column count as others."""
    if not counts_as:
        return sheet
    column = sheet.table[header]
    by_key = {cells.value_key(value): meaning for value, meaning in counts_as.items()}
    columns = sheet.table.columns | {header: replace(column, counts_as={**column.counts_as, **by_key})}
    return replace(sheet, table=replace(sheet.table, columns=columns))
