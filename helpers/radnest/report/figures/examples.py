"""Close-ups of a few tumours with their outlines, all at one scale."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from radnest.imaging.preparation.patch import Patch
from radnest.region import Box, bounding_box, widened
from radnest.report.figures.slices import PLANES, Plane, scale_bar_mm, to_grey
from radnest.report.figures.style import ORANGE, SMALL_TYPE, styled

_MARGIN_MM = 8
"""No more than this is shown around a tumour, so that a picture cannot show a face."""


class ExampleTumour(NamedTuple):
    """A tumour, and the lines that stand under its picture."""

    patch: Patch
    words: str


class CloseUp(NamedTuple):
    """One slice of a tumour with a narrow margin, turned as it is to be shown."""

    grey: np.ndarray
    outline: np.ndarray
    size_mm: np.ndarray
    """Its height and its width."""
    box: Box
    """The part of the patch that it shows, which is one slice thick."""

    @classmethod
    def of(cls, patch: Patch, modality: str, plane: Plane, index: int) -> Self:
        """Cut out the patch's slice with this index."""
        box = widened(bounding_box(patch.tumour), _MARGIN_MM / patch.spacing, patch.tumour.shape)
        tumour = patch.tumour[box]
        grey = to_grey(patch.scan[box], tumour, modality)
        index_in_box = index - box[plane.axis].start
        outline = plane.cut(tumour, index_in_box)
        size_mm = np.delete(patch.spacing, plane.axis) * outline.shape
        one_slice = list(box)
        one_slice[plane.axis] = slice(index, index + 1)
        return cls(plane.cut(grey, index_in_box), outline, size_mm, tuple(one_slice))

    def extent(self, shift_mm: float) -> tuple[float, float, float, float]:
        """Give its left, right, bottom and top, when its centre lies this far to the right of the origin."""
        half_height, half_width = self.size_mm / 2
        return (shift_mm - half_width, shift_mm + half_width, -half_height, half_height)


@styled()
def examples_figure(rows: Mapping[str, Sequence[ExampleTumour]], modality: str) -> Figure:
    """Draw each named row of tumours, each on its fullest slice in the plane in which it was scanned."""
    close_ups = [[_fullest_close_up(example.patch, modality) for example in row] for row in rows.values()]
    side_mm = max(close_up.size_mm.max() for row in close_ups for close_up in row)
    limits = (-side_mm / 2, side_mm / 2)
    columns = len(close_ups[0])

    figure = Figure(figsize=(0.4 + 1.7 * columns, 0.2 + 2.1 * len(rows)))
    grid = figure.subplots(len(rows), columns, squeeze=False)
    for (title, examples), row, row_of_axes in zip(rows.items(), close_ups, grid, strict=True):
        for example, close_up, axes in zip(examples, row, row_of_axes, strict=True):
            draw_close_up(axes, close_up)
            axes.set(xlim=limits, ylim=limits)
            axes.set_xlabel(example.words, fontsize=SMALL_TYPE)
        row_of_axes[0].set_ylabel(title)
    draw_scale_bar(grid[0, 0], side_mm)
    return figure


def scanned_plane(patch: Patch) -> Plane:
    """Give the plane of the scan's thick slices. Of equal spacings the first wins, which is axial."""
    return PLANES[int(patch.spacing.round(1).argmax())]


def draw_close_up(axes: Axes, close_up: CloseUp, shift_mm: float = 0, is_outlined: bool = True) -> None:
    """Draw it on black, in millimetres, with its centre this far to the right of the origin."""
    extent = close_up.extent(shift_mm)
    axes.imshow(close_up.grey, cmap="gray", vmin=0, vmax=255, extent=extent)
    if is_outlined and min(close_up.outline.shape) > 1:
        axes.contour(close_up.outline, [0.5], colors=ORANGE, linewidths=0.7, extent=extent, origin="upper")
    axes.set(xticks=[], yticks=[], facecolor="black")
    axes.spines[:].set_visible(False)


def draw_scale_bar(axes: Axes, side_mm: float) -> None:
    """Draw a bar of a round length, at the bottom left of a square of this side around the origin."""
    bar_mm = scale_bar_mm(side_mm)
    start = -0.46 * side_mm
    axes.plot([start, start + bar_mm], [start, start], color="white", linewidth=2, solid_capstyle="butt")
    axes.text(start, start + 0.03 * side_mm, f"{bar_mm} mm", color="white", fontsize=7)


def _fullest_close_up(patch: Patch, modality: str) -> CloseUp:
    plane = scanned_plane(patch)
    return CloseUp.of(patch, modality, plane, plane.fullest_slice(patch.tumour))
