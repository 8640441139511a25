"""This module tells which planes of contours are neighbours, and which have empty slices between them.

An RTSTRUCT does not say how far apart its slices were. A wide gap may be the step of a coarser series, to be
filled in, or the space between two lesions, to be left empty.
"""

from statistics import median_low

import numpy as np

_MAX_PLANE_SPACING_MM = 10.5
"""Planes that lie further apart are never neighbours."""
_SKIPPED_PLANE_GAP = 1.5
"""A gap of more than this many plane spacings means that a plane was left without a contour."""
_SAME_GAP = 0.1
"""Two gaps are equal if they differ by less than this fraction."""
_GAPS_IN_A_RUN = 3


def reach_of_planes(
    gaps_mm: np.ndarray, overlaps: np.ndarray, slice_spacing_mm: float, on_slices: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Give whether each gap lies between neighbours, and how many millimetres each plane's shape reaches.

    `overlaps` tells for each gap whether the shapes on its two sides overlap, and `on_slices` whether all
    the planes are slices of the scan. A run of equal gaps is a stretch of thicker slices, however wide.
    """
    spacing_mm = _plane_spacing(gaps_mm, overlaps, slice_spacing_mm, on_slices)
    are_neighbours = gaps_mm <= _SKIPPED_PLANE_GAP * spacing_mm
    reach_mm = np.full(len(gaps_mm) + 1, spacing_mm)
    for first in range(len(gaps_mm) - _GAPS_IN_A_RUN + 1):
        end = first + _GAPS_IN_A_RUN
        run = gaps_mm[first:end]
        if _are_equal(run) and run.max() < _MAX_PLANE_SPACING_MM and overlaps[first:end].any():
            are_neighbours[first:end] = True
            reach_mm[first : end + 1] = np.median(run)
    return are_neighbours, reach_mm


def _plane_spacing(
    gaps_mm: np.ndarray, overlaps: np.ndarray, slice_spacing_mm: float, on_slices: bool
) -> float:
    """Give the distance between the slices on which the contours were drawn."""
    within_lesions = gaps_mm[overlaps & (gaps_mm < _MAX_PLANE_SPACING_MM)]
    if len(within_lesions) == 0:
        return float(slice_spacing_mm)
    are_evenly_spaced = len(within_lesions) > 1 and _are_equal(within_lesions)
    if on_slices and not are_evenly_spaced:
        return float(slice_spacing_mm)
    # The smallest gap decides, unless it is a stray one that is narrower than any slice.
    narrowest_credible_mm = min(slice_spacing_mm, median_low(within_lesions))
    return float(max(within_lesions.min(), narrowest_credible_mm))


def _are_equal(gaps_mm: np.ndarray) -> bool:
    return bool(np.ptp(gaps_mm) < _SAME_GAP * gaps_mm.min())
