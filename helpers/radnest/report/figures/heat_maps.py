"""Heat maps: correlations between features, and a grid of selectors by classifiers."""

from typing import Literal

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import Rectangle

from radnest.columns import readable_name
from radnest.report.figures.style import RED, styled

_MOST_NAMED = 60


@styled()
def correlation_figure(features: pd.DataFrame, method: Literal["pearson", "spearman"] = "pearson") -> Figure:
    """Rows are named and numbered, columns only numbered. A feature that does not vary is grey."""
    count = features.shape[1]
    side = 2 + 0.14 * count if count <= _MOST_NAMED else 4
    figure = Figure(figsize=(side + (4 if count <= _MOST_NAMED else 1), side))
    axes = figure.subplots()
    image = _cells(axes, features.corr(method), "RdBu_r", (-1, 1))
    if count <= _MOST_NAMED:
        names = [f"{readable_name(name)}  {at}" for at, name in enumerate(features, 1)]
        axes.set_yticks(range(count), names, fontsize=7)
        axes.set_xticks(range(count), map(str, range(1, count + 1)), fontsize=7 if count <= 30 else 5.5)
    else:
        axes.set(xlabel="Feature", ylabel="Feature")
    figure.colorbar(image, label=f"{method.capitalize()} correlation", shrink=0.7)
    return figure


@styled()
def grid_figure(
    panels: dict[str, pd.DataFrame],
    measure: str = "Cross-validated AUC",
    chosen: tuple[str, str, str] | None = None,
    higher_is_better: bool = True,
) -> Figure:
    """Each panel is selectors by classifiers, all on one colour scale, on which darker is better.

    `chosen` names the panel, selector and classifier to outline.
    """
    values = pd.concat(panels.values()).to_numpy(float)
    known = values[np.isfinite(values)]
    limits = (known.min(), known.max()) if known.size else (0, 1)
    columns = min(len(panels), 2)
    rows = -(-len(panels) // columns)
    tall, wide = np.max([grid.shape for grid in panels.values()], axis=0)
    figure = Figure(figsize=(0.9 + (1.3 + 0.45 * wide) * columns, (1.2 + 0.3 * tall) * rows))
    for number, (title, grid) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, columns, number, title=title)
        image = _cells(axes, grid, "Blues" if higher_is_better else "Blues_r", limits)
        axes.set_xticks(range(grid.shape[1]), grid.columns, rotation=35, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(len(grid)), grid.index)
        for (row, column), value in np.ndenumerate(grid.to_numpy(float)):
            words = "–" if np.isnan(value) else f"{value:.2f}"
            colour = "white" if np.mean(image.cmap(image.norm(value))[:3]) < 0.55 else "black"
            axes.text(column, row, words, ha="center", va="center", fontsize=8, color=colour)
        if chosen and chosen[0] == title:
            corner = (grid.columns.get_loc(chosen[2]) - 0.5, grid.index.get_loc(chosen[1]) - 0.5)
            axes.add_patch(Rectangle(corner, 1, 1, fill=False, edgecolor=RED, linewidth=2, clip_on=False))
    figure.colorbar(image, ax=figure.axes, label=measure, shrink=0.9 / rows**0.5)
    return figure


def _cells(axes: Axes, values: pd.DataFrame, colours: str, limits: tuple[float, float]) -> AxesImage:
    axes.set_frame_on(False)
    axes.tick_params(length=0)
    scale = colormaps[colours].with_extremes(bad="#cccccc")
    return axes.imshow(
        values.to_numpy(float), scale, aspect="auto", interpolation="nearest", vmin=limits[0], vmax=limits[1]
    )
