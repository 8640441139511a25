"""Neighbourhood grey tone difference: how far each voxel is from the mean of its neighbours."""

import numpy as np

from radnest.features.levels import Features, Levels
from radnest.protocol.measuring import ExtractionSettings

_COARSENESS_WHEN_FLAT = 1e6


def ngtdm(levels: Levels, settings: ExtractionSettings) -> Features:
    voxels, present = len(levels.ranks), len(levels.present)
    i, p, s = levels.present, levels.counts / voxels, _summed_differences(levels, settings.distances)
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


def _summed_differences(levels: Levels, distances: tuple[int, ...]) -> np.ndarray:
    """By level. A voxel without neighbours differs by nothing."""
    own = levels.present[levels.ranks - 1]
    flat = np.zeros(len(levels.flat), np.int32)
    flat[levels.lattice.places] = own
    no_gaps = levels.span == len(levels.present)
    total, count = np.zeros(len(own), np.int32), np.zeros(len(own), np.int16)
    for offset in levels.offsets_all_around(distances):
        neighbours = levels.neighbours(offset)
        total += neighbours if no_gaps else levels.lattice.shifted(flat, offset)
        count += neighbours > 0
    differences = np.abs(own * count - total) / np.maximum(count, 1)
    return np.bincount(levels.ranks, differences)[1:]
