"""How the main measure varies when the whole analysis is run again, for any kind of outcome."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from radnest.outcomes.kind import OutcomeKind
from radnest.report.figures.style import (
    BLUE,
    GREY,
    RED,
    REFERENCE_LINE,
    repeatable_jitter,
    styled,
    wrap_label,
)

_BIN_WIDTH = 0.02
_SHOWN_BELOW_CHANCE = 0.3


@styled()
def splits_figure(values: pd.DataFrame, kind: OutcomeKind) -> Figure:
    """Draw each model's main measure in many random splits as dots, with a bar at their median.

    `values` is splits by models.
    """
    import seaborn as sns

    places = np.arange(values.shape[1])
    figure = Figure(figsize=(6, 0.9 + 0.42 * len(places)))
    axes = figure.subplots()
    with repeatable_jitter():
        sns.stripplot(values, orient="y", jitter=0.2, size=3, color=BLUE, alpha=0.5, ax=axes)
    axes.vlines(values.median(), places - 0.33, places + 0.33, color="black", linewidth=1.5, zorder=4)
    axes.axvline(kind.chance, **REFERENCE_LINE)
    axes.set_yticks(places, [wrap_label(name, 30) for name in values])
    axes.set(xlabel=f"{kind.measure_name} in the 30% held out", ylabel="", ylim=(len(places) - 0.5, -0.5))
    axes.set_xlim(right=1.01)
    return figure


@styled()
def permutation_figure(shuffled: np.ndarray, observed: float, kind: OutcomeKind) -> Figure:
    """Draw a histogram of the main measure under shuffled outcomes, with a line at the real outcomes'."""
    import seaborn as sns

    lowest = min(kind.chance - _SHOWN_BELOW_CHANCE, observed, shuffled.min())
    first_edge = _BIN_WIDTH * np.floor(lowest / _BIN_WIDTH - 1)
    figure = Figure(figsize=(5, 2.8))
    axes = figure.subplots()
    sns.histplot(
        x=shuffled,
        binwidth=_BIN_WIDTH,
        binrange=(first_edge, 1),
        color=GREY,
        edgecolor="white",
        label="Shuffled outcomes",
        ax=axes,
    )
    axes.axvline(observed, color=RED, label="Real outcomes")
    axes.set(xlabel=f"{kind.measure_name} in nested cross-validation", ylabel="Runs", xlim=(first_edge, 1.01))
    axes.locator_params(axis="y", integer=True)
    figure.legend(loc="outside upper center", ncols=2)
    return figure
