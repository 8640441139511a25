"""Cutting out the kernels of many voxels at once, and finding neighbours within them.

A *batch* of kernels is an array with the axes z, y, x and kernel. The kernel comes last, so that NumPy treats
one place in thousands of kernels with a single fast loop.
"""

from collections.abc import Iterator
from math import prod

import numpy as np

from radnest.features.neighbours import Direction
from radnest.region import Box

# A batch has about this many voxels, which keeps its arrays in the processor's cache and bounds the memory.
_VOXELS_AT_ONCE = 2**16


def kernel_shape(radius: int, slice_axis: int | None) -> tuple[int, ...]:
    """Give a kernel's sides in voxels. If textures are kept within slices, it is one slice thick."""
    sides = [2 * radius + 1] * 3
    if slice_axis is not None:
        sides[slice_axis] = 1
    return tuple(sides)


def batches_of_kernels(
    voxels: np.ndarray, centres: np.ndarray, shape: tuple[int, ...], blank: float
) -> Iterator[np.ndarray]:
    """Yield the kernels around the voxels that the mask `centres` marks, in the order of `voxels[centres]`.

    Where a kernel reaches beyond the array, it holds `blank`.
    """
    # With this border, a kernel's first corner has the index that its centre had without it.
    border = [(side // 2, side // 2) for side in shape]
    with_border = np.pad(voxels, border, constant_values=blank)
    corners = np.flatnonzero(np.pad(centres, [(0, side - 1) for side in shape]))
    from_corner = np.ravel_multi_index(tuple(np.indices(shape)), with_border.shape)

    batch_size = _VOXELS_AT_ONCE // prod(shape) + 1
    for first in range(0, len(corners), batch_size):
        yield with_border.take(from_corner[..., None] + corners[first : first + batch_size])


def ends_of_steps(step: Direction, batch: np.ndarray) -> tuple[Box, Box]:
    """Give the part of a kernel from which this step stays within it, and the part where it then arrives."""
    starts = []
    ends = []
    for length, side in zip(step, batch.shape[:3], strict=True):
        starts.append(slice(max(-length, 0), side - max(length, 0)))
        ends.append(slice(max(length, 0), side - max(-length, 0)))
    return tuple(starts), tuple(ends)


def as_rows(batch: np.ndarray, number_type: type = np.float64) -> np.ndarray:
    """Give a batch, or a part of one, with a row for each kernel, which is what formulas take."""
    return np.ascontiguousarray(batch.reshape(-1, batch.shape[-1]).T, number_type)
