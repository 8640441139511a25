"""Masks that reach some millimetres from a tumour's border. Distances are between voxel centres."""

import numpy as np
import scipy

from radnest.region import Box, bounding_box, widened

# A voxel at exactly the distance is within it, however the file rounded its voxel size.
_ROUNDING_MM = 1e-4


def band_around_border(
    mask: np.ndarray, spacing: np.ndarray, inside_mm: float, outside_mm: float
) -> np.ndarray:
    """Give the voxels from `inside_mm` within the mask's border to `outside_mm` beyond it.

    Where the mask meets the edge of the array, it has no border.
    """
    not_too_deep = ~mask
    if inside_mm > 0:
        not_too_deep = _dilated(~mask, spacing, inside_mm)
    return not_too_deep & _dilated(mask, spacing, outside_mm)


def surroundings(mask: np.ndarray, spacing: np.ndarray, distance_mm: float) -> tuple[Box, np.ndarray]:
    """Find the voxels in or near a small mask in a large scan: a box, and a mask of them within that box."""
    box = widened(bounding_box(mask), distance_mm / spacing, mask.shape)
    return box, _dilated(mask[box] > 0, spacing, distance_mm)


def _dilated(mask: np.ndarray, spacing: np.ndarray, distance_mm: float) -> np.ndarray:
    """Give the mask together with all voxels within this distance of it."""
    if not mask.any():
        return mask
    distances = scipy.ndimage.distance_transform_edt(~mask, sampling=spacing)
    return distances <= distance_mm + _ROUNDING_MM
