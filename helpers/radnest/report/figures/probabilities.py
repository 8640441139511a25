"""Figures of what a model's probabilities are worth: calibration, net benefit, and the confusion matrix.

Each takes plain arrays, for one model or several, under the names that the figure shows.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from radnest.report.figures.style import BLUE, GREY, PALETTE, styled, wrapped
from radnest.stats.decision_curve import THRESHOLDS, net_benefit, net_benefit_of_all
from radnest.stats.intervals import exact_interval

Pairs = Mapping[str, tuple[np.ndarray, np.ndarray]]
"""For each name, the outcomes (0 or 1) and what was predicted for them."""

_PATIENTS_A_GROUP = 15
_MARKERS = "osD^vP<>"
_LINES = ["-", "--", "-.", (0, (5, 1, 1, 1, 1, 1))]
_WHITE_TO_BLUE = LinearSegmentedColormap.from_list("white_to_blue", ["white", BLUE])


def calibration_groups(y: np.ndarray, probability: np.ndarray) -> pd.DataFrame:
    """Two to ten equally filled groups: their mean probability against their share with the event."""
    count = int(np.clip(len(y) // _PATIENTS_A_GROUP, 2, 10))
    edges = np.quantile(probability, np.arange(1, count) / count)
    group = edges.searchsorted(probability)
    rows = [
        (int(own.sum()), float(probability[own].mean()), *exact_interval(int(y[own].sum()), int(own.sum())))
        for own in (group == number for number in np.unique(group))
    ]
    return pd.DataFrame(rows, columns=["n", "predicted", "observed", "observed_low", "observed_high"])


@styled()
def calibration_figure(curves: Pairs) -> Figure:
    """Observed against predicted, with exact intervals, above the spread of the probabilities."""
    figure = Figure(figsize=(4.0, 4.5))
    axes, below = figure.subplots(2, sharex=True, height_ratios=[5, 1])
    axes.plot([0, 1], [0, 1], color=GREY, linestyle=":", linewidth=1, label="Perfect calibration")
    for (name, (y, probability)), colour, marker in zip(curves.items(), PALETTE, _MARKERS, strict=False):
        groups = calibration_groups(y, probability)
        axes.vlines(groups.predicted, groups.observed_low, groups.observed_high, color=colour, linewidth=0.8)
        axes.plot(
            groups.predicted, groups.observed, color=colour, marker=marker, ms=4, label=name, clip_on=False
        )
        below.hist(probability, np.linspace(0, 1, 21), color=colour, histtype="step")
    axes.set(ylabel="Observed share, with 95% interval", xlim=(0, 1), ylim=(0, 1))
    below.set(xlabel="Predicted probability", ylabel="Count")
    below.locator_params(axis="y", integer=True, nbins=2)
    figure.legend(loc="outside upper center", ncols=2)
    return figure


@styled()
def decision_figure(panels: Mapping[str, tuple[np.ndarray, Mapping[str, np.ndarray]]]) -> Figure:
    """A panel for each set of patients: their outcomes, and each model's probabilities for them."""
    figure = Figure(figsize=(1.2 + 2.9 * len(panels) if len(panels) > 1 else 5.2, 3.4))
    row = figure.subplots(1, len(panels), squeeze=False, sharey=True)[0]
    for axes, (title, (y, models)) in zip(row, panels.items(), strict=True):
        for number, (name, probability) in enumerate(models.items()):
            style = {"color": PALETTE[number % len(PALETTE)], "linestyle": _LINES[number % len(_LINES)]}
            axes.plot(
                THRESHOLDS,
                net_benefit(y, probability),
                label=name,
                linewidth=1.3,
                zorder=9 - number / 9,
                **style,
            )
        axes.plot(THRESHOLDS, net_benefit_of_all(y), color=GREY, linewidth=1, label="Act for everyone")
        axes.axhline(0, color="black", linestyle=":", linewidth=1, label="Act for nobody")
        axes.set(title=title, xlabel="Threshold probability", xlim=(0, 1))
    highest = max(float(np.mean(y)) for y, _ in panels.values())
    row[0].set(ylabel="Net benefit", ylim=(-0.25 * highest, 1.08 * highest))
    figure.legend(*row[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


@styled()
def confusion_counts(y: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Observed by predicted. Where `predicted` has a row for each repeat, the mean over them."""
    cells = 2 * y.astype(int) + predicted.astype(int)
    return np.bincount(cells.ravel(), minlength=4).reshape(2, 2) * len(y) / cells.size


@styled()
def confusion_figure(panels: Pairs, labels: tuple[str, ...]) -> Figure:
    """A matrix for each name, from outcomes and predicted classes. `labels` are words for 0 and 1."""
    across = min(len(panels), 3)
    down = -(-len(panels) // across)
    figure = Figure(figsize=(min(7, 0.6 + 3 * across), 0.4 + 2.9 * down))
    columns, _, values = zip(*(label.rpartition(": ") for label in labels), strict=True)
    column = f" {wrapped(columns[0], 24, 1)}" if columns[0] and columns[0] == columns[1] else ""
    words = [wrapped(word, 16 if across < 3 else 14) for word in (values if column else labels)]
    for place, (title, (y, predicted)) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(down, across, place)
        _draw_matrix(axes, confusion_counts(y, predicted))
        axes.set_xticks([0, 1], words, fontsize=8)
        axes.set_yticks([0, 1], words, fontsize=8, rotation=90, va="center", ma="center")
        axes.set(title=wrapped(title, 32), xlabel=f"Predicted{column}", ylabel=f"Observed{column}")
    return figure


def _draw_matrix(axes: Axes, counts: np.ndarray) -> None:
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.pcolormesh(
        [0, 1], [0, 1], shares, cmap=_WHITE_TO_BLUE, vmin=0, vmax=1, edgecolor=GREY, linewidth=0.5
    )
    for (line, column), count in np.ndenumerate(counts):
        share = shares[line, column]
        colour = "white" if share > 0.7 else "black"
        axes.text(column, line, f"{round(count, 1):g}\n({share:.0%})", ha="center", va="center", color=colour)
    axes.set(aspect="equal", ylim=(1.5, -0.5))
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
