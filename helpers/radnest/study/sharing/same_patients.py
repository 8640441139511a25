"""This module finds the rows of a new cohort that an earlier cohort has too.

Rows are known by their values, since IDs are easily renamed, and two hospitals may both count from 1. Values
may have been rounded, and a few corrected. Every test asks how often different patients would agree as well.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import binom

from radnest.stats.closeness import unrelated_columns

_MOST_COLUMNS = 24
_HIGHEST_CORRELATION = 0.8
_LEEWAYS = (0, 0.02)
"""Values agree within their rounding. A second pass adds this fraction of the column's interquartile range,
for scans that were exported or measured anew."""
_MOST_DIGITS = 6
_FEWEST_DIGITS = 2
_RELATIVE_ERROR = 1e-12

_LEAST_AGREEMENT = 2 / 3
"""The rows of one lesion agree in at least this fraction of the columns."""
_COMMON_VALUE = 0.1
"""A value that more than this fraction of the patients have, such as their sex, proves nothing."""
_FALSE_MATCHES = 1e-4
"""A match by values is accepted if two whole cohorts would give no more than this many such by chance."""
_CHANCE_WITH_IDS = 0.01
_STANDARD_ERRORS = 5


@dataclass(frozen=True)
class Overlap:
    """This is what two cohorts have in common."""

    rows: pd.Index
    """The IDs of the new rows that were recognised one by one."""
    is_mostly_copied: bool
    """Whether most new rows must be earlier ones, even if the columns are too coarse to say which."""


@dataclass(frozen=True)
class _Comparison:
    """This compares each of some rows (down) with each of some others (across)."""

    agreeing: np.ndarray
    """The fraction of the columns in which the two agree."""
    log_chance: np.ndarray
    """The logarithm of the chance that two different patients agree so well."""


def find_overlap(new: pd.DataFrame, earlier: pd.DataFrame, same_ids: Mapping[str, str]) -> Overlap:
    """Compare two cohorts' predictors, each by row ID. `same_ids` pairs new IDs with like earlier ones."""
    new_numbers, earlier_numbers = _comparable_numbers(new, earlier)
    if new_numbers.empty:
        return Overlap(new.index[:0], is_mostly_copied=False)
    new_values = new_numbers.to_numpy()
    earlier_values = earlier_numbers.to_numpy()
    spreads = (earlier_numbers.quantile(0.75) - earlier_numbers.quantile(0.25)).to_numpy()
    rounding = _Rounding.of(new_values, earlier_values)

    is_recognised = np.zeros(len(new), dtype=bool)
    highest_log_chance = np.log(_FALSE_MATCHES / (len(new) * len(earlier)))
    for leeway in _LEEWAYS:
        comparison = _compare(new_values, earlier_values, rounding, leeway * spreads)
        matches = (comparison.agreeing >= _LEAST_AGREEMENT) & (comparison.log_chance < highest_log_chance)
        is_recognised |= matches.any(axis=1)

    twins = _twins(new_values, earlier_values, rounding)
    new_places = new.index.get_indexer(list(same_ids))
    earlier_places = earlier.index.get_indexer(list(same_ids.values()))
    is_recognised[_confirmed_by_ids(twins, new_places, earlier_places)] = True

    twins_among_new = _twins(new_values, new_values, rounding)
    twins_among_earlier = _twins(earlier_values, earlier_values, rounding)
    return Overlap(new.index[is_recognised], _is_mostly_copied(twins, twins_among_new, twins_among_earlier))


def _comparable_numbers(new: pd.DataFrame, earlier: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Give both cohorts' values in the columns that are compared, with categories numbered."""
    shared = [name for name in new if name in earlier and new[name].notna().any()]
    both = pd.concat([new[shared], earlier[shared]], ignore_index=True)
    for name in both.select_dtypes(exclude="number"):
        codes, _ = pd.factorize(both[name].map(lambda value: str(value).casefold(), na_action="ignore"))
        both[name] = np.where(codes < 0, np.nan, codes)
    both = both.astype(float).replace([np.inf, -np.inf], np.nan)
    columns = unrelated_columns(both.iloc[len(new) :], _MOST_COLUMNS, _HIGHEST_CORRELATION)
    return both.iloc[: len(new)][columns], both.iloc[len(new) :][columns]


@dataclass(frozen=True)
class _Rounding:
    """This says how each column is rounded, in whichever cohort has it the more coarsely."""

    decimals: np.ndarray
    digits: np.ndarray
    """The number of significant digits."""

    @classmethod
    def of(cls, new: np.ndarray, earlier: np.ndarray) -> "_Rounding":
        decimals = np.full(new.shape[1], np.inf)
        digits = np.full(new.shape[1], _MOST_DIGITS)
        for values in (new, earlier):
            for count in range(_MOST_DIGITS + 1):
                has_these_decimals = _are_multiples(values, 10.0**-count)
                decimals[has_these_decimals] = np.minimum(decimals[has_these_decimals], count)
            for count in range(_FEWEST_DIGITS, _MOST_DIGITS):
                has_these_digits = _are_multiples(values, _last_digit(values, count))
                digits[has_these_digits] = np.minimum(digits[has_these_digits], count)
        return cls(decimals, digits)

    def tolerances(self, values: np.ndarray) -> np.ndarray:
        """Give for each value how far rounding may have moved it, which is half of its last digit."""
        last_digit = np.maximum(10.0**-self.decimals, _last_digit(values, self.digits))
        return last_digit / 2 + _RELATIVE_ERROR * np.abs(values)


def _last_digit(values: np.ndarray, digits: int | np.ndarray) -> np.ndarray:
    """Give what the last of so many significant digits is worth: 0.1 for the third digit of 12.3."""
    sizes = np.maximum(np.abs(values), _RELATIVE_ERROR)
    return 10.0 ** (np.floor(np.log10(sizes)) - digits + 1)


def _are_multiples(values: np.ndarray, step: float | np.ndarray) -> np.ndarray:
    """Tell for each column whether all its known values are whole multiples of the step."""
    steps = values / step
    is_whole = np.abs(steps - np.rint(steps)) <= _RELATIVE_ERROR * np.abs(steps)
    return np.all(is_whole | np.isnan(values), axis=0)


def _agree(values: np.ndarray, others: np.ndarray, tolerances: np.ndarray) -> np.ndarray:
    """Tell for each of one column's values which of the others it agrees with. Two gaps agree."""
    are_close = (others >= (values - tolerances)[:, None]) & (others <= (values + tolerances)[:, None])
    return are_close | np.outer(np.isnan(values), np.isnan(others))


def _compare(new: np.ndarray, earlier: np.ndarray, rounding: _Rounding, leeways: np.ndarray) -> _Comparison:
    """Compare all pairs of rows. The chances of agreeing in each column are multiplied."""
    column_count = new.shape[1]
    new_tolerances = rounding.tolerances(new) + leeways
    earlier_tolerances = rounding.tolerances(earlier) + leeways
    agreements = np.zeros((len(new), len(earlier)), np.uint8)
    log_chance = np.zeros(agreements.shape, np.float32)
    for column in range(column_count):
        agrees = _agree(new[:, column], earlier[:, column], new_tolerances[:, column])
        among_earlier = _agree(earlier[:, column], earlier[:, column], earlier_tolerances[:, column])
        chance_of_this_value = (agrees.sum(axis=1) - 1) / len(earlier)
        chance = np.maximum(chance_of_this_value, _rate_between_rows(among_earlier))
        chance[chance > _COMMON_VALUE] = 1
        # Any of the columns might have been the one that differs, which multiplies the chance.
        log_chance += np.where(agrees, np.log(chance, dtype=np.float32)[:, None], np.log(column_count))
        agreements += agrees
    return _Comparison(agreements / np.float32(column_count), log_chance)


def _rate_between_rows(agrees: np.ndarray) -> float:
    """Give the fraction of a cohort's pairs of rows that agree. One pair is added, so that it is never 0."""
    rows = len(agrees)
    agreeing_pairs = (agrees.sum() - rows) / 2
    pairs = rows * (rows - 1) / 2
    return float((agreeing_pairs + 1) / (pairs + 1))


def _twins(rows: np.ndarray, others: np.ndarray, rounding: _Rounding) -> np.ndarray:
    """Tell for each row which of the others agree with it in every column."""
    tolerances = rounding.tolerances(rows)
    twins = np.ones((len(rows), len(others)), dtype=bool)
    for column in range(rows.shape[1]):
        twins &= _agree(rows[:, column], others[:, column], tolerances[:, column])
    return twins


def _confirmed_by_ids(twins: np.ndarray, new_places: np.ndarray, earlier_places: np.ndarray) -> np.ndarray:
    """Give the new rows that have an earlier row's ID and values, if equal IDs do mean one patient here.

    They do if most rows with equal IDs are twins, and that is far more than among rows in general.
    """
    is_twin = twins[new_places, earlier_places]
    chance_of_a_twin = twins.mean()
    chance_of_so_many = binom.sf(is_twin.sum() - 1, len(is_twin), chance_of_a_twin)
    are_most = 2 * is_twin.sum() > len(is_twin)
    if are_most and chance_of_a_twin <= _COMMON_VALUE and chance_of_so_many < _CHANCE_WITH_IDS:
        return new_places[is_twin]
    return new_places[:0]


def _is_mostly_copied(twins: np.ndarray, among_new: np.ndarray, among_earlier: np.ndarray) -> bool:
    """Tell whether the cohorts have so many more twins between them than within that most rows are copies.

    Different patients are twins across two cohorts no more often than within them, on average. Each copied
    row adds one pair to that. The counts of pairs are taken to vary as Poisson counts do.
    """
    new_rows, earlier_rows = twins.shape
    rate = (_rate_between_rows(among_new) + _rate_between_rows(among_earlier)) / 2
    expected = rate * twins.size
    variance = expected * (1 + (new_rows / earlier_rows + earlier_rows / new_rows) / 2)
    copies = twins.sum() - expected
    most_have_a_twin = twins.any(axis=1).mean() > 1 / 2
    return bool(most_have_a_twin and copies > max(new_rows / 2, _STANDARD_ERRORS * np.sqrt(variance)))
