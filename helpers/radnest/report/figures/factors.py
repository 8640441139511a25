"""Box plots of a model's leading features across the levels of clinical factors."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from radnest.columns import readable_name
from radnest.report.figures.style import SKY, SMALL_TYPE, styled, wrap_label
from radnest.report.words import p_statement
from radnest.stats.comparisons import compare_samples
from radnest.stats.design import levels


@styled()
def factor_figure(features: pd.DataFrame, factors: pd.DataFrame) -> Figure:
    """Draw box plots, with a row for each factor and a column for each feature.

    Each panel's title gives the unadjusted p of `compare_samples`.
    """
    figure = Figure(figsize=(0.3 + 2.1 * features.shape[1], 2.3 * factors.shape[1]))
    grid = figure.subplots(factors.shape[1], features.shape[1], squeeze=False)
    for row, factor in zip(grid, factors, strict=True):
        for axes, feature in zip(row, features, strict=True):
            _draw_boxes(axes, features[feature], factors[factor])
            axes.set_xlabel(wrap_label(readable_name(factor), 28), fontsize=SMALL_TYPE)
            axes.set_ylabel(wrap_label(readable_name(feature), 30), fontsize=SMALL_TYPE)
    return figure


def _draw_boxes(axes: Axes, values: pd.Series, factor: pd.Series) -> None:
    """Draw a box of the values for each level of the factor, under the test that compares the levels."""
    import seaborn as sns

    names = levels(factor)
    level = factor.astype(str)
    sns.boxplot(
        x=level,
        y=values,
        order=names,
        color=SKY,
        linecolor="black",
        saturation=1,
        width=0.6,
        fliersize=3,
        ax=axes,
    )
    axes.set_xticks(range(len(names)), [wrap_label(name, 10) for name in names], fontsize=SMALL_TYPE)

    comparison = compare_samples([values[level == name].dropna() for name in names])
    if comparison.test:
        axes.set_title(f"{comparison.test}, {p_statement(comparison.p)}", fontsize=SMALL_TYPE)
