"""Who counts as a responder, when a yes/no outcome is derived from each tumour's change in volume."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from radnest.cohort.endpoints.rules import labels, limit
from radnest.protocol.cohort import EndpointSettings
from radnest.report.figures.style import BLUE, GREY, ORANGE, styled

_HIGHEST_PERCENT = 100
"""Greater growth is drawn at this height, so that one tumour cannot squeeze all the others together."""


@styled()
def endpoint_figure(table: pd.DataFrame, settings: EndpointSettings) -> Figure:
    """Draw each tumour's change in volume against its follow-up, with the line that divides the outcomes.

    `table` has a row for each tumour, with `outcome`, `follow_up_months` and `volume_change` (a fraction).
    """
    outcome = table["outcome"]
    months = table["follow_up_months"]
    percent = 100 * table["volume_change"]
    shown_percent = percent.clip(upper=_HIGHEST_PERCENT)
    without_event, with_event = labels(settings)
    groups = [
        (outcome == 1, with_event, ORANGE, "o"),
        (outcome == 0, without_event, BLUE, "s"),
        (outcome.isna(), "No outcome", GREY, "x"),
    ]

    figure = Figure(figsize=(6.4, 3.7))
    axes = figure.subplots()
    for rows, name, colour, marker in groups:
        if rows.any():
            label = f"{name}: {rows.sum()}"
            axes.scatter(months[rows], shown_percent[rows], s=14, color=colour, marker=marker, label=label)

    last_month = max(months.max(), settings.min_months + 1)
    line_months = np.linspace(settings.min_months, last_month, 100)
    line_percent = [100 * limit(month, settings) for month in line_months]
    axes.plot(line_months, line_percent, color="black", label="Threshold")
    axes.axhline(0, color=GREY, linewidth=0.5)

    y_label = "Change in volume (%)"
    if percent.max() > _HIGHEST_PERCENT:
        y_label += f"\n(over {_HIGHEST_PERCENT} shown at {_HIGHEST_PERCENT})"
    axes.set(xlabel="Follow-up (months)", ylabel=y_label, xlim=(0, None), ylim=(-102, None))
    figure.legend(loc="outside upper center", ncols=4)
    return figure
