"""Dates in any usual spelling. Day and month are never guessed."""

import datetime
import re
import warnings
from collections.abc import Iterable

import numpy as np
from dateutil import parser

from radnest.cohort.tables import Table
from radnest.protocol.cohort import TableSettings

_YEAR_LAST = re.compile(r"(\d{1,2})[./ -] ?(\d{1,2})[./ -] ?(\d{4}|\d{2})(?!\d)")
_EXCEL_DAY_ZERO = datetime.date(1899, 12, 30)
_EXCEL_DAYS = range(18_000, 73_000)
_YEARS = range(1899, 2100)


def read_dates(table: Table, header: str, settings: TableSettings, related: Iterable[str] = ()) -> np.ndarray:
    """The column as days, NaT where missing. `related` date columns may settle the order of day and month."""
    texts = table.texts(header)
    others = (text for other in related for text in table.texts(other))
    orders = {settings.date_order} if settings.date_order else _orders(texts) or _orders(others)
    days: list[datetime.date | None] = []
    for row, text in enumerate(texts):
        match = _YEAR_LAST.match(text)
        if match and len(orders) != 1 and (orders or int(match[1]) != int(match[2])):
            if orders:
                raise table.refusal(
                    header, row, "is among dates written both day and month first. Retype them"
                )
            advice = "Set table.date_order to day-first or month-first"
            raise table.refusal(header, row, f"could have the day or the month first. {advice}")
        day = _date(text, orders == {"day-first"}, settings.day_zero) if text else None
        if text and (day is None or day.year not in _YEARS):
            advice = "Write it as 2020-03-25, or set table.day_zero if the column counts days"
            raise table.refusal(header, row, f"is not a whole date. {advice}")
        days.append(day)
    return np.array(days, dtype="datetime64[D]")


def looks_like_dates(texts: Iterable[str]) -> bool:
    filled = [text for text in texts if text][:20]
    spelt = [text for text in filled if re.search(r"\d[./ -]+\w+[./ ,-]+\d|[a-z] \d+,? \d", text)]
    return 2 * sum(bool(_date(text, True, None) or _date(text, False, None)) for text in spelt) > len(filled)


def _orders(texts: Iterable[str]) -> set[str]:
    pairs = [(int(match[1]), int(match[2])) for text in texts if (match := _YEAR_LAST.match(text))]
    return {
        "day-first" if first > 12 else "month-first" for first, second in pairs if max(first, second) > 12
    }


def _date(text: str, day_first: bool, day_zero: datetime.date | None) -> datetime.date | None:
    if count := re.fullmatch(r"(-?\d{1,5})([.,]\d+)?", text):
        if day_zero:
            return day_zero + datetime.timedelta(int(count[1]))
        return _EXCEL_DAY_ZERO + datetime.timedelta(int(count[1])) if int(count[1]) in _EXCEL_DAYS else None
    if re.fullmatch(r"\d{6}", text):
        return None
    match = _YEAR_LAST.match(text)
    try:
        with warnings.catch_warnings(action="ignore"):
            # A part that the text lacks would be taken from the default, so two defaults expose it.
            one, other = (
                parser.parse(text, default=default, dayfirst=day_first and bool(match)).date()
                for default in (datetime.datetime(2000, 1, 1), datetime.datetime(2004, 3, 3))
            )
    except (ValueError, OverflowError):
        return None
    swapped = match and one.day != int(match[1 if day_first else 2])
    return one if one == other and not swapped else None
