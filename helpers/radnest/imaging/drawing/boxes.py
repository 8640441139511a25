"""This module checks the boxes that a user drew around a tumour, and gives one to each slice between them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from numbers import Real

import numpy as np
from scipy.interpolate import PchipInterpolator

from radnest.errors import InputError

Corners = tuple[int, int, int, int]
"""The first column, first row, last column and last row of a box. All four belong to it."""

_EXAMPLE = "{12: (40, 52, 71, 90)}"


@dataclass(frozen=True)
class SliceBox:
    """This is a rectangle on one slice. Both arrays are in voxels, and give x and then y."""

    centre: np.ndarray
    size: np.ndarray
    """The width and the height, between the outer edges of the box's voxels."""

    @property
    def voxels(self) -> tuple[slice, slice]:
        """Give the rows and the columns whose centres lie in the box, as an index into its slice."""
        first = np.ceil(self.centre - self.size / 2).astype(int)
        last = np.floor(self.centre + self.size / 2).astype(int)
        return slice(first[1], last[1] + 1), slice(first[0], last[0] + 1)


def checked_boxes(boxes: Mapping[int, Sequence[float]], shape: tuple[int, ...]) -> dict[int, Corners]:
    """Give the boxes in the order of their slices, each with sorted corners that lie within the scan.

    `shape` is the scan's number of slices, rows and columns. A box that reaches over the scan's edge is cut
    off there, and a corner between two voxels goes to the nearer one.
    """
    if not isinstance(boxes, Mapping):
        raise InputError(f"The boxes must be given by slice, as in {_EXAMPLE}.")
    if not boxes:
        raise InputError("There is no box yet. Draw a box around the tumour on at least one slice.")
    slices, rows, columns = shape
    checked = {}
    for index, corners in boxes.items():
        if not _is_number(index) or index != int(index):
            raise InputError(f"A box's slice must be a whole number, as in {_EXAMPLE}, and not {index!r}.")
        if not 0 <= index < slices:
            raise InputError(f"There is a box on slice {index}, but the slices run from 0 to {slices - 1}.")
        checked[int(index)] = _checked_corners(corners, int(index), rows, columns)
    return dict(sorted(checked.items()))


def _checked_corners(corners: Sequence[float], index: int, rows: int, columns: int) -> Corners:
    if not np.iterable(corners) or len(corners) != 4 or not all(_is_number(value) for value in corners):
        raise InputError(f"The box on slice {index} must be four numbers, x0, y0, x1 and y1: {corners!r}.")
    x0, y0, x1, y1 = (round(float(value)) for value in corners)
    left, right = sorted([x0, x1])
    top, bottom = sorted([y0, y1])
    if right < 0 or bottom < 0 or left >= columns or top >= rows:
        raise InputError(
            f"The box on slice {index} lies outside the scan, where x runs from 0 to {columns - 1} and y "
            f"from 0 to {rows - 1}. Give its corners in voxels, not in millimetres."
        )
    return max(left, 0), max(top, 0), min(right, columns - 1), min(bottom, rows - 1)


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and bool(np.isfinite(float(value)))


def split_into_lobes(boxes: Mapping[int, Corners], spacing: Sequence[float]) -> list[dict[int, Corners]]:
    """Split the checked `boxes` where they jump to another place. `spacing` is that of x, y and the slices.

    A box that slid from the one place to the other would cross healthy tissue. Instead each lobe keeps its
    outermost box up to the middle of the gap, so a slice in the very middle belongs to both lobes.
    """
    first = min(boxes)
    lobes = [{first: boxes[first]}]
    for before, after in pairwise(boxes):
        gap = after - before
        if _is_a_jump(boxes[before], boxes[after], gap, spacing):
            lobes[-1][before + gap // 2] = boxes[before]
            lobes.append({after - gap // 2: boxes[after]})
        lobes[-1][after] = boxes[after]
    return lobes


def _is_a_jump(one: Corners, other: Corners, gap: int, spacing: Sequence[float]) -> bool:
    """Tell whether two boxes do not overlap, and lie farther apart sideways than their slices do."""
    overlap_in_x = one[0] <= other[2] and other[0] <= one[2]
    overlap_in_y = one[1] <= other[3] and other[1] <= one[3]
    if overlap_in_x and overlap_in_y:
        return False
    corner_shifts = np.subtract(other, one)
    centre_shift = (corner_shifts[:2] + corner_shifts[2:]) / 2
    sideways_mm = np.linalg.norm(centre_shift * spacing[:2])
    return bool(sideways_mm > gap * spacing[2])


def box_on_every_slice(boxes: Mapping[int, Corners], shape: tuple[int, ...]) -> dict[int, SliceBox]:
    """Give a box for each slice from the first of the checked `boxes` to the last.

    The centres and the squares of the sides follow a cubic curve that never overshoots the drawn boxes
    (PCHIP). The sides are squared because an ellipsoid's squared width is a parabola along any axis. Straight
    lines between the sides themselves would cut off a tumour's shoulders. No box reaches beyond a scan
    of this `shape`.
    """
    drawn_slices = list(boxes)
    corners = np.array(list(boxes.values()), dtype=float)
    centres = (corners[:, :2] + corners[:, 2:]) / 2
    sizes = corners[:, 2:] - corners[:, :2] + 1
    if len(boxes) == 1:
        return {drawn_slices[0]: SliceBox(centres[0], sizes[0])}

    centre_on = PchipInterpolator(drawn_slices, centres)
    squared_size_on = PchipInterpolator(drawn_slices, sizes**2)
    _, rows, columns = shape
    scan_edges = np.array([columns, rows]) - 0.5
    every_box = {}
    for index in range(drawn_slices[0], drawn_slices[-1] + 1):
        half_size = np.sqrt(squared_size_on(index)) / 2
        low_edges = np.maximum(centre_on(index) - half_size, -0.5)
        high_edges = np.minimum(centre_on(index) + half_size, scan_edges)
        every_box[index] = SliceBox((low_edges + high_edges) / 2, high_edges - low_edges)
    return every_box
