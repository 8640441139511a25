"""Every model's performance side by side, for any kind of outcome."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from radnest.columns import BASELINE, FINAL_MODEL
from radnest.outcomes.kind import OutcomeKind
from radnest.report.figures.style import BLUE, REFERENCE_LINE, SMALL_TYPE, SPLIT_COLOURS, styled, wrap_label
from radnest.report.words import SPLIT_NAMES, classifier_name, feature_set_name

_SPLIT_MARKERS = {"nested": "o", "test": "s"}
_ROWS_BETWEEN_SPLITS = 0.3


@styled()
def comparison_figure(performance: pd.DataFrame, kind: OutcomeKind) -> Figure:
    """Draw Table 2 at a glance: each model's main measure with its interval, from performance.csv."""
    measure = kind.measure
    performance = performance.dropna(subset=measure)
    models = sorted(dict.fromkeys(_models_of(performance)), key=_place_in_table_2)
    figure = Figure(figsize=(7, 1.0 + 0.21 * len(models)))
    axes = figure.subplots()
    axes.axvline(kind.chance, **REFERENCE_LINE)

    splits = sorted(set(performance["split"]))
    middle = (len(splits) - 1) / 2
    for number, split in enumerate(splits):
        rows = performance[performance["split"] == split]
        places = np.array([models.index(model) for model in _models_of(rows)])
        heights = places + _ROWS_BETWEEN_SPLITS * (number - middle)
        colour = SPLIT_COLOURS[split]
        marker = _SPLIT_MARKERS[split]
        axes.hlines(heights, rows[f"{measure}_low"], rows[f"{measure}_high"], color=colour, linewidth=1)
        axes.plot(rows[measure], heights, marker, color=colour, markersize=3.5, label=SPLIT_NAMES[split])

    labels = [f"{classifier_name(classifier)}: {feature_set_name(columns)}" for classifier, columns in models]
    axes.set_yticks(range(len(models)), labels, fontsize=SMALL_TYPE)
    axes.get_yticklabels()[0].set_fontweight("bold")
    axes.set_ylim(len(models) - 0.4, -0.6)
    axes.set_xlabel(f"{kind.measure_name} with 95% interval ({kind.chance:g} is chance)")
    axes.set_xlim(right=1.01)
    figure.legend(loc="outside upper right", ncols=2)
    return figure


def _models_of(performance: pd.DataFrame) -> list[tuple[str, str]]:
    """Give each row's model, which is a classifier on a feature set."""
    return list(zip(performance["classifier"], performance["feature_set"], strict=True))


def _place_in_table_2(model: tuple[str, str]) -> tuple[bool, bool, str]:
    """Sort the final model first and the baselines last, with the others by classifier between them."""
    classifier, _ = model
    return classifier != FINAL_MODEL, classifier == BASELINE, classifier


@styled()
def fold_means_figure(means: pd.DataFrame, sds: pd.DataFrame) -> Figure:
    """Draw each model's mean over the folds ± its standard deviation, with a panel for each measure.

    Both tables are models by measures, and the measures lie between 0 and 1.
    """
    figure = Figure(figsize=(7, 0.9 + 0.3 * len(means)))
    (row,) = figure.subplots(1, means.shape[1], sharey=True, squeeze=False)
    places = np.arange(len(means))
    for axes, measure in zip(row, means, strict=True):
        axes.errorbar(means[measure], places, xerr=sds[measure], fmt="o", color=BLUE, ms=4, linewidth=1)
        axes.set(title=measure, xlim=(0, 1.05), xticks=[0, 0.5, 1])
        axes.grid(axis="x", linewidth=0.4, alpha=0.5)
    row[0].set_yticks(places, [wrap_label(name, 30) for name in means.index], fontsize=SMALL_TYPE)
    row[0].set_ylim(len(means) - 0.5, -0.5)
    return figure
