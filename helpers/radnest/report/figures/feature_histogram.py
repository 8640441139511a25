"""How one feature is spread over the cohort."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from radnest.report.figures.style import BLUE, SMALL_TYPE, styled, wrap_label


@styled()
def feature_figure(values: pd.Series, name: str, counted: str = "Patients") -> Figure:
    """Draw a histogram of a feature's values, which are indexed by ID. `counted` says what a row is.

    The patients with the lowest and the highest value are named, so that they can be looked up.
    """
    import seaborn as sns

    known = values[np.isfinite(values.astype(float))]
    figure = Figure(figsize=(5.6, 3))
    axes = figure.subplots()
    if len(known):
        sns.histplot(x=known.to_numpy(float), bins=20, color=BLUE, alpha=1, edgecolor="white", ax=axes)
        axes.set_title(f"Lowest: {known.idxmin()}", loc="left", fontsize=SMALL_TYPE)
        axes.set_title(f"Highest: {known.idxmax()}", loc="right", fontsize=SMALL_TYPE)
    axes.set(xlabel=wrap_label(name, 80), ylabel=counted)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    return figure
