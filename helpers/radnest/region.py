"""A region ready to be measured: what preparing hands to feature extraction."""

from dataclasses import dataclass

import numpy as np

Box = tuple[slice, ...]

WORDS = {"tumour": "the outline", "rim": "the rim", "edge": "the edge", "2d": "the largest slice"}
"""What messages call each region."""


@dataclass(frozen=True)
class Region:
    """Arrays and spacing are in z, y, x order."""

    image: np.ndarray
    """The region's box with the padding that filters need."""
    mask: np.ndarray
    """The voxels whose intensities are measured."""
    outline: np.ndarray
    """The voxels whose shape is measured: the same, unless an intensity range took some out of `mask`."""
    spacing: tuple[float, ...]


def whole(array: np.ndarray) -> Box:
    return tuple(slice(0, size) for size in array.shape)


def bounding_box(mask: np.ndarray) -> Box:
    """The smallest box around a mask that is not empty. Reads most of a large mask only once."""
    box = [slice(None)] * mask.ndim
    for axis in np.argsort(np.abs(mask.strides))[::-1]:
        others = tuple(other for other in range(mask.ndim) if other != axis)
        filled = np.flatnonzero(mask[tuple(box)].max(axis=others))
        box[axis] = slice(int(filled[0]), int(filled[-1]) + 1)
    return tuple(box)


def widened(box: Box, margins: np.ndarray | int, shape: tuple[int, ...]) -> Box:
    """The box with margins in voxels, as far as an array of this shape reaches."""
    whole = np.broadcast_to(np.ceil(margins).astype(int), len(box)).tolist()
    return tuple(
        slice(max(side.start - margin, 0), min(side.stop + margin, size))
        for side, margin, size in zip(box, whole, shape, strict=True)
    )


def spanning(one: Box, other: Box) -> Box:
    return tuple(slice(min(a.start, b.start), max(a.stop, b.stop)) for a, b in zip(one, other, strict=True))


def moved(box: Box, steps: list[int]) -> Box:
    return tuple(slice(side.start + step, side.stop + step) for side, step in zip(box, steps, strict=True))
