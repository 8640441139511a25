"""Box plots of a model's leading features across the levels of clinical factors."""

import pandas as pd
from matplotlib.figure import Figure

from radnest.columns import readable_name
from radnest.report.figures.style import BLUE, styled, wrapped
from radnest.report.tables.odds_and_survival import p_value
from radnest.stats.comparisons import compare_samples
from radnest.stats.design import levels


@styled()
def factor_figure(features: pd.DataFrame, factors: pd.DataFrame) -> Figure:
    """A row for each factor and a column for each feature, with the unadjusted p of `compare_samples`."""
    figure = Figure(figsize=(0.3 + 2.1 * features.shape[1], 2.3 * factors.shape[1]))
    grid = figure.subplots(factors.shape[1], features.shape[1], squeeze=False)
    for row, (factor, groups) in zip(grid, factors.items(), strict=True):
        names = levels(groups)
        for axes, feature in zip(row, features, strict=True):
            samples = [features.loc[groups.astype(str) == name, feature].dropna() for name in names]
            test = compare_samples(samples)
            axes.boxplot(samples, widths=0.6, medianprops={"color": BLUE}, flierprops={"markersize": 3})
            axes.set_xticks(range(1, len(names) + 1), [wrapped(name, 10) for name in names], fontsize=8)
            axes.set_xlabel(wrapped(readable_name(str(factor)), 28), fontsize=8)
            axes.set_ylabel(wrapped(readable_name(feature), 30), fontsize=8)
            axes.set_title(f"{test.test}, p: {p_value(test.p)}" if test.test else "", fontsize=8)
    return figure
