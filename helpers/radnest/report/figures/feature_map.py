"""Close-ups of a few tumours, each beside the map of one feature, at one scale and in one set of colours."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from radnest.measuring.maps import MappableScan
from radnest.report.figures.examples import CloseUp, draw_close_up, draw_scale_bar, scanned_plane
from radnest.report.figures.slices import PLANES
from radnest.report.figures.style import SMALL_TYPE, styled, wrap_label

COLOUR_PERCENTILES = (2, 98)
"""The colours span these percentiles of the values that are shown, so that a few extremes do not dull all."""
_ROOM_AROUND = 1.04
"""The square for a close-up is this much wider than the widest, so that the two of a pair do not touch."""


class MappedTumour(NamedTuple):
    """One slice of a tumour, a feature's values at its pixels, and the lines that stand under it."""

    close_up: CloseUp
    values: np.ndarray
    words: str


def mapped_tumour(scan: MappableScan, modality: str, words: str) -> MappedTumour:
    """Map the feature on just the slice that is shown. That is the tumour's fullest, or the one measured."""
    patch = scan.patch
    if scan.feature.region == "2d":
        axis, index = scan.place_of_measured_slice()
        plane = PLANES[axis]
    else:
        plane = scanned_plane(patch)
        index = plane.fullest_slice(patch.tumour)
    close_up = CloseUp.of(patch, modality, plane, index)
    return MappedTumour(close_up, plane.cut(scan.map_within(close_up.box), 0), words)


@styled()
def feature_map_figure(rows: Mapping[str, Sequence[MappedTumour]], feature_name: str) -> Figure:
    """Draw each named row of tumours. Each is drawn twice: with its outline, and with the map over it."""
    tumours = [tumour for row in rows.values() for tumour in row]
    side_mm = _ROOM_AROUND * max(tumour.close_up.size_mm.max() for tumour in tumours)
    colours = _colour_scale(tumours)
    columns = len(tumours) // len(rows)

    figure = Figure(figsize=(0.4 + 2.3 * columns, 0.85 + 1.65 * len(rows)))
    grid = figure.subplots(len(rows), columns, squeeze=False)
    for (title, row), row_of_axes in zip(rows.items(), grid, strict=True):
        for tumour, axes in zip(row, row_of_axes, strict=True):
            close_up = tumour.close_up
            draw_close_up(axes, close_up)
            draw_close_up(axes, close_up, shift_mm=side_mm, is_outlined=False)
            extent = close_up.extent(shift_mm=side_mm)
            axes.imshow(tumour.values, colours.cmap, colours.norm, extent=extent, interpolation="nearest")
            axes.set(xlim=(-side_mm / 2, 1.5 * side_mm), ylim=(-side_mm / 2, side_mm / 2))
            axes.set_xlabel(tumour.words, fontsize=SMALL_TYPE)
        row_of_axes[0].set_ylabel(title, fontsize=SMALL_TYPE)
    draw_scale_bar(grid[0, 0], side_mm)

    bar = figure.colorbar(colours, ax=grid, location="bottom", shrink=0.6, aspect=35, pad=0.03, extend="both")
    bar.set_label(wrap_label(f"{feature_name} around each voxel", 100), fontsize=SMALL_TYPE)
    bar.ax.tick_params(labelsize=SMALL_TYPE)
    return figure


def _colour_scale(tumours: Sequence[MappedTumour]) -> ScalarMappable:
    """Give one scale for all the maps, in colours that keep their order in grey and for the colour-blind."""
    values = np.concatenate([tumour.values[np.isfinite(tumour.values)] for tumour in tumours])
    low, high = np.percentile(values, COLOUR_PERCENTILES)
    if low == high:
        # Nearly all values are the same. They are then drawn in the middle of the scale.
        low, high = low - 1, high + 1
    return ScalarMappable(Normalize(low, high), "viridis")
