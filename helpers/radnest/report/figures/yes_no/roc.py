"""ROC curves, which exist only for a yes/no outcome.

`predictions` is always a table like fold_predictions.csv, with `outcome` and `probability`.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from radnest.report.figures.style import REFERENCE_LINE, SPLIT_COLOURS, canvas, curve_look, styled
from radnest.report.words import SPLIT_NAMES, estimate, rounded


def patients_roc(predictions: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Give the false-positive rate and the sensitivity at every threshold, from one prediction a row.

    If there are repeats, that is the mean of the row's predictions, as in predictions.csv. So each point of
    the curve is what one threshold really does to these patients.
    """
    from sklearn.metrics import roc_curve

    if "repeat" in predictions:
        predictions = predictions.groupby("id")[["outcome", "probability"]].mean()
    rates, sensitivity, _ = roc_curve(predictions["outcome"], predictions["probability"])
    return rates, sensitivity


def _area_under(rates: np.ndarray, sensitivity: np.ndarray) -> str:
    from sklearn.metrics import auc

    return rounded(auc(rates, sensitivity))


@styled()
def roc_figure(predictions: pd.DataFrame, performance: pd.DataFrame, into: SubFigure | None = None) -> Figure:
    """Draw one model's curve for each of its rows of performance.csv, with the AUC in the legend.

    A nested AUC is the mean over the folds. Where the curve's own area differs from it, both are given.
    """
    figure = canvas(into, 4.0, 4.0)
    axes = figure.subplots()
    _set_up_axes(axes, chance_label="Chance")
    for _, row in performance.dropna(subset="auc").iterrows():
        split = row["split"]
        rates, sensitivity = patients_roc(predictions[predictions["split"] == split])
        label = f"{SPLIT_NAMES[split]}, n = {row['n']}\nAUC {estimate(row, 'auc')}"
        if _area_under(rates, sensitivity) != rounded(row["auc"]):
            label += f"\nArea under this curve {_area_under(rates, sensitivity)}"
        axes.plot(rates, sensitivity, color=SPLIT_COLOURS[split], label=label, clip_on=False)
    axes.legend(loc="lower right", labelspacing=0.8, frameon=True, edgecolor="none", fontsize=7)
    return figure


@styled()
def models_roc_figure(panels: Mapping[str, Mapping[str, pd.DataFrame]]) -> Figure:
    """Draw a panel for each named set of patients, and in it a curve for each named model's predictions."""
    figure = Figure(figsize=(0.3 + 3.5 * len(panels), 3.8))
    (row,) = figure.subplots(1, len(panels), squeeze=False)
    for axes, (title, models) in zip(row, panels.items(), strict=True):
        _set_up_axes(axes)
        for number, (name, predictions) in enumerate(models.items()):
            rates, sensitivity = patients_roc(predictions)
            label = f"{name}: {_area_under(rates, sensitivity)}"
            axes.plot(rates, sensitivity, label=label, clip_on=False, **curve_look(number))
        axes.set_title(title)
        axes.legend(loc="lower right", fontsize=7, frameon=True, edgecolor="none")
    return figure


def _set_up_axes(axes: Axes, chance_label: str | None = None) -> None:
    axes.plot([0, 1], [0, 1], label=chance_label, **REFERENCE_LINE)
    axes.set(xlabel="1 − specificity", ylabel="Sensitivity", xlim=(0, 1), ylim=(0, 1), aspect="equal")
