"""This module tells from the rows' measurements which rows are too alike to be of different patients.

Each measurement is replaced by its smoothed rank among the rows, scaled to lie between 0 and 1. So no unit or
outlier has a say, and two unrelated rows differ by 1/6 in mean square. No outcome is looked at.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

_FEWEST_COLUMNS = 3
_FEWEST_ROWS = 12
_FEWEST_PAIRS = 8
_MEAN_SQUARE_BETWEEN_STRANGERS = 1 / 6
_NOTICEABLE_Z = 2
_STRONG_Z = 4
_MUCH_LESS = 0.6

_QUANTILES = np.linspace(0, 1, 21)
_NEIGHBOURS = 10
_STRANGERS_FROM = 4
"""A row's nearest four may be copies of it. The others show how close different patients come."""
_FALSE_PAIRS_IN_A_SHEET = 1e-4
_LARGEST_RELATIVE_DISTANCE = 0.15
"""Twins must also be this much closer than their nearest strangers, since real features are not normal."""
_FEWEST_COLUMNS_TO_FORGIVE_ONE = 6
_ROWS_AT_A_TIME = 1000


@dataclass(frozen=True)
class RankedRows:
    """These are the rows' measurements as ranks. Both arrays are rows by columns."""

    ranks: np.ndarray
    """NaN stands for a missing value."""
    coarseness: np.ndarray
    """The fraction of other rows that have the same value by chance. Equality is no closer than this."""

    @classmethod
    def of(cls, columns: Sequence[np.ndarray], rows: int) -> "RankedRows":
        """Rank these columns of numbers, each of which has at least two different values."""
        ranks = np.full((rows, len(columns)), np.nan)
        coarseness = ranks.copy()
        for place, column in enumerate(columns):
            is_known = ~np.isnan(column)
            values = column[is_known]
            distinct, which, counts = np.unique(values, return_inverse=True, return_counts=True)
            half_step = np.diff(distinct).min() / 2
            knots = np.quantile(values, _QUANTILES)
            lower = np.interp(values - half_step, knots, _QUANTILES)
            upper = np.interp(values + half_step, knots, _QUANTILES)
            ranks[is_known, place] = (lower + upper) / 2
            coarseness[is_known, place] = np.maximum(upper - lower, (counts[which] - 2) / len(values))
        return cls(ranks, coarseness)

    def only(self, rows: np.ndarray) -> "RankedRows":
        """Give some of the rows, with the ranks that they have among all."""
        return RankedRows(self.ranks[rows], self.coarseness[rows])

    def without(self, column: int) -> "RankedRows":
        """Give the rows without one of their columns."""
        return RankedRows(np.delete(self.ranks, column, axis=1), np.delete(self.coarseness, column, axis=1))


@dataclass(frozen=True)
class Likeness:
    """These are the mean squared differences of rows with one key, and of rows with neighbouring keys."""

    same: float
    neighbouring: float
    z: float
    """By how many standard errors the first lies below the second."""

    @property
    def is_noticeable(self) -> bool:
        """Whether rows with the same key are more alike than chance would usually make them."""
        return self.z > _NOTICEABLE_Z

    @property
    def is_strong(self) -> bool:
        """Whether rows with the same key are much alike, while those with neighbouring keys are strangers.

        That is so for a patient's number. It is not so for a measurement, whose neighbouring values go with
        rows that are just as alike as those with equal values.
        """
        are_strangers = self.neighbouring > _MUCH_LESS * _MEAN_SQUARE_BETWEEN_STRANGERS
        return self.z > _STRONG_Z and are_strangers and self.same < _MUCH_LESS * self.neighbouring


def likeness_within(keys: Sequence[object], rows: RankedRows) -> Likeness | None:
    """Measure how alike the rows with one key are, or give None if they are too few. None is no key."""
    if rows.ranks.shape[1] < _FEWEST_COLUMNS:
        return None
    codes, _ = pd.factorize(pd.Series(keys), sort=True)
    in_order = np.argsort(codes, kind="stable")
    in_order = in_order[codes[in_order] >= 0]
    squares = pd.DataFrame(np.diff(rows.ranks[in_order], axis=0) ** 2).mean(axis=1)
    is_same_key = np.diff(codes[in_order]) == 0
    same = squares[is_same_key].dropna()
    neighbouring = squares[~is_same_key].dropna()
    if min(len(same), len(neighbouring)) < _FEWEST_PAIRS:
        return None
    standard_error = np.sqrt(same.var() / len(same) + neighbouring.var() / len(neighbouring))
    z = (neighbouring.mean() - same.mean()) / max(standard_error, 1e-12)
    return Likeness(float(same.mean()), float(neighbouring.mean()), float(z))


def find_twins(rows: RankedRows) -> list[tuple[int, int]]:
    """Give the pairs of rows that are equal, or so nearly equal that chance cannot explain it.

    Features are correlated, so different patients can be close in many at once. The yardstick is therefore
    how much each row differs from its nearest other rows. Where there are enough columns, a pair may differ
    freely in one, so that a slip hides no twin. Gaps are passed over.
    """
    columns = rows.ranks.shape[1]
    places = np.flatnonzero(np.isnan(rows.ranks).sum(axis=1) <= columns / 2)
    if columns < _FEWEST_COLUMNS or len(places) < _FEWEST_ROWS:
        return []
    rows = rows.only(places)
    neighbours = _nearest_rows(rows.ranks)

    differences = rows.ranks[:, None] - rows.ranks[neighbours]  # Rows by neighbours by columns.
    from_strangers = np.nan_to_num(differences[:, _STRANGERS_FROM:]).reshape(-1, columns)
    spreads = np.linalg.svd(from_strangers, compute_uv=False) / np.sqrt(len(from_strangers))
    squares = differences**2 + rows.coarseness[:, None] * rows.coarseness[neighbours] / 6
    gaps = np.isnan(squares).sum(axis=2)
    squares = np.nan_to_num(squares)

    # Each column that is not compared is taken to have been the one that tells most.
    chance = _FALSE_PAIRS_IN_A_SHEET / (len(places) * _NEIGHBOURS / 2)
    limits = np.array([_distance_with_chance(spreads[lost:], chance) for lost in range(columns + 1)])
    are_twins = _are_too_close(squares, neighbours, limits[gaps])
    if columns >= _FEWEST_COLUMNS_TO_FORGIVE_ONE:
        limits = np.array(
            [_distance_with_chance(spreads[lost + 1 :], chance / columns) for lost in range(columns + 1)]
        )
        without_the_largest = np.sort(squares, axis=2)[:, :, :-1]
        are_twins |= _are_too_close(without_the_largest, neighbours, limits[gaps])

    twins = set()
    for row, nth in zip(*np.nonzero(are_twins), strict=True):
        first, second = sorted([int(places[row]), int(places[neighbours[row, nth]])])
        twins.add((first, second))
    return sorted(twins)


def _distance_with_chance(spreads: np.ndarray, chance: float) -> float:
    """Give a distance within which two neighbouring strangers lie with no more than this chance.

    Their difference is taken as normal, with these standard deviations along its principal axes. On the first
    m axes alone, the chance is at most the density at zero times the volume of a ball of radius d, which is
    d^m / (2^(m/2) Γ(m/2 + 1) σ1 ... σm). Each m gives a safe d, and the largest is taken.
    """
    distances = [0.0]
    log_product = 0.0
    for m, spread in enumerate(spreads[spreads > 0], 1):
        log_product += math.log(spread)
        log_denominator = m / 2 * math.log(2) + math.lgamma(m / 2 + 1) + log_product
        distances.append(math.exp((math.log(chance) + log_denominator) / m))
    return max(distances)


def _are_too_close(squares: np.ndarray, neighbours: np.ndarray, limit: np.ndarray) -> np.ndarray:
    """Tell which neighbours lie within the limit. It shrinks where the rows are more crowded than usual."""
    distances = np.sqrt(squares.sum(axis=2))
    to_a_stranger = np.sort(distances, axis=1)[:, _STRANGERS_FROM]
    usual = np.median(to_a_stranger)
    room = np.minimum(to_a_stranger[:, None], to_a_stranger[neighbours])
    return (distances * usual < limit * np.minimum(room, usual)) & (
        distances < _LARGEST_RELATIVE_DISTANCE * room
    )


def _nearest_rows(ranks: np.ndarray) -> np.ndarray:
    """Give the places of each row's nearest rows, the nearest first."""
    centred = np.nan_to_num(ranks - 0.5)
    lengths = (centred**2).sum(axis=1)
    neighbours = np.empty((len(centred), _NEIGHBOURS), dtype=int)
    for start in range(0, len(centred), _ROWS_AT_A_TIME):
        block = np.arange(start, min(start + _ROWS_AT_A_TIME, len(centred)))
        squared = lengths - 2 * centred[block] @ centred.T  # A row's own length would change no order.
        squared[np.arange(len(block)), block] = np.inf
        nearest = np.argpartition(squared, _NEIGHBOURS - 1, axis=1)[:, :_NEIGHBOURS]
        order = np.argsort(np.take_along_axis(squared, nearest, axis=1), axis=1)
        neighbours[block] = np.take_along_axis(nearest, order, axis=1)
    return neighbours
