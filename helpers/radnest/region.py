"""This module holds the region that is ready to be measured, and the boxes that cut regions out of arrays.

Preparing a scan gives a `Region`, and feature extraction takes one.
"""

from dataclasses import dataclass

import numpy as np

Box = tuple[slice, ...]
"""A rectangular part of an array, with one slice for each axis: `array[box]` is that part."""

WORDS = {"tumour": "the outline", "rim": "the rim", "edge": "the edge", "2d": "the largest slice"}
"""What messages call each region."""


@dataclass(frozen=True)
class Region:
    """A region holds the voxels that features are computed from. Arrays and spacing are in z, y, x order."""

    image: np.ndarray
    """The intensities in the region's box, with the padding that filters need."""
    mask: np.ndarray
    """The voxels whose intensities are measured."""
    outline: np.ndarray
    """The voxels whose shape is measured: the same, unless an intensity range took some out of `mask`."""
    spacing: tuple[float, ...]
    """The sides of a voxel in millimetres."""
    affine: np.ndarray | None = None
    """The 4 × 4 matrix that takes an x, y, z index to a position in the patient, if that is known."""


def whole(array: np.ndarray) -> Box:
    """Give the box that covers all of an array."""
    return tuple(slice(0, size) for size in array.shape)


def bounding_box(mask: np.ndarray, allow_empty: bool = False) -> Box:
    """Give the smallest box around the non-zero voxels of an array with any number of axes.

    An array of zeros raises an IndexError or, with `allow_empty`, gives a box of no size.

    The box is narrowed one axis at a time, starting with the axis that varies most slowly in memory. Each
    later step then looks only at what is left, so most of a large mask is read only once.
    """
    box = [slice(None)] * mask.ndim
    slowest_axis_first = np.argsort(np.abs(mask.strides))[::-1]
    for axis in slowest_axis_first:
        other_axes = tuple(other for other in range(mask.ndim) if other != axis)
        filled = np.flatnonzero(mask[tuple(box)].any(axis=other_axes))
        if len(filled) == 0:
            if allow_empty:
                return (slice(0, 0),) * mask.ndim
            raise IndexError("An empty mask has no bounding box.")
        box[axis] = slice(int(filled[0]), int(filled[-1]) + 1)
    return tuple(box)


def widened(box: Box, margins: np.ndarray | int, shape: tuple[int, ...]) -> Box:
    """Give the box with a margin on every side, as far as an array of this shape reaches.

    `margins` is in voxels, either one for all axes or one for each. A fraction is rounded up.
    """
    rounded_up = np.ceil(margins).astype(int)
    margin_by_axis = np.broadcast_to(rounded_up, len(box)).tolist()
    sides = []
    for side, margin, size in zip(box, margin_by_axis, shape, strict=True):
        start = max(side.start - margin, 0)
        stop = min(side.stop + margin, size)
        sides.append(slice(start, stop))
    return tuple(sides)


def spanning(one: Box, other: Box) -> Box:
    """Give the smallest box that holds both boxes."""
    sides = []
    for one_side, other_side in zip(one, other, strict=True):
        start = min(one_side.start, other_side.start)
        stop = max(one_side.stop, other_side.stop)
        sides.append(slice(start, stop))
    return tuple(sides)


def moved(box: Box, steps: list[int]) -> Box:
    """Give the box shifted by a number of voxels along each axis."""
    return tuple(slice(side.start + step, side.stop + step) for side, step in zip(box, steps, strict=True))
