"""This module says what a column's values show it to be, whatever its header says."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from radnest.cohort.columns import header_cues
from radnest.cohort.reading import cells
from radnest.cohort.reading.dates import looks_like_dates
from radnest.cohort.reading.headers import bracketed_unit, closing_unit, header_words
from radnest.cohort.reading.tables import SheetColumn
from radnest.cohort.reading.units import unit_spelt
from radnest.protocol.cohort import ColumnKind

MOST_CATEGORIES = 20
WORDS_FOR_DEAD = {
    *("dead", "died", "death", "deceased", "expired", "dod", "doc", "dooc"),
    *("tot", "verstorben", "decede", "fallecido", "muerto", "morto", "deceduto", "overleden"),
}
_WORDS_FOR_ALIVE = {"alive", "living", "ned", "awd", "lebt", "lebend", "vivant", "vivo", "vivente"}

_FEWEST_TO_JUDGE = 5
_MOST_CODES = 5
"""With no more different numbers than this, a column that also has text holds codes such as 1, 2 and 2b."""
_NEARLY_ALL = 0.9
_MOST = 0.8

_TIES_EXPECTED_OF_A_MEASUREMENT = 7
"""If chance would give so many pairs of equal values, it gives none less than once in a thousand times."""
_WIDEST_STEP_OF_A_ROW_NUMBER = 5
_DIGITS_OF_A_HOSPITAL_NUMBER = 6
_FEWEST_FIVE_DIGIT_NUMBERS = 20
_CALENDAR_YEARS = (1900, 2100)
_DAYS_A_YEAR = 365.25
_CODE = re.compile(r"[\w.#/-]* ?\d[\w.#/-]*")
_HASH = re.compile(r"[\da-f-]{8,}", re.IGNORECASE)


def kind_of(column: SheetColumn) -> tuple[ColumnKind, str]:
    """Give the kind of values that a column holds, and the reason if that is not plain to see."""
    if column.is_empty:
        return "empty", ""
    numbers = column.numbers
    if numbers.are_plain:
        is_zero_or_one = numbers.are_whole and set(numbers.known) == {0, 1}
        return ("yes/no" if is_zero_or_one else "number"), ""
    if all(cells.answer(text) is not None for text in set(column.filled)):
        return "yes/no", ""
    if looks_like_dates(column.filled):
        return "date", ""
    if _are_mostly_numbers(column):
        return "number", "most cells are numbers"
    distinct = len(set(map(cells.value_key, column.filled)))
    if distinct <= min(MOST_CATEGORIES, max(len(column.filled) // 2, 3)):
        return "category", ""
    return "text", ""


def _are_mostly_numbers(column: SheetColumn) -> bool:
    """Tell numbers with a few slips, limits or units from categories such as 1, 2a, 2b or <65, ≥65."""
    numbers = column.numbers
    strange_suffixes = {row: text for row, text in numbers.suffixes.items() if not unit_spelt(text.strip())}
    odd_rows = set(numbers.unread)
    if not shares_one_word(strange_suffixes) and not bracketed_unit(column.header):
        odd_rows.update(strange_suffixes)
    if not odd_rows and not numbers.limits:
        return True
    others = np.delete(numbers.values, [*odd_rows, *numbers.limits])
    distinct = len(np.unique(others[~np.isnan(others)]))
    are_few = len(odd_rows) <= (1 - _MOST) * len(column.filled)
    return distinct > _MOST_CODES and (are_few or distinct > len(odd_rows))


def shares_one_word(suffixes: dict[int, str]) -> bool:
    """Tell whether what follows the numbers is always the same word, which is then a unit: ``12 g/dl``."""
    words = {text.casefold() for text in suffixes.values()}
    return len(words) <= 1 and all(word[0].isspace() for word in words)


# Numbers that measure nothing


def deaths_by_value(column: SheetColumn) -> dict[str, str]:
    """Give "yes" for each value such as ``Dead``, and "no" for each such as ``Alive with disease``.

    Give nothing unless most of the column's cells say whether the patient lives.
    """
    if column.numbers.are_plain:
        return {}
    died = {}
    for text in set(column.filled):
        first_word = next(iter(header_words(cells.folded(text))), "")
        if first_word in WORDS_FOR_DEAD:
            died[text] = "yes"
        elif first_word in _WORDS_FOR_ALIVE:
            died[text] = "no"
    if sum(text in died for text in column.filled) <= len(column.filled) / 2:
        return {}
    return died


def looks_like_row_numbers(column: SheetColumn) -> bool:
    """Tell whether numbers were handed out in turn, even if rows have since been sorted or deleted.

    Among n measurements that are whole numbers within a range R, about n² / 2R pairs are equal by chance.
    Numbers that were handed out have none, or a few where a row was copied.
    """
    values = _whole_numbers(column)
    if len(values) < _FEWEST_TO_JUDGE:
        return False
    distinct = np.unique(values)
    span = distinct[-1] - distinct[0] + 1
    repeats = len(values) - len(distinct)
    if repeats == 0 and span == len(values) and distinct[0] in (0, 1):
        return True

    expected_ties = len(values) ** 2 / (2 * span)
    few_repeats = repeats <= min(expected_ties, len(values)) / 10
    if expected_ties >= _TIES_EXPECTED_OF_A_MEASUREMENT and few_repeats:
        return True
    steps = np.diff(values)
    only_rises_or_falls = (steps > 0).all() or (steps < 0).all()
    is_dense = span <= _WIDEST_STEP_OF_A_ROW_NUMBER * len(values)
    return bool(only_rises_or_falls and is_dense and len(values) >= 4 * _FEWEST_TO_JUDGE)


def looks_like_hospital_numbers(column: SheetColumn) -> bool:
    """Tell whether the values are long whole numbers of one length, such as 7384241 or 19730118.

    A measurement with so many digits varies in length, or is rounded, or says what it is in its header.
    """
    values = _whole_numbers(column)
    values = np.unique(values[values > 0])
    if len(values) < _FEWEST_TO_JUDGE or (values % 10 == 0).mean() > _MOST:
        return False
    if header_cues.says_measurement(column.header) or closing_unit(column.header):
        return False
    lengths = Counter(len(text) for text in set(column.filled) if text.isdigit())
    if not lengths:
        lengths = Counter(len(f"{value:.0f}") for value in values)
    length, count = lengths.most_common(1)[0]
    if length >= _DIGITS_OF_A_HOSPITAL_NUMBER:
        # Excel drops leading zeros, so some are a digit shorter. None is longer.
        return count >= _MOST * len(values) or (length == max(lengths) and count >= len(values) * 2 / 3)
    all_have_five_digits = length == _DIGITS_OF_A_HOSPITAL_NUMBER - 1 and len(lengths) == 1
    return all_have_five_digits and len(values) >= _FEWEST_FIVE_DIGIT_NUMBERS


def looks_like_dates_as_numbers(column: SheetColumn, ages: np.ndarray | None) -> bool:
    """Tell whether whole numbers are calendar years, dates such as 19730118, or Excel's days of birth."""
    values = _whole_numbers(column)
    if len(np.unique(values)) < _FEWEST_TO_JUDGE:
        return False
    first_year, last_year = _CALENDAR_YEARS
    are_years = first_year <= values.min() and values.max() <= last_year
    if are_years and not header_cues.says_measurement(column.header):
        return True

    texts = pd.Series([f"{value:08.0f}" for value in values])
    for spelling in ("%Y%m%d", "%d%m%Y", "%m%d%Y"):
        years = pd.to_datetime(texts, format=spelling, errors="coerce").dt.year
        if years.between(first_year, last_year).mean() >= _NEARLY_ALL:
            return True

    if ages is None:
        return False
    both = pd.DataFrame({"days": column.numbers.values, "age": ages}).dropna()
    if len(both) < 2 * _FEWEST_TO_JUDGE or both.nunique().min() < _FEWEST_TO_JUDGE:
        return False
    days_for_a_year_of_age = -np.polyfit(both["age"], both["days"], 1)[0]
    return both["days"].corr(both["age"]) < -_MOST and 0.7 < days_for_a_year_of_age / _DAYS_A_YEAR < 1.3


def _whole_numbers(column: SheetColumn) -> np.ndarray:
    """Give the known values if the column holds whole numbers with at most a few slips, and else none."""
    numbers = column.numbers
    odd_cells = len(numbers.unread) + len(numbers.suffixes) + len(numbers.limits)
    if numbers.are_whole and odd_cells <= (1 - _NEARLY_ALL) * len(numbers.known):
        return numbers.known
    return np.empty(0)


# Text that names a row


def looks_like_codes(column: SheetColumn) -> bool:
    """Tell whether the cells are codes of one make, such as GK014, P3_L2 or a hash."""
    if column.numbers.are_plain or not column.filled or looks_like_dates(column.filled):
        return False
    makes: Counter[str] = Counter()
    distinct = set(column.filled)
    for text in distinct:
        if _HASH.fullmatch(text) and re.search(r"\d", text):
            makes["a hash"] += 1
        elif _CODE.fullmatch(text[:80]) and not _starts_like_a_measurement(text):
            makes[re.split(r"\d", text)[0].casefold()] += 1
    few_makes = len(makes) <= max(1, len(distinct) // _FEWEST_TO_JUDGE)
    return few_makes and makes.total() >= _NEARLY_ALL * len(distinct)


def _starts_like_a_measurement(text: str) -> bool:
    return bool(re.fullmatch(r"\d+([.,]\d+)?(\s+\D\S*)?", text))


def looks_like_personal_names(column: SheetColumn, fewest: int = _FEWEST_TO_JUDGE) -> bool:
    """Tell whether the cells are words without digits, as ``Surname, Given name`` is."""
    distinct = set(column.filled)
    are_words = sum(not re.search(r"\d", text) and len(text) > 3 for text in distinct)
    return len(distinct) >= fewest and are_words >= _MOST * len(distinct)


def looks_like_numbered_codes(column: SheetColumn) -> bool:
    """Tell whether the cells are hashes, or one word with many running numbers: GK1, GK2 and so on."""
    if not looks_like_codes(column):
        return False
    distinct = set(column.filled)
    makes = {re.sub(r"\d+", "0", text.casefold()) for text in distinct}
    has_one_number = len(makes) == 1 and makes.pop().count("0") == 1
    are_hashes = all(map(_HASH.fullmatch, distinct))
    return len(distinct) > _MOST_CODES and (has_one_number or are_hashes or have_long_numbers(column))


def have_long_numbers(column: SheetColumn) -> bool:
    """Tell whether the cells are hospital numbers with letters or separators, such as ``K-7384241``."""
    first_digits = set()
    distinct = set(column.filled)
    for text in distinct:
        digits = re.search(
            rf"[1-9]\d{{{_DIGITS_OF_A_HOSPITAL_NUMBER - 1},}}", re.sub(r"(?<=\d\d\d)[ -](?=\d\d\d)", "", text)
        )
        if digits:
            first_digits.add(digits[0][:4])  # A study's running numbers, such as 2019001, share these.
    return len(first_digits) >= max(_FEWEST_TO_JUDGE, len(distinct) / 4)
