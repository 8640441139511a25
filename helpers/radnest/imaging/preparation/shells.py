"""Regions at a distance in millimetres from the tumour's border, measured between voxel centres."""

import numpy as np
import scipy

from radnest.region import Box, bounding_box, widened

_ROUNDING_MM = 1e-4


def within(mask: np.ndarray, spacing: np.ndarray, distance_mm: float) -> np.ndarray:
    """The mask and all voxels this near to it."""
    if not mask.any():
        return mask
    return scipy.ndimage.distance_transform_edt(~mask, sampling=spacing) <= distance_mm + _ROUNDING_MM


def band(mask: np.ndarray, spacing: np.ndarray, inside_mm: float, outside_mm: float) -> np.ndarray:
    """From `inside_mm` within the border to `outside_mm` beyond it. The scan's edge is no border."""
    shallow = within(~mask, spacing, inside_mm) if inside_mm else ~mask
    return shallow & within(mask, spacing, outside_mm)


def surroundings(mask: np.ndarray, spacing: np.ndarray, distance_mm: float) -> tuple[Box, np.ndarray]:
    """`within` for a small mask in a large scan: a box, and the voxels in that box."""
    box = widened(bounding_box(mask), distance_mm / spacing, mask.shape)
    return box, within(mask[box] > 0, spacing, distance_mm)
