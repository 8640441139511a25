"""How one feature is spread over the cohort."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from radnest.report.figures.style import BLUE, styled, wrapped


@styled()
def feature_figure(values: pd.Series, name: str) -> Figure:
    """`values` is indexed by ID. The two extreme patients are named, so that they can be looked up."""
    known = values.dropna()
    figure = Figure(figsize=(5.6, 3))
    axes = figure.subplots()
    axes.hist(known, bins=20, color=BLUE, edgecolor="white")
    axes.set(xlabel=wrapped(name, 80), ylabel="Patients")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    if len(known):
        axes.set_title(f"Lowest: {known.idxmin()}", loc="left", fontsize=8)
        axes.set_title(f"Highest: {known.idxmax()}", loc="right", fontsize=8)
    return figure
