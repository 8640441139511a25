"""This module cuts close-ups out of slices, and puts what was found in them back on the slices.

A close-up is a square picture in whose middle the box is a square too, whatever the shapes of the box and of
the voxels. So the same place in two close-ups is the same place relative to the two boxes. Such places are
given as *positions*, which are 0 at the box's centre, and -1 and 1 at its edges.
"""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from radnest.imaging.drawing.boxes import SliceBox
from radnest.imaging.drawing.sam import PICTURE_SIDE

_VIEW = 2.0
"""A close-up is this many times as wide and as high as its box."""
_WINDOW_REACH = 1.1
"""The grey values up to this position set the contrast, so that air or bone farther away does not."""
_WINDOW_PERCENTILES = (0.5, 99.5)


def pixel_positions(pixels: int) -> np.ndarray:
    """Give the positions of the centres of this many pixels across a close-up."""
    fractions = (np.arange(pixels) + 0.5) / pixels
    return (2 * fractions - 1) * _VIEW


def box_in_close_up(scale: float) -> tuple[float, float, float, float]:
    """Give the corners of the box in any close-up, in pixels, after its sides are multiplied by `scale`."""
    middle = (PICTURE_SIDE - 1) / 2
    half_side = scale * PICTURE_SIDE / _VIEW / 2
    return middle - half_side, middle - half_side, middle + half_side, middle + half_side


def close_up(plane: np.ndarray, box: SliceBox) -> np.ndarray:
    """Give the close-up of a box on a slice, with grey values from 0 to 1 whatever the scan's unit.

    A voxel without a finite value is black. Beyond the scan's edge its last voxels are repeated, unless the
    box touches that edge.
    """
    positions = pixel_positions(PICTURE_SIDE)
    columns = box.centre[0] + positions * box.size[0] / 2
    rows = box.centre[1] + positions * box.size[1] / 2
    grid = np.meshgrid(rows, columns, indexing="ij")

    values = plane.astype(np.float64)
    values[~np.isfinite(values)] = np.nan
    picture = ndimage.map_coordinates(values, grid, order=1, mode="nearest")

    is_near = np.abs(positions) <= _WINDOW_REACH
    near_values = picture[np.ix_(is_near, is_near)]
    if np.isnan(near_values).all():
        return np.zeros_like(picture)
    black, white = np.nanpercentile(near_values, _WINDOW_PERCENTILES)
    if white <= black:
        return np.zeros_like(picture)
    grey = np.clip((picture - black) / (white - black), 0, 1)
    grey = np.nan_to_num(grey, nan=0)
    if _touches_the_edge(box, plane.shape):
        _fill_beyond_the_edge(grey, grid, plane.shape)
    return grey


def _touches_the_edge(box: SliceBox, shape: tuple[int, ...]) -> bool:
    rows, columns = box.voxels
    return rows.start == 0 or columns.start == 0 or rows.stop == shape[0] or columns.stop == shape[1]


def _fill_beyond_the_edge(grey: np.ndarray, grid: Sequence[np.ndarray], shape: tuple[int, ...]) -> None:
    """Paint what lies beyond the scan in the median grey around the box, or black if nothing is around it.

    Repeating the last voxels would stretch the tumour out of its box, and it would be taken for background.
    """
    rows, columns = grid
    in_scan = (rows >= -0.5) & (rows <= shape[0] - 0.5) & (columns >= -0.5) & (columns <= shape[1] - 0.5)
    is_beside = np.abs(pixel_positions(PICTURE_SIDE)) > 1
    around_box = in_scan & np.logical_or.outer(is_beside, is_beside)
    if around_box.any():
        grey[~in_scan] = np.median(grey[around_box])
    else:
        grey[~in_scan] = 0


def scores_in_box(scores: np.ndarray, box: SliceBox) -> np.ndarray:
    """Give each voxel of `box.voxels` its score, from scores that cover the box's close-up."""
    rows, columns = box.voxels
    row_positions = (np.arange(rows.start, rows.stop) - box.centre[1]) / (box.size[1] / 2)
    column_positions = (np.arange(columns.start, columns.stop) - box.centre[0]) / (box.size[0] / 2)

    positions = pixel_positions(len(scores))
    pixels = np.arange(len(scores))
    pixel_rows = np.interp(row_positions, positions, pixels)
    pixel_columns = np.interp(column_positions, positions, pixels)
    return ndimage.map_coordinates(scores, np.meshgrid(pixel_rows, pixel_columns, indexing="ij"), order=1)


def oval_scores(pixels: int, scale: float = 1) -> np.ndarray:
    """Give scores across a close-up that fall from 1 at the centre to 0 on the oval that fits into the box.

    The oval's axes are multiplied by `scale`. Outside it the scores are negative.
    """
    positions = pixel_positions(pixels)
    distances = np.hypot(positions[:, np.newaxis], positions[np.newaxis, :])
    return 1 - distances / scale
