"""Figures about outlines and images: how steady the features are, and what the top ones look at."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from radnest.region import bounding_box, widened
from radnest.report.figures.style import BLUE, GREY, ORANGE, styled, wrapped

View = tuple[np.ndarray, np.ndarray, tuple[float, ...]]
"""An image, its region's mask and the spacing, in z, y, x order."""


@styled()
def robustness_figure(
    groups: Mapping[str, np.ndarray], limits: Sequence[float], predictions: pd.DataFrame, threshold: float
) -> Figure:
    """Each group's ICCs as dots, beside the probabilities under the drawn and the other outlines."""
    figure = Figure(figsize=(7, 3.3))
    left, right = figure.subplots(1, 2, width_ratios=[1.2, 1])
    jitter = np.random.default_rng(0)
    for place, values in enumerate(groups.values()):
        heights = place + jitter.uniform(-0.28, 0.28, len(values))
        alpha = 0.6 if len(values) < 200 else 0.25
        left.scatter(values.clip(0, 1), heights, 9, color=BLUE, alpha=alpha, linewidths=0, rasterized=True)
    for limit in limits:
        left.axvline(limit, color=GREY, linestyle=":", linewidth=1)
    left.set_yticks(range(len(groups)), [f"{name} ({len(values):,})" for name, values in groups.items()])
    left.set(xlim=(-0.02, 1.02), ylim=(len(groups) - 0.5, -0.5), xlabel="ICC", title="Features")

    right.plot([0, 1], [0, 1], color=GREY, linewidth=0.8)
    right.axhline(threshold, color=GREY, linestyle=":", linewidth=1)
    right.axvline(threshold, color=GREY, linestyle=":", linewidth=1)
    drawn, other = predictions["probability_as_drawn"], predictions["probability"]
    flips = (drawn >= threshold) != (other >= threshold)
    for shown, colour, label in ((~flips, BLUE, "Same call"), (flips, ORANGE, "Other call")):
        right.scatter(drawn[shown], other[shown], 12, color=colour, alpha=0.8, linewidths=0, label=label)
    right.set(xlim=(0, 1), ylim=(0, 1), xlabel="With the study's outline", ylabel="With another outline")
    right.set(title="Predicted probability", aspect="equal")
    right.xaxis.set_major_formatter(PercentFormatter(1))
    right.yaxis.set_major_formatter(PercentFormatter(1))
    right.legend(handletextpad=0.1, frameon=True, framealpha=0.9, edgecolor="none")
    return figure


@styled()
def feature_images_figure(rows: Mapping[str, Sequence[tuple[View, View]]], titles: Sequence[str]) -> Figure:
    """A row a patient, a column a feature: its filtered image in colour over the unfiltered one."""
    figure = Figure(figsize=(0.4 + 1.7 * len(titles), 1.2 + 1.65 * len(rows)))
    grid = figure.subplots(len(rows), len(titles), squeeze=False)
    for place, title in enumerate(titles):
        views = [row[place] for row in rows.values()]
        inside = np.concatenate([image[mask] for _, (image, mask, _) in views])
        low, high = np.percentile(inside, [2, 98])
        for axes, ((plain, *_), (image, mask, spacing)) in zip(grid[:, place], views, strict=True):
            at = int(mask.sum(axis=(1, 2)).argmax())
            box = widened(bounding_box(mask[at]), 5, mask[at].shape)
            aspect = spacing[1] / spacing[2]
            axes.imshow(plain[at][box], cmap="gray", aspect=aspect)
            overlay = np.where(mask[at], image[at], np.nan)[box]
            shown = axes.imshow(overlay, cmap="viridis", vmin=low, vmax=high, aspect=aspect)
            axes.set(xticks=[], yticks=[], adjustable="datalim", facecolor="black")
            axes.spines[:].set_visible(False)
        grid[0, place].set_title(wrapped(title, 27, lines=4), fontsize=7.5)
        bar = figure.colorbar(shown, ax=grid[:, place], location="bottom", shrink=0.85, ticks=MaxNLocator(3))
        bar.ax.tick_params(labelsize=7)
    for axes, name in zip(grid[:, 0], rows, strict=True):
        axes.set_ylabel(wrapped(name, 24), fontsize=8)
    return figure
