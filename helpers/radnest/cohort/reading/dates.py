"""This module reads dates in any usual spelling. Day and month are never guessed."""

import datetime
import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from dateutil import parser

from radnest.cohort.log import ReadingLog
from radnest.cohort.reading.cells import with_plain_digits, without_accents
from radnest.cohort.reading.tables import SheetColumn
from radnest.protocol.cohort import TableSettings

_YEAR_LAST = re.compile(r"(\d{1,2})[./ -] ?(\d{1,2})[./ -] ?(\d{4}|\d{2})(?!\d)")
_SHORT_YEAR_FIRST = re.compile(r"^(\d\d)[./-] ?(\d\d?)[./-] ?(\d\d?)(?!\d)\.?")
_CONVERTED = re.compile(r"\d{4}-\d\d-\d\d|\d{5}([.,]\d+)?$")
"""A date that Excel has understood reaches us in this form, or as a day number."""
_DAY_NUMBER = re.compile(r"(-?\d{1,5})([.,]\d+)?")
_SPELT_LIKE_A_DATE = re.compile(r"\d[./ -]+\w+[./ ,-]+\d|[a-z] \d+,? \d|\d[年년]")
_MONTHS_A_YEAR = 12
_CELLS_THAT_SHOW_THE_KIND = 20

_EXCEL_DAY_ZERO = datetime.date(1899, 12, 30)
_EXCEL_DAY_ZERO_1904 = datetime.date(1904, 1, 1)
_EXCEL_DAYS = range(18_000, 75_000)
"""These day numbers lie between 1949 and 2105. Any other number is no date."""
_EARLIEST_TRUE_DATE = np.datetime64("1905-01-01")

_CHANCE_OF_A_LOW_DAY = 12 / 30.4
_TOO_RARE_FOR_CHANCE = 0.02
_MOST_DATES_CONVERTED_BY_CHANCE = 6

_MONTHS_IN_OTHER_LANGUAGES = {
    "Jan": "januar janner janvier janv enero ene gennaio gen janeiro januari",
    "Feb": "februar fevrier fevr fev febrero febbraio fevereiro februari",
    "Mar": "marz mrz mars marzo marco maart mrt",
    "Apr": "avril avr abril abr aprile",
    "May": "mai mayo maggio mag maio mei maj",
    "Jun": "juni juin junio giugno giu junho",
    "Jul": "juli juillet juil julio luglio lug julho",
    "Aug": "aout agosto ago augustus augusti",
    "Sep": "septembre septiembre settembre set setembro",
    "Oct": "oktober okt octobre octubre ottobre ott outubro out",
    "Nov": "novembre noviembre novembro",
    "Dec": "dezember dez decembre diciembre dic dicembre dezembro",
    "": "de del",
}
_IN_ENGLISH = {}
for _month, _spellings in _MONTHS_IN_OTHER_LANGUAGES.items():
    _IN_ENGLISH.update(dict.fromkeys(_spellings.split(), _month))


def read_dates(
    column: SheetColumn, related: Sequence[SheetColumn], settings: TableSettings, log: ReadingLog
) -> np.ndarray:
    """Give the column as days, with NaT where a date is missing or cannot be right.

    `related` are the sheet's other columns of dates, which may settle the order of day and month.
    """
    texts = list(map(with_plain_digits, column.texts))
    days = np.full(len(texts), "NaT", dtype="datetime64[D]")
    if settings.date_order == "year-first" or (
        not settings.date_order and _has_the_year_first([column, *related])
    ):
        log.notes.append(f"Dates such as 19.03.25 under '{column.header}' are read with the year first.")
        texts = [_SHORT_YEAR_FIRST.sub(r"20\1-\2-\3", text) for text in texts]
    order = _find_order(column, texts, related, settings, log)
    if order is None:
        return days

    excel_day_zero = _EXCEL_DAY_ZERO_1904 if column.source.counts_from_1904 else _EXCEL_DAY_ZERO
    calendar = _Calendar(order == "day-first", excel_day_zero, settings.day_zero)
    for row, text in enumerate(texts):
        if text:
            days[row] = calendar.date(text)

    unread = [row for row, text in enumerate(texts) if text and np.isnat(days[row])]
    advice = "Write it as 2020-03-25"
    if column.numbers.are_plain:
        advice += ", or set table.day_zero if the column counts days"
    log.reject_cells(column, unread, "is not a whole date", advice)
    if not settings.day_zero:
        _drop_placeholders(days, column, log)
        _swap_back_converted_dates(days, column, related, calendar, log)
    return days


def looks_like_dates(texts: Iterable[str]) -> bool:
    """Tell whether most of the first cells are dates that are spelt as such, and not as bare numbers."""
    filled = list(filter(None, texts))[:_CELLS_THAT_SHOW_THE_KIND]
    dates = 0
    for text in map(with_plain_digits, filled):
        if _SPELT_LIKE_A_DATE.search(text) and (_Calendar(True).date(text) or _Calendar(False).date(text)):
            dates += 1
    return dates > len(filled) / 2


@dataclass(frozen=True)
class _Calendar:
    """This says how one column writes its dates."""

    day_first: bool
    excel_day_zero: datetime.date = _EXCEL_DAY_ZERO
    hidden_day_zero: datetime.date | None = None

    def date(self, text: str) -> datetime.date | None:
        """Give the date, or None unless the text has a day, a month and a year."""
        day_number = _DAY_NUMBER.fullmatch(text)
        if day_number:
            count = int(day_number[1])
            if self.hidden_day_zero:
                return self.hidden_day_zero + datetime.timedelta(count)
            if count in _EXCEL_DAYS:
                return self.excel_day_zero + datetime.timedelta(count)
            return None
        if re.fullmatch(r"\d{6}", text):
            return None  # The year may be first or last.

        year_last = _YEAR_LAST.match(text)
        date = _parse_whole_date(text, day_first=self.day_first and bool(year_last))
        if date and year_last:
            # The parser swaps day and month without a word where it must.
            typed_day = int(year_last[1] if self.day_first else year_last[2])
            if date.day != typed_day:
                return None
        return date


@lru_cache(maxsize=50_000)  # Parsing is slow, and the app reads a sheet again after each change.
def _parse_whole_date(text: str, day_first: bool) -> datetime.date | None:
    plain = re.sub(r"\s*[年月년월]\s*", "-", without_accents(text)).rstrip("日일")
    english = re.sub(r"[A-Za-z]+", lambda word: _IN_ENGLISH.get(word[0].lower(), word[0]), plain)
    # A part that the text lacks would be taken from the default, so two different defaults expose it.
    readings = set()
    for default in (datetime.datetime(2000, 1, 1), datetime.datetime(2004, 3, 3)):
        try:
            with warnings.catch_warnings(action="ignore"):
                readings.add(parser.parse(english, default=default, dayfirst=day_first).date())
        except (ValueError, OverflowError):
            return None
    if len(readings) > 1:
        return None
    return readings.pop()


# The order of day and month


def _find_order(
    column: SheetColumn,
    texts: list[str],
    related: Sequence[SheetColumn],
    settings: TableSettings,
    log: ReadingLog,
) -> str | None:
    """Give "day-first" or "month-first". If that matters and nothing settles it, ask and give None."""
    if settings.date_order:
        return settings.date_order
    orders = _orders_shown_by(texts)
    if not orders:
        for other in related:
            orders |= _orders_shown_by(other.filled)
    if len(orders) == 1:
        return orders.pop()

    for row, text in enumerate(texts):
        year_last = _YEAR_LAST.match(text)
        if year_last and orders:
            log.ask(
                column.header,
                column.describe(row, "is among dates written both day and month first. Retype them"),
            )
            return None
        if year_last and int(year_last[1]) != int(year_last[2]):
            problem = (
                "could have the day or the month first. Set table.date_order to day-first or month-first"
            )
            log.ask(column.header, column.describe(row, problem))
            return None
    return "day-first"


def _has_the_year_first(columns: Sequence[SheetColumn]) -> bool:
    """Tell whether dates such as 12.10.28 would lie in the future unless the year comes first."""
    matches = [_SHORT_YEAR_FIRST.match(text) for column in columns for text in column.filled]
    parts = np.array([list(map(int, match.groups())) for match in matches if match]).reshape(-1, 3)
    first, middle, last = parts.T
    this_year = datetime.date.today().year % 100
    can_be_year_first = (first <= this_year).all() and (middle <= _MONTHS_A_YEAR).all() and (last <= 31).all()
    return bool(can_be_year_first and (last > 0).all() and len(set(map(tuple, parts[last > this_year]))) > 1)


def _orders_shown_by(texts: Iterable[str]) -> set[str]:
    return set(filter(None, map(_order_shown_by, texts)))


def _order_shown_by(text: str) -> str | None:
    year_last = _YEAR_LAST.match(text)
    if year_last and int(year_last[1]) > _MONTHS_A_YEAR:
        return "day-first"
    if year_last and int(year_last[2]) > _MONTHS_A_YEAR:
        return "month-first"
    return None


# Dates that cannot be right


def _drop_placeholders(days: np.ndarray, column: SheetColumn, log: ReadingLog) -> None:
    """Empty the dates that stand for "unknown" or "never", such as 1900-01-01 and 2099-12-31.

    A calendar that was shifted to hide the true dates lies mostly out of range, and is left alone.
    """
    tomorrow = np.datetime64("today") + np.timedelta64(1, "D")  # It is already tomorrow somewhere.
    is_impossible = (days > tomorrow) | (days < _EARLIEST_TRUE_DATE)
    impossible_dates = np.unique(days[is_impossible])
    possible_dates = np.unique(days[~is_impossible & ~np.isnat(days)])
    if len(impossible_dates) <= max(len(possible_dates), 1):
        log.mark_codes(column, np.flatnonzero(is_impossible), "cannot be a true date")
        days[is_impossible] = np.datetime64("NaT", "D")


def _swap_back_converted_dates(
    days: np.ndarray,
    column: SheetColumn,
    related: Sequence[SheetColumn],
    calendar: _Calendar,
    log: ReadingLog,
) -> None:
    """Undo what Excel does to dates that are typed in the other order than its own.

    It reads 01/12/2019 with day and month swapped, and leaves 25/06/2020 as text. The sign of this is that no
    converted date has a day above 12, while every date that is still text has.
    """
    own = _Conversion.of(column, calendar)
    others = [_Conversion.of(other, calendar) for other in related if other is not column]
    affected = [conversion for conversion in (own, *others) if conversion.may_be_partial]
    left_as_text = sum(conversion.left_as_text for conversion in affected)
    rows = [row for row, date in own.converted.items() if date.day != date.month and not np.isnat(days[row])]
    if not (own.may_be_partial and left_as_text and rows):
        return

    converted = sum(len(conversion.converted) for conversion in affected)
    chance = _CHANCE_OF_A_LOW_DAY**converted * (1 - _CHANCE_OF_A_LOW_DAY) ** left_as_text
    if chance > _TOO_RARE_FOR_CHANCE:
        problem = (
            "may have had its day and month swapped by Excel, which left other dates as text. "
            "Check the dates, and type them all as 2020-03-25"
        )
        log.ask(column.header, column.describe(rows[0], problem))
        return
    for row in rows:
        date = own.converted[row]
        days[row] = datetime.date(date.year, date.day, date.month)
    log.mark_readings(column, rows, "had day and month swapped by Excel, which left the other dates as text")


@dataclass(frozen=True)
class _Conversion:
    """This says which of a column's dates Excel has converted."""

    converted: dict[int, datetime.date]
    left_as_text: int
    may_be_partial: bool

    @classmethod
    def of(cls, column: SheetColumn, calendar: _Calendar) -> "_Conversion":
        converted = {}
        for row, text in enumerate(column.texts):
            date = calendar.date(text) if _CONVERTED.match(text) else None
            if date and date.day > _MONTHS_A_YEAR and date < datetime.date.today():
                return cls({}, 0, may_be_partial=False)
            if date and date.day <= _MONTHS_A_YEAR:
                converted[row] = date
        as_text = [text for text in column.filled if _YEAR_LAST.match(text)]
        if as_text:
            return cls(converted, len(as_text), may_be_partial=all(map(_order_shown_by, as_text)))
        return cls(converted, 0, may_be_partial=len(converted) <= _MOST_DATES_CONVERTED_BY_CHANCE)


def are_excel_days(column: SheetColumn) -> bool:
    """Tell whether a column's numbers could all be dates that have lost their format in Excel."""
    known = column.numbers.known
    return column.numbers.are_whole and int(known.min()) in _EXCEL_DAYS and int(known.max()) in _EXCEL_DAYS
