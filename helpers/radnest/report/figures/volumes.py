"""Pictures of the follow-up volumes: each tumour over time, a waterfall of the changes, and the RANO classes.

`volumes` has a row for each scan, under its tumour's ID, with its `months` and its relative `change`.
"""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from radnest.cohort.endpoints.rules import RANO_CLASSES, rano_class
from radnest.report.figures.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    RED,
    REFERENCE_LINE,
    SKY,
    SMALL_TYPE,
    styled,
)

_COLOURS = dict(zip(RANO_CLASSES, (GREEN, BLUE, SKY, ORANGE, RED), strict=True))
_HIGHEST_PERCENT = 100
"""Greater growth is drawn at this height, so that one tumour cannot squeeze all the others together."""
_LIMITS_PERCENT = (-50, -25, 25)


def last_changes(volumes: pd.DataFrame) -> pd.Series:
    """Give each tumour's relative change at its last scan."""
    return volumes.sort_values("months", kind="stable").groupby(level=0)["change"].last()


def rano_counts(volumes: pd.DataFrame) -> pd.Series:
    """Count the tumours in each RANO class at their last scan."""
    return last_changes(volumes).map(rano_class).value_counts().reindex(RANO_CLASSES, fill_value=0)


@styled()
def volumes_figure(volumes: pd.DataFrame) -> Figure:
    """Draw the three side by side. A tumour's colour is that of its RANO class at the last scan."""
    figure = Figure(figsize=(7, 5.4))
    axes = figure.subplot_mosaic([["time", "time"], ["waterfall", "classes"]], width_ratios=[1.7, 1])
    last = last_changes(volumes).sort_values(ascending=False)
    colours = last.map(rano_class).map(_COLOURS)
    _draw_courses(axes["time"], volumes, colours)
    axes["waterfall"].bar(np.arange(len(last)), _percent(last), width=1, color=list(colours), linewidth=0)
    axes["waterfall"].set(
        title="Change at the last scan", xlabel="Tumours, in order", xticks=[], xmargin=0.01
    )

    y_label = "Change in volume (%)"
    if 100 * volumes["change"].max() > _HIGHEST_PERCENT:
        y_label += f"\n(over {_HIGHEST_PERCENT} shown at {_HIGHEST_PERCENT})"
    for name in ("time", "waterfall"):
        axes[name].set_ylabel(y_label)
        axes[name].axhline(0, color=GREY, linewidth=0.5)
        for limit in _LIMITS_PERCENT:
            axes[name].axhline(limit, **REFERENCE_LINE)

    counts = rano_counts(volumes)
    bars = axes["classes"].barh(counts.index, counts, color=list(_COLOURS.values()))
    axes["classes"].bar_label(bars, padding=2, fontsize=SMALL_TYPE)
    axes["classes"].set(title="RANO class", xlabel="Tumours", xmargin=0.15)
    axes["classes"].locator_params(axis="x", integer=True, nbins=4)
    return figure


def _draw_courses(axes: Axes, volumes: pd.DataFrame, colours: pd.Series) -> None:
    points = np.column_stack([volumes["months"], _percent(volumes["change"])])
    rows_of_tumour = volumes.groupby(level=0).indices
    lines = [np.vstack([(0, 0), points[rows_of_tumour[name]]]) for name in colours.index]
    axes.add_collection(LineCollection(lines, colors=list(colours), linewidths=0.7, alpha=0.6))
    axes.scatter(points[:, 0], points[:, 1], s=4, color=list(colours[volumes.index]), linewidths=0)
    axes.set(title="Each tumour over time", xlabel="Months since treatment", xlim=(0, None))


def _percent(change: pd.Series) -> pd.Series:
    return (100 * change).clip(upper=_HIGHEST_PERCENT)
