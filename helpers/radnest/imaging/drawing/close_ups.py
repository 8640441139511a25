"""This module cuts close-ups out of slices, and puts what was found in them back on the slices.

A close-up is a square picture in whose middle the box is a square too, whatever the shapes of the box and of
the voxels. So the same place in two close-ups is the same place relative to the two boxes.
"""

import numpy as np
from scipy import ndimage

from radnest.imaging.drawing.boxes import SliceBox
from radnest.imaging.drawing.sam import PICTURE_SIDE

VIEW = 2.0
"""A close-up is this many times as wide and as high as its box."""

_WINDOW_PERCENTILES = (0.5, 99.5)


def box_in_close_up() -> tuple[float, float, float, float]:
    """Give the corners of the box in any close-up, in pixels."""
    middle = (PICTURE_SIDE - 1) / 2
    half_side = PICTURE_SIDE / VIEW / 2
    return middle - half_side, middle - half_side, middle + half_side, middle + half_side


def positions_in_box(pixels: int) -> np.ndarray:
    """Give the centres of this many pixels across a close-up. The box's edges are at -1 and 1."""
    fractions = (np.arange(pixels) + 0.5) / pixels
    return (2 * fractions - 1) * VIEW


def close_up(plane: np.ndarray, box: SliceBox) -> np.ndarray:
    """Give the close-up of a box on a slice, with grey values from 0 to 1."""
    values = plane.astype(np.float64)
    values[~np.isfinite(values)] = 0
    positions = positions_in_box(PICTURE_SIDE)
    columns = box.centre[0] + positions * box.size[0] / 2
    rows = box.centre[1] + positions * box.size[1] / 2
    picture = ndimage.map_coordinates(
        values, np.meshgrid(rows, columns, indexing="ij"), order=1, mode="nearest"
    )
    black, white = np.percentile(picture, _WINDOW_PERCENTILES)
    if white <= black:
        return np.zeros_like(picture)
    return np.clip((picture - black) / (white - black), 0, 1)


def scores_on_slice(scores: np.ndarray, box: SliceBox, shape: tuple[int, ...]) -> np.ndarray:
    """Give each voxel of a slice its score from the close-up. Voxels outside the box get minus infinity."""
    x = (np.arange(shape[1]) - box.centre[0]) / (box.size[0] / 2)
    y = (np.arange(shape[0]) - box.centre[1]) / (box.size[1] / 2)
    columns = np.flatnonzero(np.abs(x) <= 1)
    rows = np.flatnonzero(np.abs(y) <= 1)
    positions = positions_in_box(len(scores))
    pixels = np.arange(len(scores))
    pixel_columns = np.interp(x[columns], positions, pixels)
    pixel_rows = np.interp(y[rows], positions, pixels)
    on_slice = np.full(shape, -np.inf)
    grid = np.meshgrid(pixel_rows, pixel_columns, indexing="ij")
    on_slice[np.ix_(rows, columns)] = ndimage.map_coordinates(scores, grid, order=1)
    return on_slice
