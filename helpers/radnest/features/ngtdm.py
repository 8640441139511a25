"""Features of the neighbourhood grey tone difference matrix (NGTDM), after Amadasun and King (1989).

They describe how far voxels lie from the mean of their neighbours. For each grey level i, p is the fraction
of voxels at that level, and s is the sum of those voxels' absolute differences from their neighbours' mean.
"""

import numpy as np

from radnest.features.formulas import Features
from radnest.features.levels import GreyLevels

# PyRadiomics' stand-in for the infinite coarseness of a uniform region.
_COARSENESS_WHEN_UNIFORM = 1e6


def ngtdm_features(levels: GreyLevels) -> Features:
    """Give PyRadiomics' five NGTDM features. Coarseness aside, one that would divide by zero is 0."""
    voxel_count = len(levels.ranks)
    level_count = len(levels.present)
    i = levels.present
    p = levels.counts / voxel_count
    s = _summed_differences(levels)
    ps = p * s

    # These have a cell for every pair of levels.
    level_gaps = np.abs(i[:, None] - i)
    p_of_both = p[:, None] + p
    ps_of_both = ps[:, None] + ps
    level_totals = i * levels.counts
    total_gaps = np.abs(level_totals[:, None] - level_totals)

    busyness = 0.0
    if total_gaps.any():
        busyness = ps.sum() / (total_gaps.sum() / voxel_count)
    coarseness = _COARSENESS_WHEN_UNIFORM
    if ps.any():
        coarseness = 1 / ps.sum()
    contrast = 0.0
    if level_count > 1:
        mean_squared_gap = p @ level_gaps**2 @ p / (level_count * (level_count - 1))
        contrast = mean_squared_gap * s.sum() / voxel_count
    strength = 0.0
    if s.any():
        strength = (p_of_both * level_gaps**2).sum() / s.sum()
    return {
        "Busyness": busyness,
        "Coarseness": coarseness,
        "Complexity": (level_gaps * ps_of_both / p_of_both).sum() / voxel_count,
        "Contrast": contrast,
        "Strength": strength,
    }


def _summed_differences(levels: GreyLevels) -> np.ndarray:
    """Give s for each level that occurs. A voxel without neighbours differs by nothing."""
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

    neighbour_count = neighbourhood.neighbour_counts
    differences = np.abs(own_level * neighbour_count - neighbour_sum) / np.maximum(neighbour_count, 1)
    return np.bincount(levels.ranks, differences)[1:]
