"""Box-counting dimensions of the outline, its shell and its grey values, and lacunarity.

Arrays are cropped to the mask's box, boxes are anchored at its corner, and sizes are in voxels.
"""

from collections.abc import Sequence

import numpy as np
import scipy
from numpy.typing import ArrayLike

from radnest.features.levels import Features

FEWEST_SIZES = 3
_AVERAGED_SIZES = (1, 2, 3, 4)
_GREYS = 256


def outline_dimensions(mask: np.ndarray, averaged: bool) -> Features:
    solid, shell = (box_counts(part, averaged) for part in (mask, mask & ~scipy.ndimage.binary_erosion(mask)))
    return {
        **_fit("binROI3D_Db_", "D", list(solid), list(solid.values())),
        **_fit("surfROI3D_Ds_", "D", list(shell), list(shell.values())),
    }


def box_counts(mask: np.ndarray, averaged: bool) -> dict[int, float]:
    """For each size of box, how many touch the mask."""
    sizes = _AVERAGED_SIZES if averaged else _doublings(1, mask)
    count = _mean_boxes_over_offsets if averaged else _boxes_on_one_grid
    return {size: count(mask, size) for size in sizes}


def grey_dimensions(image: np.ndarray, mask: np.ndarray) -> Features:
    """Differential box counting, and the lacunarity of the boxes' mean intensities."""
    greys, places = _scaled(image[mask].astype(np.float64)), np.nonzero(mask)
    sizes = sorted(_doublings(2, mask) + _doublings(3, mask))
    counts, lacunarities = [], []
    for size in sizes:
        boxes = _box_numbers(places, mask.shape, size)
        voxels = np.bincount(boxes)
        counts.append(_grey_boxes(greys, boxes, voxels > 0, height=_GREYS * size / max(mask.shape)))
        masses = np.bincount(boxes, greys + 1) / np.maximum(voxels, 1)
        lacunarities.append(len(greys) * (voxels @ masses**2) / (voxels @ masses) ** 2)
    return {
        **_fit("grayROI3D_dbc_", "D", sizes, counts),
        "gray3D_lac_nonoverlap_mean": float(np.mean(lacunarities)) if len(sizes) >= FEWEST_SIZES else np.nan,
        **_fit("gray3D_lac_nonoverlap_", "slope_loglac_vs_log1s", sizes, lacunarities),
    }


def _doublings(first: int, mask: np.ndarray) -> list[int]:
    """first, 2 × first, 4 × first, ... up to half the longest side."""
    return [first << power for power in range((max(mask.shape) // (2 * first)).bit_length())]


def _boxes_on_one_grid(mask: np.ndarray, size: int) -> float:
    for axis, side in enumerate(mask.shape):
        mask = np.logical_or.reduceat(mask, np.arange(0, side, size), axis)
    return float(np.count_nonzero(mask))


def _mean_boxes_over_offsets(mask: np.ndarray, size: int) -> float:
    """Every place of a box belongs to exactly one of the size³ grids, so one dilation counts them all."""
    touched = np.pad(mask, (0, size - 1))
    for axis in range(3):
        planes = np.moveaxis(touched, axis, 0)
        for _ in range(size - 1):
            planes[1:] |= planes[:-1]
    return float(np.count_nonzero(touched) / size**3)


def _scaled(values: np.ndarray) -> np.ndarray:
    """The 1st to 99th percentile as 0 to 255. A range that is mere rounding is not stretched."""
    low, high = np.percentile(values, [1, 99])
    if high - low <= 1e-9 * max(abs(low), abs(high)):
        return np.zeros_like(values)
    return (values.clip(low, high) - low) / (high - low) * (_GREYS - 1)


def _box_numbers(places: tuple[np.ndarray, ...], shape: tuple[int, ...], size: int) -> np.ndarray:
    z, y, x = (np.arange(side) // size for side in shape)
    width, height = x[-1] + 1, y[-1] + 1
    return (z * height * width)[places[0]] + (y * width)[places[1]] + x[places[2]]


def _grey_boxes(greys: np.ndarray, boxes: np.ndarray, filled: np.ndarray, height: float) -> float:
    highest, lowest = np.zeros(len(filled)), np.full(len(filled), np.inf)
    np.maximum.at(highest, boxes, greys)
    np.minimum.at(lowest, boxes, greys)
    return float((np.floor(highest[filled] / height) - np.floor(lowest[filled] / height) + 1).sum())


def _fit(stem: str, slope_name: str, sizes: Sequence[int], values: ArrayLike) -> Features:
    """Least squares of ln(value) on ln(1/size). A level line has no R²."""
    names = [stem + name for name in (slope_name, "r2", "se", "yint")]
    if len(sizes) < FEWEST_SIZES:
        return dict.fromkeys(names, np.nan)
    x, y = -np.log(sizes), np.log(values)
    dx, dy = x - x.mean(), y - y.mean()
    slope = dx @ dy / (dx @ dx)
    unexplained = np.square(dy - slope * dx).sum()
    r2 = 1 - unexplained / (dy @ dy) if np.ptp(y) > 1e-12 else np.nan
    error = np.sqrt(unexplained / (len(x) - 2) / (dx @ dx))
    return dict(zip(names, map(float, (slope, r2, error, y.mean() - slope * x.mean())), strict=True))
