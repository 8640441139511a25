"""Several models side by side: ROC curves, fold means, and AUCs over many reruns."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from radnest.report.figures.performance import mean_roc
from radnest.report.figures.style import BLUE, GREY, PALETTE, RED, styled, wrapped

_LINES = ["-", "--", "-.", (0, (5, 1, 1, 1, 1, 1))]


@styled()
def models_roc_figure(panels: Mapping[str, Mapping[str, pd.DataFrame]]) -> Figure:
    """A panel for each set of patients, and in it a curve for each model's rows of fold predictions."""
    figure = Figure(figsize=(0.3 + 3.5 * len(panels), 3.8))
    for axes, (title, models) in zip(
        figure.subplots(1, len(panels), squeeze=False)[0], panels.items(), strict=True
    ):
        axes.plot([0, 1], [0, 1], color=GREY, linestyle=":", linewidth=1)
        for number, (name, rows) in enumerate(models.items()):
            look = {"color": PALETTE[number % len(PALETTE)], "linestyle": _LINES[number % len(_LINES)]}
            axes.plot(
                *mean_roc(rows), label=name, linewidth=1.2, zorder=9 - number / 9, clip_on=False, **look
            )
        axes.set(title=title, xlabel="1 − specificity", ylabel="Sensitivity", xlim=(0, 1), ylim=(0, 1))
        axes.set_aspect("equal")
        axes.legend(loc="lower right", fontsize=7, frameon=True, edgecolor="none").set_zorder(10)
    return figure


@styled()
def fold_means_figure(means: pd.DataFrame, sds: pd.DataFrame) -> Figure:
    """Both tables are models by measures."""
    figure = Figure(figsize=(7, 0.9 + 0.3 * len(means)))
    places = np.arange(len(means))
    for axes, measure in zip(figure.subplots(1, means.shape[1], sharey=True), means, strict=True):
        axes.errorbar(
            means[measure], places, xerr=sds[measure], fmt="o", color=BLUE, markersize=4, linewidth=1
        )
        axes.set(title=measure, xlim=(0, 1.05), xticks=[0, 0.5, 1], ylim=(len(means) - 0.5, -0.5))
        axes.set_yticks(places, [wrapped(name, 30) for name in means.index], fontsize=8)
        axes.grid(axis="x", linewidth=0.4, alpha=0.5)
    return figure


@styled()
def splits_figure(aucs: pd.DataFrame) -> Figure:
    """`aucs` is splits by models."""
    figure = Figure(figsize=(6, 0.9 + 0.42 * aucs.shape[1]))
    axes, random = figure.subplots(), np.random.default_rng(0)
    axes.axvline(0.5, color=GREY, linestyle=":", linewidth=1)
    for place, (_, values) in enumerate(aucs.items()):
        axes.scatter(values, place + random.uniform(-0.2, 0.2, len(values)), s=9, color=BLUE, alpha=0.5, lw=0)
        axes.vlines(values.median(), place - 0.33, place + 0.33, color="black", linewidth=1.5)
    axes.set_yticks(range(aucs.shape[1]), [wrapped(name, 30) for name in aucs])
    axes.set(xlabel="AUC in the 30% held out", ylim=(aucs.shape[1] - 0.5, -0.5))
    axes.set_xlim(right=1.01)
    return figure


@styled()
def permutation_figure(shuffled: np.ndarray, observed: float) -> Figure:
    figure = Figure(figsize=(5, 2.8))
    axes = figure.subplots()
    axes.hist(shuffled, 50, range=(0, 1), color=GREY, edgecolor="white", label="Shuffled outcomes")
    axes.axvline(observed, color=RED, label="Real outcomes")
    axes.set(xlabel="Nested AUC", ylabel="Runs", xlim=(min(0.2, observed, *shuffled) - 0.02, 1.01))
    axes.locator_params(axis="y", integer=True)
    figure.legend(loc="outside upper center", ncols=2)
    return figure
