"""Figures of how well models tell the two outcomes apart."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from radnest.report.figures.style import BLUE, GREY, ORANGE, styled
from radnest.report.words import SPLIT_NAMES, classifier_name, estimate, feature_set_name

SPLIT_COLOURS = {"nested": BLUE, "test": ORANGE, "external": BLUE}


@styled()
def roc_figure(predictions: pd.DataFrame, performance: pd.DataFrame) -> Figure:
    """For each row of `performance`, the mean of its folds' curves: the area drawn is the AUC stated."""
    figure = Figure(figsize=(4.0, 4.0))
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color=GREY, linestyle=":", linewidth=1, label="Chance")
    for _, row in performance.dropna(subset="auc").iterrows():
        label = f"{SPLIT_NAMES[row['split']]}, n = {row['n']}\nAUC {estimate(row, 'auc')}"
        curve = mean_roc(predictions[predictions["split"] == row["split"]])
        axes.plot(*curve, color=SPLIT_COLOURS[row["split"]], label=label, clip_on=False)
    axes.set(xlabel="1 − specificity", ylabel="Sensitivity", xlim=(0, 1), ylim=(0, 1), aspect="equal")
    axes.legend(loc="lower right", labelspacing=0.8, frameon=True, edgecolor="none")
    return figure


def mean_roc(predictions: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """False-alarm rates, and the mean sensitivity at each over the repeats and folds, if there are any."""
    from sklearn.metrics import roc_curve

    by = [name for name in ("repeat", "fold") if name in predictions]
    folds = [rows for _, rows in predictions.groupby(by)] if by else [predictions]
    curves = [roc_curve(rows.outcome, rows.probability)[:2] for rows in folds if rows.outcome.nunique() == 2]
    corners = np.unique(np.concatenate([rates for rates, _ in curves]))
    rates = np.column_stack([corners - 1e-9, corners + 1e-9]).ravel()
    return rates.clip(0, 1), np.mean([np.interp(rates, *curve) for curve in curves], axis=0)


@styled()
def comparison_figure(performance: pd.DataFrame) -> Figure:
    """Every model's AUC with its interval: Table 2 at a glance."""
    performance = performance.dropna(subset="auc")
    models = list(dict.fromkeys(zip(performance["classifier"], performance["feature_set"], strict=True)))
    models.sort(key=lambda model: (model[0] != "delivered", model[1] in ("clinical", "volume"), model[0]))
    figure = Figure(figsize=(7, 1.0 + 0.21 * len(models)))
    axes = figure.subplots()
    axes.axvline(0.5, color=GREY, linestyle=":", linewidth=1)
    splits = performance.groupby("split")
    for number, (split, rows) in enumerate(splits):
        places = np.array(
            [models.index(m) for m in zip(rows["classifier"], rows["feature_set"], strict=True)]
        )
        places = places + 0.3 * (number - (len(splits) - 1) / 2)
        colour = SPLIT_COLOURS[str(split)]
        axes.hlines(places, rows["auc_low"], rows["auc_high"], color=colour, linewidth=1)
        axes.plot(
            rows["auc"], places, "os"[number], color=colour, markersize=3.5, label=SPLIT_NAMES[str(split)]
        )
    labels = [f"{classifier_name(classifier)}: {feature_set_name(columns)}" for classifier, columns in models]
    axes.set_yticks(range(len(models)), labels, fontsize=8)
    axes.get_yticklabels()[0].set_fontweight("bold")
    axes.set(xlabel="AUC with 95% interval (0.5 is chance)", ylim=(len(models) - 0.4, -0.6))
    axes.set_xlim(right=1.01)
    figure.legend(loc="outside upper right", ncols=2)
    return figure
