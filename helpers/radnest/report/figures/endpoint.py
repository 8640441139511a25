"""Who counts as a responder: each tumour's change in volume, with the dividing line."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from radnest.cohort.endpoints import labels, limit
from radnest.protocol.cohort import EndpointSettings
from radnest.report.figures.style import BLUE, GREY, ORANGE, styled

_HIGHEST_PERCENT = 100


@styled()
def endpoint_figure(table: pd.DataFrame, settings: EndpointSettings) -> Figure:
    """`table` has a row a tumour: outcome, follow_up_months and volume_change."""
    figure = Figure(figsize=(6.4, 3.7))
    axes = figure.subplots()
    without, event = labels(settings)
    outcome, percent = table["outcome"], 100 * table["volume_change"]
    kinds = [
        (outcome == 1, event, ORANGE, "o"),
        (outcome == 0, without, BLUE, "s"),
        (outcome.isna(), "No outcome", GREY, "x"),
    ]
    for rows, name, colour, marker in kinds:
        if rows.any():
            shown = percent[rows].clip(upper=_HIGHEST_PERCENT)
            axes.scatter(
                table.loc[rows, "follow_up_months"],
                shown,
                14,
                colour,
                marker=marker,
                label=f"{name}: {rows.sum()}",
            )
    months = np.linspace(
        settings.min_months, max(table["follow_up_months"].max(), settings.min_months + 1), 100
    )
    axes.plot(months, [100 * limit(month, settings) for month in months], color="black", label="Threshold")
    axes.axhline(0, color=GREY, linewidth=0.5)
    capped = f"\n(over {_HIGHEST_PERCENT} shown at {_HIGHEST_PERCENT})" * bool(
        percent.max() > _HIGHEST_PERCENT
    )
    axes.set(
        xlabel="Follow-up (months)", ylabel=f"Change in volume (%){capped}", xlim=(0, None), ylim=(-102, None)
    )
    figure.legend(loc="outside upper center", ncols=4)
    return figure
