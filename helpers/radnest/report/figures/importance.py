"""Figures of which features matter: SHAP values, and how steadily features were selected."""

import numpy as np
import pandas as pd
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from radnest.columns import readable_name
from radnest.report.figures.style import BLUE, GREY, PALETTE, RED, styled, wrapped

_LOW_TO_HIGH = LinearSegmentedColormap.from_list("low_to_high", [BLUE, "#D9D9D9", RED]).with_extremes(
    bad="black"
)
_FAMILIES = ["Texture", "Intensity", "Shape", "Clinical", "Fractal", "Lacunarity", "Other"]


@styled()
def beeswarm_figure(
    shap: pd.DataFrame, values: pd.DataFrame, unit: str, event: str, most: int = 15
) -> Figure:
    """A dot a patient and feature: its push on the prediction, coloured by the feature's rank."""
    sizes = shap.abs().mean()
    columns = sizes[sizes > 0].nlargest(most).index
    figure = Figure(figsize=(7, max(2.6, 1.0 + 0.27 * len(columns))))
    axes = figure.subplots()
    axes.axvline(0, color=GREY, linewidth=0.8, zorder=0)
    width = max(float(np.ptp(shap.to_numpy())), 1e-12) / 70
    for place, name in enumerate(columns):
        pushes = shap[name].to_numpy(float)
        rank = values[name].rank()
        shade = ((rank - 1) / max(rank.count() - 1, 1)).to_numpy(float)
        axes.scatter(pushes, place + _swarm(pushes, width), c=_LOW_TO_HIGH(shade), s=13, ec=GREY, lw=0.2)
    axes.set_yticks(range(len(columns)), [_label(name, values[name]) for name in columns], fontsize=8)
    axes.set(xlabel=f"SHAP value ({unit})\nRight of zero: towards “{wrapped(event, 60)}”")
    axes.locator_params(axis="x", nbins=6)
    axes.set_ylim(len(columns) - 0.4, -0.6)
    bar = figure.colorbar(ScalarMappable(cmap=_LOW_TO_HIGH), ax=axes, aspect=35, label="Patient's value")
    bar.set_ticks([0, 1], labels=["Low", "High"])
    return figure


@styled()
def stability_figure(importance: pd.DataFrame, highest: float, most: int = 15) -> Figure:
    rows = importance.nlargest(most, "stability")
    colours = dict(zip(_FAMILIES, PALETTE, strict=False))
    figure = Figure(figsize=(7, 0.9 + 0.26 * len(rows)))
    axes = figure.subplots()
    axes.barh(
        range(len(rows)), rows["stability"], color=[colours[name] for name in rows["family"]], height=0.7
    )
    axes.set_yticks(
        range(len(rows)), [wrapped(readable_name(name), 52) for name in rows["feature"]], fontsize=8
    )
    axes.set(xlim=(0, highest), ylim=(len(rows) - 0.4, -0.6))
    measure = "folds in consensus × mean votes" if "mean_votes" in rows else "outer folds that selected it"
    axes.set_xlabel(f"Stability: {measure} (at most {highest:g})")
    axes.locator_params(axis="x", integer=True)
    shown = [Patch(color=colours[name], label=name) for name in _FAMILIES if name in set(rows["family"])]
    figure.legend(handles=shown, loc="outside upper right", ncols=len(shown))
    return figure


def _label(name: str, values: pd.Series) -> str:
    if pd.api.types.is_numeric_dtype(values):
        return wrapped(readable_name(name))
    categories = sorted(values.dropna().unique())
    return wrapped(f"{readable_name(name)} (low to high: {', '.join(categories)})")


def _swarm(pushes: np.ndarray, width: float) -> np.ndarray:
    """Offsets that stack dots of nearly equal value alternately above and below the line."""
    order = pd.Series(pushes).groupby(np.round(pushes / width)).cumcount().to_numpy()
    offsets = np.ceil(order / 2) * np.where(order % 2, 1, -1)
    return offsets * min(0.11, 0.38 / max(np.abs(offsets).max(), 1))
