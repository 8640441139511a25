"""How far features and predicted probabilities move with the outline. It is for a yes/no outcome only."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from radnest.report.figures.style import BLUE, GREY, ORANGE, REFERENCE_LINE, repeatable_jitter, styled

_MANY_FEATURES = 200
"""From this many on, a group's dots are fainter, so that one can still see where they are dense."""


@styled()
def robustness_figure(
    groups: Mapping[str, np.ndarray], limits: Sequence[float], predictions: pd.DataFrame, threshold: float
) -> Figure:
    """Draw the features' ICCs, beside the probabilities under the drawn outlines and the other ones.

    `groups` gives the ICCs of each named group of features, and `limits` the ICCs that count as good.
    `predictions` is as in outlines.csv.
    """
    figure = Figure(figsize=(7, 3.3))
    left, right = figure.subplots(1, 2, width_ratios=[1.2, 1])
    _draw_iccs(left, groups, limits)
    _draw_probabilities(right, predictions, threshold)
    return figure


def _draw_iccs(axes: Axes, groups: Mapping[str, np.ndarray], limits: Sequence[float]) -> None:
    """Draw a strip of dots for each group. A negative ICC is drawn at 0."""
    import seaborn as sns

    strips = {f"{name} ({len(iccs):,})": pd.Series(iccs.clip(0, 1)) for name, iccs in groups.items()}
    with repeatable_jitter():
        sns.stripplot(pd.DataFrame(strips), orient="y", jitter=0.28, size=3, color=BLUE, ax=axes)
    for dots in axes.collections:
        dots.set(alpha=0.6, rasterized=True)
        if len(np.asarray(dots.get_offsets())) >= _MANY_FEATURES:
            dots.set_alpha(0.25)
    for limit in limits:
        axes.axvline(limit, **REFERENCE_LINE)
    axes.set(title="Features", xlabel="Agreement between outlines (ICC)", xlim=(-0.02, 1.02))


def _draw_probabilities(axes: Axes, predictions: pd.DataFrame, threshold: float) -> None:
    """Draw a dot for each patient and other outline, in orange where the predicted class changes."""
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8)
    axes.axhline(threshold, **REFERENCE_LINE)
    axes.axvline(threshold, **REFERENCE_LINE)

    drawn = predictions["probability_as_drawn"]
    other = predictions["probability"]
    changes = (drawn >= threshold) != (other >= threshold)
    for rows, colour, label in ((~changes, BLUE, "Same"), (changes, ORANGE, "Changed")):
        axes.scatter(drawn[rows], other[rows], s=12, color=colour, alpha=0.8, linewidths=0, label=label)

    axes.set(title="Predicted probability", xlabel="With the study's outline", ylabel="With another outline")
    axes.set(xlim=(0, 1), ylim=(0, 1), aspect="equal")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(
        title="Predicted class",
        title_fontsize="small",
        handletextpad=0.1,
        frameon=True,
        edgecolor="none",
    )
