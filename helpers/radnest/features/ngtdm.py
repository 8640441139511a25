"""Features of the neighbourhood grey tone difference matrix (NGTDM), after Amadasun and King (1989).

They describe how far voxels lie from the mean of their neighbours. For each grey level i, p is the fraction
of voxels at that level, and s is the sum of those voxels' absolute differences from their neighbours' mean.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from radnest.features.formulas import Features, ratio
from radnest.features.levels import GreyLevels

# PyRadiomics' stand-in for the infinite coarseness of a uniform region.
_COARSENESS_WHEN_UNIFORM = 1e6


@dataclass(frozen=True)
class ToneDifferences:
    """A stack of these matrices. Each array has a row for each, and a column for each level that occurs."""

    i: np.ndarray
    counts: np.ndarray
    """The number of voxels at each level."""
    s: np.ndarray

    @cached_property
    def voxel_count(self) -> np.ndarray:
        """Each matrix's number of voxels."""
        return self.counts.sum(axis=1)

    @cached_property
    def p(self) -> np.ndarray:
        """The fraction of voxels at each level."""
        return self.counts / self.voxel_count[:, None]

    @cached_property
    def ps(self) -> np.ndarray:
        """The product of p and s at each level."""
        return self.p * self.s

    def over_pairs(self, combine: np.ufunc, values: np.ndarray) -> np.ndarray:
        """Combine the values of every two different levels, as by adding them. Each pair comes once."""
        lower, higher = self._pairs_of_columns
        return combine(values.take(higher, axis=1), values.take(lower, axis=1))

    @cached_property
    def level_gaps(self) -> np.ndarray:
        """The distance between the two levels of each pair."""
        return np.abs(self.over_pairs(np.subtract, self.i))

    @cached_property
    def _pairs_of_columns(self) -> tuple[np.ndarray, ...]:
        columns = np.arange(self.i.shape[1])
        return np.nonzero(columns[:, None] < columns)


def _sum_both_ways(terms: np.ndarray) -> np.ndarray:
    """Add up a term for each pair of levels. The formulas count a pair twice, once in each order."""
    return 2 * terms.sum(axis=1)


def _busyness(tones: ToneDifferences) -> np.ndarray:
    # Whole counts, unlike fractions, leave no rounding where two levels' totals are equal.
    total_gaps = np.abs(tones.over_pairs(np.subtract, tones.i * tones.counts))
    return ratio(tones.ps.sum(axis=1), _sum_both_ways(total_gaps) / tones.voxel_count, if_undefined=0.0)


def _coarseness(tones: ToneDifferences) -> np.ndarray:
    return ratio(np.ones(len(tones.i)), tones.ps.sum(axis=1), if_undefined=_COARSENESS_WHEN_UNIFORM)


def _complexity(tones: ToneDifferences) -> np.ndarray:
    terms = tones.level_gaps * tones.over_pairs(np.add, tones.ps) / tones.over_pairs(np.add, tones.p)
    return _sum_both_ways(terms) / tones.voxel_count


def _contrast(tones: ToneDifferences) -> np.ndarray:
    level_count = tones.i.shape[1]
    squared_gaps = _sum_both_ways(tones.over_pairs(np.multiply, tones.p) * tones.level_gaps**2)
    mean_squared_gap = squared_gaps / max(level_count * (level_count - 1), 1)
    return mean_squared_gap * tones.s.sum(axis=1) / tones.voxel_count


def _strength(tones: ToneDifferences) -> np.ndarray:
    squared_gaps = _sum_both_ways(tones.over_pairs(np.add, tones.p) * tones.level_gaps**2)
    return ratio(squared_gaps, tones.s.sum(axis=1), if_undefined=0.0)


NGTDM_FORMULAS: dict[str, Callable[[ToneDifferences], np.ndarray]] = {
    "Busyness": _busyness,
    "Coarseness": _coarseness,
    "Complexity": _complexity,
    "Contrast": _contrast,
    "Strength": _strength,
}
"""Each feature's formula, which gives a value for each matrix of a stack."""


def ngtdm_features(levels: GreyLevels) -> Features:
    """Give PyRadiomics' five NGTDM features. Coarseness aside, one that would divide by zero is 0."""
    s = _summed_differences(levels)
    tones = ToneDifferences(levels.present[None], levels.counts[None], s[None])
    return {name: formula(tones).item() for name, formula in NGTDM_FORMULAS.items()}


def difference_from_neighbours(
    level: np.ndarray, their_sum: np.ndarray, their_count: np.ndarray
) -> np.ndarray:
    """Give each voxel's absolute difference from its neighbours' mean level. Without neighbours, it is 0."""
    return np.abs(level * their_count - their_sum) / np.maximum(their_count, 1)


def _summed_differences(levels: GreyLevels) -> np.ndarray:
    """Give s for each level that occurs."""
    neighbourhood = levels.neighbourhood
    offsets = neighbourhood.offsets_all_around
    own_level = levels.present.take(levels.ranks - 1)

    # Adding is fastest in the smallest signed type that holds the sum. It must hold the 16-bit ranks too.
    largest_sum = len(offsets) * levels.highest
    sum_type = np.promote_types(np.min_scalar_type(-largest_sum - 1), np.int16)
    neighbour_sum = np.zeros(len(own_level), sum_type)
    if levels.highest == len(levels.present):
        # Every level occurs, so ranks are levels, and the neighbours that other classes looked up will do.
        for offset in offsets:
            neighbour_sum += levels.neighbour_ranks(offset)
    else:
        flat_levels = np.zeros(len(levels.flat_ranks), sum_type)
        flat_levels[neighbourhood.positions] = own_level
        for offset in offsets:
            neighbour_sum += neighbourhood.values_at(flat_levels, offset)

    differences = difference_from_neighbours(own_level, neighbour_sum, neighbourhood.neighbour_counts)
    return np.bincount(levels.ranks, differences)[1:]
