"""Predicted against observed values of a measured outcome.

`panels` gives, for each named set of patients, their `outcome`, their predicted `value`, and its `low` and
`high`.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure, SubFigure

from radnest.report.figures.style import (
    BLUE,
    GREY,
    PALETTE,
    RED,
    REFERENCE_LINE,
    SKY,
    canvas,
    styled,
    wrap_label,
)


@styled()
def observed_figure(
    panels: Mapping[str, pd.DataFrame], quantity: str, into: SubFigure | None = None
) -> Figure:
    """Draw each row's observed value against its predicted one, with each set's least-squares line."""
    figure = canvas(into, 4.0, 4.2)
    axes = figure.subplots()
    for (name, rows), colour, marker in zip(panels.items(), PALETTE, "os", strict=False):
        axes.scatter(
            rows["value"], rows["outcome"], s=12, color=colour, marker=marker, alpha=0.7, lw=0, label=name
        )
        ends = np.array([rows["value"].min(), rows["value"].max()])
        if ends[0] < ends[1]:
            line = np.polynomial.Polynomial.fit(rows["value"], rows["outcome"], 1)
            axes.plot(ends, line(ends), color=colour, linewidth=1)
    limits = (min(axes.get_xlim()[0], axes.get_ylim()[0]), max(axes.get_xlim()[1], axes.get_ylim()[1]))
    axes.plot(limits, limits, label="Perfect prediction", **REFERENCE_LINE)
    axes.set(xlim=limits, ylim=limits)
    axes.set(xlabel=wrap_label(f"Predicted: {quantity}"), ylabel=wrap_label(f"Observed: {quantity}"))
    figure.legend(loc="outside upper center", ncols=1 if into else 2)
    return figure


@styled()
def intervals_figure(
    panels: Mapping[str, pd.DataFrame], quantity: str, into: SubFigure | None = None
) -> Figure:
    """Draw the rows in the order of their predictions, each with its interval and its observed value."""
    figure = canvas(into, 3.0 + 2 * len(panels), 4.2)
    (row,) = figure.subplots(1, len(panels), squeeze=False, sharey=True, width_ratios=[2, 1][: len(panels)])
    for axes, (name, rows) in zip(row, panels.items(), strict=True):
        rows = rows.sort_values("value")
        places = np.arange(len(rows))
        is_within = rows["outcome"].between(rows["low"], rows["high"]).to_numpy()
        axes.fill_between(places, rows["low"], rows["high"], color=SKY, alpha=0.3, lw=0, label="95% interval")
        axes.plot(places, rows["value"], color=BLUE, label="Predicted")
        axes.scatter(places[is_within], rows["outcome"][is_within], s=8, color=GREY, label="Observed")
        axes.scatter(
            places[~is_within], rows["outcome"][~is_within], s=14, color=RED, marker="x", label="Outside"
        )
        axes.set(title=wrap_label(name, 16 if into else 42), xlabel="By prediction", xticks=[])
    row[0].set_ylabel(wrap_label(quantity))
    figure.legend(*row[0].get_legend_handles_labels(), loc="outside upper center", ncols=2 if into else 4)
    return figure
