"""Heat maps: correlations between features, and a grid of selectors by classifiers."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Colormap
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from radnest.columns import readable_name
from radnest.report.figures.style import RED, SMALL_TYPE, panel_grid, styled
from radnest.report.words import DASH

_MOST_NAMED = 60
"""The names of more features than this would not be legible."""
_MOST_IN_USUAL_TYPE = 30
_UNKNOWN_GREY = "#cccccc"


@styled()
def correlation_figure(features: pd.DataFrame) -> Figure:
    """Draw Pearson's correlation between every two features. A feature that does not vary is grey."""
    correlations = features.corr("pearson")
    count = len(correlations)
    colours = _colour_map("RdBu_r")
    if count <= _MOST_NAMED:
        side = 2 + 0.14 * count
        figure = Figure(figsize=(side + 4, side))
        axes = figure.subplots()
        _draw_named_correlations(axes, correlations, colours)
        cells: Any = axes.collections[0]
    else:
        # seaborn draws each cell on its own, which is slow for the million cells of a thousand features.
        figure = Figure(figsize=(5, 4))
        axes = figure.subplots()
        cells = axes.imshow(correlations, colours, aspect="auto", interpolation="nearest", vmin=-1, vmax=1)
        axes.set(xlabel="Feature", ylabel="Feature", frame_on=False)
    axes.tick_params(length=0)
    figure.colorbar(cells, label="Pearson correlation", shrink=0.7)
    return figure


def _draw_named_correlations(axes: Axes, correlations: pd.DataFrame, colours: Colormap) -> None:
    """Draw the cells, with the rows named and numbered, and the columns only numbered."""
    names = [f"{readable_name(name)}  {number}" for number, name in enumerate(correlations, 1)]
    numbers = [str(number) for number in range(1, len(names) + 1)]
    _draw_cells(axes, correlations, cmap=colours, vmin=-1, vmax=1, rasterized=True)
    number_size = 7.0
    if len(names) > _MOST_IN_USUAL_TYPE:
        number_size = 5.5
    axes.set_yticks(_middles(len(names)), names, fontsize=7)
    axes.set_xticks(_middles(len(names)), numbers, fontsize=number_size)


@styled()
def grid_figure(
    panels: Mapping[str, pd.DataFrame],
    measure: str,
    chosen: tuple[str, str, str] | None = None,
    higher_is_better: bool = True,
) -> Figure:
    """Draw each named table of selectors by classifiers, all on one colour scale, on which darker is better.

    `measure` labels that scale. `chosen` names the panel, the selector and the classifier to outline.
    """
    if higher_is_better:
        colours = _colour_map("Blues")
    else:
        colours = _colour_map("Blues_r")
    low, high = _range_of(pd.concat(panels.values()))

    rows, columns = panel_grid(len(panels), most_across=2)
    most_selectors, most_classifiers = np.max([grid.shape for grid in panels.values()], axis=0)
    panel_width = 1.3 + 0.45 * most_classifiers
    panel_height = 1.2 + 0.3 * most_selectors
    figure = Figure(figsize=(0.9 + panel_width * columns, panel_height * rows))
    for number, (title, grid) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, columns, number, title=title)
        _draw_grid(axes, grid, colours, low, high)
        if chosen and chosen[0] == title:
            _, selector, classifier = chosen
            corner = (grid.columns.get_loc(classifier), grid.index.get_loc(selector))
            axes.add_patch(Rectangle(corner, 1, 1, fill=False, edgecolor=RED, linewidth=2, clip_on=False))
    figure.colorbar(axes.collections[0], ax=figure.axes, label=measure, shrink=0.9 / np.sqrt(rows))
    return figure


def _draw_grid(axes: Axes, grid: pd.DataFrame, colours: Colormap, low: float, high: float) -> None:
    """Draw the cells with their values. A combination that has no value gets a dash."""
    type_size = {"fontsize": SMALL_TYPE}
    _draw_cells(axes, grid, cmap=colours, vmin=low, vmax=high, annot=True, fmt=".2f", annot_kws=type_size)
    for row, column in np.argwhere(grid.isna()):
        axes.text(column + 0.5, row + 0.5, DASH, ha="center", va="center", fontsize=SMALL_TYPE)
    axes.set_xticks(_middles(grid.shape[1]), grid.columns, rotation=35, ha="right", rotation_mode="anchor")
    axes.set_yticks(_middles(grid.shape[0]), grid.index)
    axes.tick_params(length=0)


def _draw_cells(axes: Axes, values: pd.DataFrame, **options: Any) -> None:
    """Draw seaborn's heat map without labels or a colour bar. Cell (0, 0) spans 0 to 1 on both axes."""
    import seaborn as sns

    sns.heatmap(values.to_numpy(float), xticklabels=False, yticklabels=False, cbar=False, ax=axes, **options)


def _middles(cells: int) -> np.ndarray:
    return np.arange(cells) + 0.5


def _colour_map(name: str) -> Colormap:
    return colormaps[name].with_extremes(bad=_UNKNOWN_GREY)


def _range_of(table: pd.DataFrame) -> tuple[float, float]:
    """Give the lowest and the highest known value, or 0 and 1 if none is known."""
    values = table.to_numpy(float)
    known = values[np.isfinite(values)]
    if known.size == 0:
        return 0, 1
    return known.min(), known.max()
