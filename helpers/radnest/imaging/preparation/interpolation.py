"""Resampling between grids with parallel axes: one small matrix an axis.

This gives ITK's values, with 12 multiplications a voxel done by BLAS in place of 64 look-ups.
"""

from collections.abc import Sequence

import numpy as np
import scipy

SPLINE_REACH = 24
"""A voxel this far away changes a cubic spline's value by 0.268 ** 24 of its own, which is 2e-14."""


def interpolate(voxels: np.ndarray, positions: Sequence[np.ndarray], cubic: bool) -> np.ndarray:
    """Values at all combinations of three axes' positions, which are given in voxels."""
    z, y, x = (
        (_cubic if cubic else _linear)(where, size).astype(voxels.dtype)
        for where, size in zip(positions, voxels.shape, strict=True)
    )
    in_plane = y @ (voxels @ x.T)
    return np.tensordot(z, in_plane, axes=1)


def _linear(positions: np.ndarray, size: int) -> np.ndarray:
    return np.maximum(1 - np.abs(positions.clip(0, size - 1)[:, None] - np.arange(size)), 0)


def _cubic(positions: np.ndarray, size: int) -> np.ndarray:
    """B-spline weights, mirrored at the ends, with the spline's prefilter folded in."""
    if size == 1:
        return np.ones((len(positions), 1))
    knots = np.floor(positions).astype(int)[:, None] + np.arange(-1, 3)
    gaps = np.abs(positions[:, None] - knots)
    basis = ((2 - gaps) ** 3 - 4 * np.maximum(1 - gaps, 0) ** 3) / 6
    mirrored = size - 1 - np.abs(knots % (2 * size - 2) - (size - 1))
    prefilter = scipy.ndimage.spline_filter1d(np.eye(size), axis=0, mode="mirror")
    prefilter[np.abs(prefilter) < 1e-20] = 0
    return np.einsum("pk,pkv->pv", basis, prefilter[mirrored])
