"""Neighbourhood grey tone difference: how far each voxel is from the mean of its neighbours."""

import numpy as np

from radnest.features.levels import Features, Levels

_COARSENESS_WHEN_FLAT = 1e6


def ngtdm(levels: Levels) -> Features:
    voxels, present = len(levels.ranks), len(levels.present)
    i, p, s = levels.present, levels.counts / voxels, _summed_differences(levels)
    gaps = np.abs(i[:, None] - i)
    both = p[:, None] + p
    weighted = p * s
    imbalance = np.abs((i * levels.counts)[:, None] - i * levels.counts).sum() / voxels
    return {
        "Busyness": weighted.sum() / imbalance if imbalance else 0.0,
        "Coarseness": 1 / weighted.sum() if weighted.any() else _COARSENESS_WHEN_FLAT,
        "Complexity": (gaps * (weighted[:, None] + weighted) / both).sum() / voxels,
        "Contrast": p @ gaps**2 @ p / (present * (present - 1)) * s.sum() / voxels if present > 1 else 0.0,
        "Strength": (both * gaps**2).sum() / s.sum() if s.any() else 0.0,
    }


def _summed_differences(levels: Levels) -> np.ndarray:
    """By level. A voxel without neighbours differs by nothing."""
    own, lattice = levels.present.take(levels.ranks - 1), levels.lattice
    offsets, count = lattice.offsets_all_around, lattice.neighbour_counts
    total = np.zeros(len(own), np.min_scalar_type(-len(offsets) * levels.span - 2**8))
    if levels.span == len(levels.present):
        for offset in offsets:
            total += levels.neighbours(offset)
    else:
        flat = np.zeros(len(levels.flat), total.dtype)
        flat[lattice.places] = own
        for offset in offsets:
            total += lattice.shifted(flat, offset)
    differences = np.abs(own * count - total) / np.maximum(count, 1)
    return np.bincount(levels.ranks, differences)[1:]
