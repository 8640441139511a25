"""This module fills the empty slices between those on which an outline was drawn."""

from itertools import pairwise

import numpy as np
from scipy import ndimage

from radnest.region import bounding_box


def fill_between_slices(mask: np.ndarray, spacing: tuple[float, ...], axis: int) -> np.ndarray:
    """Give the mask with each run of empty slices along the axis filled from the two slices that bound it.

    One shape changes evenly into the other: their signed distances to the edge are interpolated (Raya and
    Udupa 1990). Only pieces that lie over each other are joined, so that two lesions stay apart. The slices
    that were drawn do not change.
    """
    filled = mask > 0
    slices = np.moveaxis(filled[bounding_box(filled, allow_empty=True)], axis, 0)
    pixel_mm = np.delete(spacing, axis)
    drawn = np.flatnonzero(slices.any(axis=(1, 2)))
    for first, last in pairwise(drawn):
        overlap = slices[first] & slices[last]
        if last == first + 1 or not overlap.any():
            continue
        first_depth = _depth_inside(pieces_touching(slices[first], overlap), pixel_mm)
        last_depth = _depth_inside(pieces_touching(slices[last], overlap), pixel_mm)
        for between in range(first + 1, last):
            fraction = (between - first) / (last - first)
            slices[between] = (1 - fraction) * first_depth + fraction * last_depth > 0
    return filled


def has_a_lone_slice_beside_a_gap(mask: np.ndarray, axis: int) -> bool:
    """Tell whether slices were skipped and not filled: one has empty neighbours, and lies over the next."""
    slices = np.moveaxis(mask > 0, axis, 0)
    drawn = np.flatnonzero(slices.any(axis=(1, 2))).tolist()
    for first, last in pairwise(drawn):
        is_either_lone = first - 1 not in drawn or last + 1 not in drawn
        if last > first + 1 and is_either_lone and (slices[first] & slices[last]).any():
            return True
    return False


def pieces_touching(mask: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Give those connected pieces of a mask that share a voxel with the other mask."""
    numbers, _ = ndimage.label(mask, np.ones((3,) * mask.ndim))
    return np.isin(numbers, np.unique(numbers[mask & other]))


def _depth_inside(shape: np.ndarray, pixel_mm: np.ndarray) -> np.ndarray:
    """Give each pixel's distance to the shape's edge in mm, which is negative outside the shape."""
    padded = np.pad(shape, 1)
    inside = ndimage.distance_transform_edt(padded, pixel_mm)
    outside = ndimage.distance_transform_edt(~padded, pixel_mm)
    to_nearest_centre = (inside - outside)[1:-1, 1:-1]
    return to_nearest_centre - np.sign(to_nearest_centre) * pixel_mm.min() / 2
