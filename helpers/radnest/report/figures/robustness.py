"""How far features and predictions move with the outline."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from radnest.report.figures.style import BLUE, GREY, ORANGE, REFERENCE_LINE, repeatable_jitter, styled

_MANY_FEATURES = 200
"""From this many on, a group's dots are fainter, so that one can still see where they are dense."""


class RedrawnPredictions(NamedTuple):
    """For each other outline, the prediction with the drawn outline and with that one."""

    as_drawn: pd.Series
    other: pd.Series
    is_changed: pd.Series
    """Whether the two differ markedly."""
    in_percent: bool
    """Whether they are probabilities."""


@styled()
def robustness_figure(
    groups: Mapping[str, np.ndarray], limits: Sequence[float], predictions: RedrawnPredictions
) -> Figure:
    """Draw the features' ICCs, beside the predictions under the drawn outlines and the other ones.

    `groups` gives the ICCs of each named group of features, and `limits` the ICCs that count as good.
    """
    figure = Figure(figsize=(7, 3.3))
    left, right = figure.subplots(1, 2, width_ratios=[1.2, 1])
    _draw_iccs(left, groups, limits)
    _draw_predictions(right, predictions)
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


def _draw_predictions(axes: Axes, predictions: RedrawnPredictions) -> None:
    """Draw a dot for each patient and other outline, in orange where the prediction changes markedly."""
    drawn, other, is_changed, in_percent = predictions
    for rows, colour, label in ((~is_changed, BLUE, "Same"), (is_changed, ORANGE, "Changed")):
        axes.scatter(drawn[rows], other[rows], s=12, color=colour, alpha=0.8, linewidths=0, label=label)
    axes.axline((drawn.mean(), drawn.mean()), slope=1, color=GREY, linewidth=0.8)
    axes.set(title="Predicted value", xlabel="With the study's outline", ylabel="With another outline")
    if in_percent:
        axes.set(title="Predicted probability", xlim=(0, 1), ylim=(0, 1), aspect="equal")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    title = "Predicted class" if in_percent else "Prediction"
    axes.legend(title=title, title_fontsize="small", handletextpad=0.1, frameon=True, edgecolor="none")
