"""Figures of which features matter: SHAP values, and how steadily features were selected."""

import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from radnest.columns import readable_name
from radnest.report.figures.style import (
    BLUE,
    GREY,
    PALETTE,
    RED,
    SMALL_TYPE,
    repeatable_jitter,
    styled,
    wrap_label,
)

if TYPE_CHECKING:
    import shap

_MOST_FEATURES = 15
_LOW_TO_HIGH = LinearSegmentedColormap.from_list("low_to_high", [BLUE, "#D9D9D9", RED])
_MISSING_COLOUR = "black"
_FAMILIES = ["Texture", "Intensity", "Shape", "Clinical", "Fractal", "Lacunarity", "Other"]
_FAMILY_COLOURS = dict(zip(_FAMILIES, PALETTE, strict=False))


@styled()
def beeswarm_figure(
    explanation: "shap.Explanation",
    unit: str,
    target: str,
    categories: Mapping[str, pd.Series] | None = None,
    ringed_row: int | None = None,
) -> Figure:
    """Draw shap's beeswarm plot of the features with the largest mean |SHAP|, with a dot for each row.

    `unit` is the scale of the SHAP values, and `target` words what a positive value speaks for.
    `categories` gives each categorical feature in words, by row ID, so that its label can say which colour
    is which. `ringed_row` is the position of a row whose dots get a ring. A dot is coloured by the rank of
    the feature's value, so that one outlier cannot take the whole scale. Unused features are left out.
    """
    categories = categories or {}
    shap_values = pd.DataFrame(explanation.values, explanation.instance_names, explanation.feature_names)
    mean_abs_shap = shap_values.abs().mean()
    shown = mean_abs_shap[mean_abs_shap > 0].nlargest(_MOST_FEATURES).index

    values = pd.DataFrame(explanation.data, shap_values.index, shap_values.columns)[shown]
    labels = []
    for name in shown:
        label = readable_name(name)
        if name in categories:
            values[name] = categories[name]
            in_order = sorted(values[name].dropna().unique())
            label += f" (low to high: {', '.join(in_order)})"
        labels.append(wrap_label(label))
    ranks = pd.DataFrame({name: values[name].rank() for name in shown})

    figure = Figure(figsize=(7, max(2.6, 1.0 + 0.27 * len(shown))))
    axes = figure.subplots()
    if len(shown):
        _draw_swarms(axes, shap_values[shown].to_numpy(), ranks.to_numpy(), labels)
    else:
        axes.set_yticks([])
    if ringed_row is not None:
        _ring_dots(axes, shap_values[shown].iloc[ringed_row])

    axes.set_xlabel(
        f"SHAP value ({unit})\nRight of zero: towards {wrap_label(target, 70)}", fontsize="medium"
    )
    axes.locator_params(axis="x", nbins=6)
    bar = figure.colorbar(ScalarMappable(cmap=_LOW_TO_HIGH), ax=axes, aspect=35, label="Patient's value")
    bar.set_ticks([0, 1], labels=["Low", "High"])
    if ranks.isna().any(axis=None):
        missing = Line2D([], [], linestyle="", marker="o", markersize=3.5, color=_MISSING_COLOUR)
        figure.legend([missing], ["Value missing"], loc="outside upper right", handletextpad=0)
    return figure


def _draw_swarms(axes: Axes, shap_values: np.ndarray, ranks: np.ndarray, labels: list[str]) -> None:
    """Let shap draw a swarm for each column, the first at the top, and restyle them for print."""
    import shap

    with repeatable_jitter(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "All-NaN slice")  # A feature may be missing in every row.
        shap.plots.beeswarm(
            shap.Explanation(shap_values, data=ranks, feature_names=labels),
            max_display=len(labels),
            order=np.arange(len(labels)),
            color=_LOW_TO_HIGH,
            axis_color="black",
            ax=axes,
            s=13,
            color_bar=False,
            plot_size=None,
            show=False,
        )

    for dots in list(axes.collections):
        if len(np.asarray(dots.get_offsets())) == 0:
            dots.remove()
            continue
        dots.set(edgecolor=GREY, linewidth=0.2)
        if dots.get_array() is None:  # shap's grey for missing values is too like the middle of the scale.
            dots.set_facecolor(_MISSING_COLOUR)
    zero_line = axes.lines[0]
    zero_line.set(color=GREY, linewidth=0.8)
    axes.tick_params("x", labelsize="medium")
    axes.tick_params("y", labelsize=SMALL_TYPE, length=0)
    axes.set_ylim(-0.6, len(labels) - 0.4)


def _ring_dots(axes: Axes, shap_values: pd.Series) -> None:
    """Ring one row's dot in each swarm. shap shuffles the rows, so the dot is found by its value."""
    dots = np.concatenate([np.asarray(swarm.get_offsets()) for swarm in axes.collections])
    for height, value in enumerate(shap_values.iloc[::-1]):
        in_swarm = dots[np.round(dots[:, 1]) == height]
        x, y = in_swarm[np.abs(in_swarm[:, 0] - value).argmin()]
        axes.plot(x, y, "o", markersize=9, markerfacecolor="none", markeredgecolor="black", zorder=4)


@styled()
def stability_figure(importance: pd.DataFrame, highest: float) -> Figure:
    """Draw a bar for each of the most steadily selected features, coloured by its family.

    `importance` is Table 3 as in importance.csv, and `highest` the stability of a feature that is always
    selected.
    """
    rows = importance.nlargest(_MOST_FEATURES, "stability")
    places = range(len(rows))
    colours = [_FAMILY_COLOURS[family] for family in rows["family"]]
    labels = [wrap_label(readable_name(name), 52) for name in rows["feature"]]
    if "mean_votes" in rows:
        definition = "folds in consensus × mean votes"
    else:
        definition = "outer folds that selected it"

    figure = Figure(figsize=(7, 0.9 + 0.26 * len(rows)))
    axes = figure.subplots()
    axes.barh(places, rows["stability"], color=colours, height=0.7)
    axes.set_yticks(places, labels, fontsize=SMALL_TYPE)
    axes.set(xlim=(0, highest), ylim=(len(rows) - 0.4, -0.6))
    axes.set_xlabel(f"Stability: {definition} (at most {highest:g})")
    axes.locator_params(axis="x", integer=True)

    key = []
    for family, colour in _FAMILY_COLOURS.items():
        if colour in colours:
            key.append(Patch(color=colour, label=family))
    figure.legend(handles=key, loc="outside upper right", ncols=len(key))
    return figure
