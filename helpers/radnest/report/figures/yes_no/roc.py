"""ROC curves, which exist only for a yes/no outcome.

`predictions` is always a table like fold_predictions.csv, with `outcome` and `probability`.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from radnest.report.figures.style import REFERENCE_LINE, SPLIT_COLOURS, curve_look, styled
from radnest.report.words import SPLIT_NAMES, estimate

_TINY = 1e-9


def mean_roc(predictions: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Give false-positive rates, and the mean sensitivity at each over the folds of every repeat.

    The area under this curve is the mean of the folds' AUCs, which is the AUC that the report states. A fold
    with only one outcome has no curve. A table without `repeat` and `fold` is one fold.
    """
    from sklearn.metrics import roc_curve

    fold_columns = [name for name in ("repeat", "fold") if name in predictions]
    folds = [predictions]
    if fold_columns:
        folds = [rows for _, rows in predictions.groupby(fold_columns)]

    curves = []
    for rows in folds:
        if rows["outcome"].nunique() == 2:
            fold_rates, fold_sensitivity, _ = roc_curve(rows["outcome"], rows["probability"])
            curves.append((fold_rates, fold_sensitivity))

    # A curve may rise vertically at a corner, so it is read just before each corner and just after it.
    corners = np.unique(np.concatenate([fold_rates for fold_rates, _ in curves]))
    rates = np.column_stack([corners - _TINY, corners + _TINY]).ravel()
    by_fold = [np.interp(rates, fold_rates, fold_sensitivity) for fold_rates, fold_sensitivity in curves]
    return rates.clip(0, 1), np.mean(by_fold, axis=0)


@styled()
def roc_figure(predictions: pd.DataFrame, performance: pd.DataFrame) -> Figure:
    """Draw one model's curve for each of its rows of performance.csv, with the AUC in the legend."""
    figure = Figure(figsize=(4.0, 4.0))
    axes = figure.subplots()
    _set_up_axes(axes, chance_label="Chance")
    for _, row in performance.dropna(subset="auc").iterrows():
        split = row["split"]
        rates, sensitivity = mean_roc(predictions[predictions["split"] == split])
        label = f"{SPLIT_NAMES[split]}, n = {row['n']}\nAUC {estimate(row, 'auc')}"
        axes.plot(rates, sensitivity, color=SPLIT_COLOURS[split], label=label, clip_on=False)
    axes.legend(loc="lower right", labelspacing=0.8, frameon=True, edgecolor="none")
    return figure


@styled()
def models_roc_figure(panels: Mapping[str, Mapping[str, pd.DataFrame]]) -> Figure:
    """Draw a panel for each named set of patients, and in it a curve for each named model's predictions."""
    figure = Figure(figsize=(0.3 + 3.5 * len(panels), 3.8))
    (row,) = figure.subplots(1, len(panels), squeeze=False)
    for axes, (title, models) in zip(row, panels.items(), strict=True):
        _set_up_axes(axes)
        for number, (name, predictions) in enumerate(models.items()):
            rates, sensitivity = mean_roc(predictions)
            axes.plot(rates, sensitivity, label=name, clip_on=False, **curve_look(number))
        axes.set_title(title)
        axes.legend(loc="lower right", fontsize=7, frameon=True, edgecolor="none")
    return figure


def _set_up_axes(axes: Axes, chance_label: str | None = None) -> None:
    axes.plot([0, 1], [0, 1], label=chance_label, **REFERENCE_LINE)
    axes.set(xlabel="1 − specificity", ylabel="Sensitivity", xlim=(0, 1), ylim=(0, 1), aspect="equal")
