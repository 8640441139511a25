"""Close-ups of a few tumours with their outlines, all at one scale."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from radnest.imaging.preparation.patch import Patch
from radnest.region import bounding_box, widened
from radnest.report.figures.slices import PLANES, scale_bar_mm, to_grey
from radnest.report.figures.style import ORANGE, SMALL_TYPE, styled

_MARGIN_MM = 8
"""No more than this is shown around a tumour, so that a picture cannot show a face."""


class ExampleTumour(NamedTuple):
    """A tumour, and the lines that stand under its picture."""

    patch: Patch
    words: str


class _CloseUp(NamedTuple):
    grey: np.ndarray
    outline: np.ndarray
    size_mm: np.ndarray
    """Its height and its width."""


@styled()
def examples_figure(rows: Mapping[str, Sequence[ExampleTumour]], modality: str) -> Figure:
    """Draw each named row of tumours, each on its fullest slice in the plane in which it was scanned."""
    close_ups = [[_close_up(example.patch, modality) for example in row] for row in rows.values()]
    side_mm = max(close_up.size_mm.max() for row in close_ups for close_up in row)
    columns = len(close_ups[0])

    figure = Figure(figsize=(0.4 + 1.7 * columns, 0.2 + 2.1 * len(rows)))
    grid = figure.subplots(len(rows), columns, squeeze=False)
    for (title, examples), row, row_of_axes in zip(rows.items(), close_ups, grid, strict=True):
        for example, close_up, axes in zip(examples, row, row_of_axes, strict=True):
            _draw_close_up(axes, close_up, side_mm)
            axes.set_xlabel(example.words, fontsize=SMALL_TYPE)
        row_of_axes[0].set_ylabel(title)

    bar_mm = scale_bar_mm(side_mm)
    start = -0.46 * side_mm
    grid[0, 0].plot([start, start + bar_mm], [start, start], color="white", linewidth=2)
    grid[0, 0].text(start, start + 0.03 * side_mm, f"{bar_mm} mm", color="white", fontsize=7)
    return figure


def _close_up(patch: Patch, modality: str) -> _CloseUp:
    box = widened(bounding_box(patch.tumour), _MARGIN_MM / patch.spacing, patch.tumour.shape)
    tumour = patch.tumour[box]
    grey = to_grey(patch.scan[box], tumour, modality)
    plane = PLANES[int(patch.spacing.round(1).argmax())]  # Of equal spacings the first wins, which is axial.
    index = plane.fullest_slice(tumour)
    outline = plane.cut(tumour, index)
    return _CloseUp(plane.cut(grey, index), outline, np.delete(patch.spacing, plane.axis) * outline.shape)


def _draw_close_up(axes: Axes, close_up: _CloseUp, side_mm: float) -> None:
    """Draw it in the middle of a black square with sides of that length."""
    half_height, half_width = close_up.size_mm / 2
    extent = (-half_width, half_width, -half_height, half_height)
    axes.imshow(close_up.grey, cmap="gray", vmin=0, vmax=255, extent=extent)
    if min(close_up.outline.shape) > 1:
        axes.contour(close_up.outline, [0.5], colors=ORANGE, linewidths=0.7, extent=extent, origin="upper")
    limits = (-side_mm / 2, side_mm / 2)
    axes.set(xlim=limits, ylim=limits, xticks=[], yticks=[], facecolor="black")
    axes.spines[:].set_visible(False)
