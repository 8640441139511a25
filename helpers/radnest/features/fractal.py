"""The box-counting dimensions of an outline, of its shell and of its intensities, and their lacunarity.

A shape of dimension D is covered by a number of boxes of size s that is proportional to (1/s)^D. So D is the
slope of ln(count) against ln(1/s). Arrays must be cropped to the mask's bounding box. The grids of boxes
start at its corner, and sizes are in voxels.
"""

from collections.abc import Sequence

import numpy as np
import scipy
from numpy.typing import ArrayLike

from radnest.features.formulas import Features

FEWEST_SIZES = 3
"""A line is fitted only through this many box sizes or more. With fewer, its features are NaN."""

_AVERAGED_SIZES = (1, 2, 3, 4)
_GREY_VALUES = 256
_GREY_PERCENTILES = (1, 99)
# A range of intensities below this fraction of their size, or of logarithms below that, is only rounding.
_INTENSITY_ROUNDING = 1e-9
_LOGARITHM_ROUNDING = 1e-12


def outline_dimensions(mask: np.ndarray, averaged: bool) -> Features:
    """Give the box-counting dimensions of the mask and of its shell: its voxels that face the outside."""
    shell = mask & ~scipy.ndimage.binary_erosion(mask)
    features: Features = {}
    for prefix, voxels in [("binROI3D_Db_", mask), ("surfROI3D_Ds_", shell)]:
        counts = box_counts(voxels, averaged)
        features |= _fit_log_log(prefix, "D", list(counts), list(counts.values()))
    return features


def box_counts(mask: np.ndarray, averaged: bool) -> dict[int, float]:
    """Count, for each size of box, the boxes that touch the mask.

    If `averaged`, the sizes are 1 to 4, and each count is the mean over every way to shift the grid.
    Otherwise they are 1, 2, 4, ... up to half the longest side, on one grid.
    """
    if averaged:
        return {size: _mean_count_over_grids(mask, size) for size in _AVERAGED_SIZES}
    return {size: _count_on_one_grid(mask, size) for size in _doubling_sizes(1, mask)}


def grey_dimensions(image: np.ndarray, mask: np.ndarray) -> Features:
    """Give the dimension of the intensities by differential box counting, and their lacunarity.

    The box sizes are 2, 3, 4, 6, 8, 12, ... up to half the longest side.
    """
    greys = _to_grey_values(image[mask].astype(np.float64))
    coordinates = np.nonzero(mask)
    sizes = sorted(_doubling_sizes(2, mask) + _doubling_sizes(3, mask))
    counts = []
    lacunarities = []
    for size in sizes:
        box_of_voxel = _box_numbers(coordinates, mask.shape, size)
        voxels_in_box = np.bincount(box_of_voxel)
        # A box is the same fraction of the range of grey values as it is of the longest side.
        height = _GREY_VALUES * size / max(mask.shape)
        counts.append(_differential_count(greys, box_of_voxel, voxels_in_box, height))
        lacunarities.append(_lacunarity(greys, box_of_voxel, voxels_in_box))

    mean_lacunarity = np.nan
    if len(sizes) >= FEWEST_SIZES:
        mean_lacunarity = float(np.mean(lacunarities))
    return {
        **_fit_log_log("grayROI3D_dbc_", "D", sizes, counts),
        "gray3D_lac_nonoverlap_mean": mean_lacunarity,
        **_fit_log_log("gray3D_lac_nonoverlap_", "slope_loglac_vs_log1s", sizes, lacunarities),
    }


def _doubling_sizes(first: int, mask: np.ndarray) -> list[int]:
    """List first, 2 × first, 4 × first, ... up to half the mask's longest side."""
    sizes = []
    size = first
    while 2 * size <= max(mask.shape):
        sizes.append(size)
        size *= 2
    return sizes


def _count_on_one_grid(mask: np.ndarray, size: int) -> float:
    is_touched = mask
    for axis, side in enumerate(mask.shape):
        box_starts = np.arange(0, side, size)
        is_touched = np.logical_or.reduceat(is_touched, box_starts, axis)
    return float(np.count_nonzero(is_touched))


def _mean_count_over_grids(mask: np.ndarray, size: int) -> float:
    """Give the mean number of touching boxes over all size³ shifts of the grid.

    Every possible place of a box belongs to exactly one of those grids. So the total over the grids is the
    number of places at which a box touches the mask, which is the size of the mask dilated by one box.
    """
    is_touched = np.pad(mask, (0, size - 1))
    for axis in range(mask.ndim):
        planes = np.moveaxis(is_touched, axis, 0)  # A view: changing it changes `is_touched`.
        for _ in range(size - 1):
            planes[1:] |= planes[:-1]
    return float(np.count_nonzero(is_touched) / size**3)


def _to_grey_values(values: np.ndarray) -> np.ndarray:
    """Stretch the 1st to the 99th percentile over 0 to 255. A range that is only rounding becomes 0."""
    low, high = np.percentile(values, _GREY_PERCENTILES)
    if high - low <= _INTENSITY_ROUNDING * max(abs(low), abs(high)):
        return np.zeros_like(values)
    return (values.clip(low, high) - low) / (high - low) * (_GREY_VALUES - 1)


def _box_numbers(coordinates: tuple[np.ndarray, ...], shape: tuple[int, ...], size: int) -> np.ndarray:
    """Give the number of the box in which each voxel lies. Boxes are numbered along x, then y, then z."""
    z, y, x = coordinates
    # Looking each coordinate up in a short table is faster than dividing it.
    layer, row, column = [np.arange(side) // size for side in shape]
    row_count = row[-1] + 1
    column_count = column[-1] + 1
    return (layer * row_count * column_count)[z] + (row * column_count)[y] + column[x]


def _differential_count(
    greys: np.ndarray, box_of_voxel: np.ndarray, voxels_in_box: np.ndarray, height: float
) -> float:
    """Sum floor(max / height) - floor(min / height) + 1 over the boxes (Sarkar and Chaudhuri 1994)."""
    brightest = np.zeros(len(voxels_in_box))
    np.maximum.at(brightest, box_of_voxel, greys)
    darkest = np.full(len(voxels_in_box), np.inf)
    np.minimum.at(darkest, box_of_voxel, greys)
    is_filled = voxels_in_box > 0
    steps_spanned = np.floor(brightest[is_filled] / height) - np.floor(darkest[is_filled] / height) + 1
    return float(steps_spanned.sum())


def _lacunarity(greys: np.ndarray, box_of_voxel: np.ndarray, voxels_in_box: np.ndarray) -> float:
    """Give E[m²] / E[m]², where m is a box's mean of (grey value + 1), and boxes weigh by their voxels."""
    masses = np.bincount(box_of_voxel, greys + 1) / np.maximum(voxels_in_box, 1)
    return len(greys) * (voxels_in_box @ masses**2) / (voxels_in_box @ masses) ** 2


def _fit_log_log(prefix: str, slope_name: str, sizes: Sequence[int], values: ArrayLike) -> Features:
    """Fit ln(value) against ln(1/size) by least squares.

    The features are the slope, R², the slope's standard error and the intercept. A level line has no R².
    """
    names = [prefix + name for name in (slope_name, "r2", "se", "yint")]
    if len(sizes) < FEWEST_SIZES:
        return dict.fromkeys(names, np.nan)

    x = -np.log(sizes)
    y = np.log(values)
    dx = x - x.mean()
    dy = y - y.mean()
    slope = dx @ dy / (dx @ dx)
    intercept = y.mean() - slope * x.mean()
    residual_squares = np.square(dy - slope * dx).sum()
    slope_error = np.sqrt(residual_squares / (len(x) - 2) / (dx @ dx))
    r_squared = np.nan
    if np.ptp(y) > _LOGARITHM_ROUNDING:
        r_squared = 1 - residual_squares / (dy @ dy)
    figures = [float(figure) for figure in (slope, r_squared, slope_error, intercept)]
    return dict(zip(names, figures, strict=True))
