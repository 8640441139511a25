"""The filtered images from which a model's leading features are computed, inside the outline."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from radnest.region import bounding_box, widened
from radnest.report.figures.style import SMALL_TYPE, styled, wrap_label

ImageWithMask = tuple[np.ndarray, np.ndarray, tuple[float, ...]]
"""An image, its region's mask and the spacing in mm, all in z, y, x order."""

_MARGIN_VOXELS = 5
_COLOUR_PERCENTILES = [2, 98]


@styled()
def feature_images_figure(
    rows: Mapping[str, Sequence[tuple[ImageWithMask, ImageWithMask]]], titles: Sequence[str]
) -> Figure:
    """Draw each feature's filtered image in colour over the unfiltered one, for a few patients.

    `rows` gives for each patient an (unfiltered, filtered) pair for each of the `titles`. The patients of a
    column share a colour scale, so that they can be compared.
    """
    figure = Figure(figsize=(0.4 + 1.7 * len(titles), 1.2 + 1.65 * len(rows)))
    grid = figure.subplots(len(rows), len(titles), squeeze=False)
    for number, title in enumerate(titles):
        column = grid[:, number]
        pairs = [row[number] for row in rows.values()]
        colours = _colour_scale([filtered for _, filtered in pairs])
        for axes, (unfiltered, filtered) in zip(column, pairs, strict=True):
            _draw_largest_slice(axes, unfiltered, filtered, colours)
        column[0].set_title(wrap_label(title, 27, lines=4), fontsize=7.5)
        bar = figure.colorbar(colours, ax=column, location="bottom", shrink=0.85, ticks=MaxNLocator(3))
        bar.ax.tick_params(labelsize=7)
    for axes, patient in zip(grid[:, 0], rows, strict=True):
        axes.set_ylabel(wrap_label(patient, 24), fontsize=SMALL_TYPE)
    return figure


def _colour_scale(views: Sequence[ImageWithMask]) -> ScalarMappable:
    """Give a scale that covers all but the most extreme values inside the regions."""
    inside = np.concatenate([image[mask] for image, mask, _ in views])
    low, high = np.percentile(inside, _COLOUR_PERCENTILES)
    return ScalarMappable(Normalize(low, high), "viridis")


def _draw_largest_slice(
    axes: Axes, unfiltered: ImageWithMask, filtered: ImageWithMask, colours: ScalarMappable
) -> None:
    """Draw the axial slice with most of the region, cropped to the region and a margin."""
    background, _, _ = unfiltered
    image, mask, spacing = filtered
    largest = int(mask.sum(axis=(1, 2)).argmax())
    inside = mask[largest]
    box = widened(bounding_box(inside), _MARGIN_VOXELS, inside.shape)
    overlay = np.where(inside, image[largest], np.nan)

    aspect = spacing[1] / spacing[2]
    axes.imshow(background[largest][box], cmap="gray", aspect=aspect)
    low, high = colours.get_clim()
    axes.imshow(overlay[box], cmap=colours.cmap, vmin=low, vmax=high, aspect=aspect)
    axes.set(xticks=[], yticks=[], adjustable="datalim", facecolor="black")
    axes.spines[:].set_visible(False)
