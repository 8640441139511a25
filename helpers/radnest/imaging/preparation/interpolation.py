"""Interpolating between two grids with parallel axes, by one small matrix for each axis.

This gives ITK's values. For a cubic spline it takes 12 multiplications a voxel, done by BLAS, in place of 64
look-ups.
"""

from collections.abc import Sequence

import numpy as np
import scipy

SPLINE_REACH = 24
"""A voxel this far away changes a cubic spline's value by 0.268 ** 24 of its own, which is 2e-14."""

# Smaller weights change no result, and would lead to subnormal numbers, which are slow.
_NEGLIGIBLE_WEIGHT = 1e-20


def interpolate(voxels: np.ndarray, positions: Sequence[np.ndarray], cubic: bool) -> np.ndarray:
    """Give the values at all combinations of positions along z, y and x, which are measured in voxels.

    The interpolation is by a cubic B-spline, or else linear.
    """
    weights_for = _linear_weights
    if cubic:
        weights_for = _cubic_weights
    weights_by_axis = []
    for along_axis, size in zip(positions, voxels.shape, strict=True):
        weights_by_axis.append(weights_for(along_axis, size).astype(voxels.dtype))
    along_z, along_y, along_x = weights_by_axis
    within_planes = along_y @ (voxels @ along_x.T)
    return np.tensordot(along_z, within_planes, axes=1)


def _linear_weights(positions: np.ndarray, size: int) -> np.ndarray:
    """Give each voxel's weight for each position (positions by voxels). The end voxels repeat outwards."""
    distances = np.abs(positions.clip(0, size - 1)[:, None] - np.arange(size))
    return np.maximum(1 - distances, 0)


def _cubic_weights(positions: np.ndarray, size: int) -> np.ndarray:
    """Give each voxel's weight for each position (positions by voxels). The line is mirrored at its ends.

    A position's value is a weighted sum of the spline's coefficients at the four nearest knots. Those
    coefficients are themselves weighted sums of the voxels (the prefilter), and both are folded into one.
    """
    if size == 1:
        return np.ones((len(positions), 1))
    knots = np.floor(positions).astype(int)[:, None] + np.array([-1, 0, 1, 2])
    distances = np.abs(positions[:, None] - knots)
    b_spline = ((2 - distances) ** 3 - 4 * np.maximum(1 - distances, 0) ** 3) / 6

    last = size - 1
    mirrored_knots = last - np.abs(knots % (2 * last) - last)
    prefilter = scipy.ndimage.spline_filter1d(np.eye(size), axis=0, mode="mirror")
    prefilter[np.abs(prefilter) < _NEGLIGIBLE_WEIGHT] = 0
    # The letters stand for positions, knots and voxels.
    return np.einsum("pk,pkv->pv", b_spline, prefilter[mirrored_knots])
