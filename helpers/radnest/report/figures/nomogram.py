"""A nomogram to read with a ruler, optionally with one patient marked on it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from radnest.columns import readable_name
from radnest.report.figures.style import GREY, RED, styled, wrapped
from radnest.stats.nomogram import Nomogram

_RISKS = np.array([0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99])
_LETTER = 1.3
"""The width of a letter of a mark's label, in points of the top scale."""
_LINE = 0.3
"""The height of a line of labels, in rows."""


@styled()
def nomogram_figure(nomogram: Nomogram, outcome: str, patient: Mapping[str, Any] | None = None) -> Figure:
    """`outcome` labels the last scale, such as "Risk of invasion"."""
    points = nomogram.points(patient) if patient else {}
    totals = np.asarray(MaxNLocator(12, steps=[1, 2, 5, 10]).tick_values(0, nomogram.most_points))
    shrink = 100 / totals[-1]
    total = sum(points.values()) * shrink if points else None
    risks = pd.Series(nomogram.total(_RISKS) * shrink, [f"{risk:.0%}" for risk in _RISKS])
    if risks.between(0, 100).sum() < 3:
        risks = pd.Series([0, 50, 100], [f"{nomogram.risk(at / shrink):.1%}" for at in (0, 50, 100)])
    rows = [
        ("Points", pd.Series(np.arange(0, 101, 10), np.arange(0, 101, 10)), None),
        *((readable_name(name), scale, points.get(name)) for name, scale in nomogram.scales.items()),
        ("Total points", pd.Series(totals * shrink, totals), total),
        (outcome, risks[risks.between(0, 100)], total),
    ]
    figure = Figure()
    axes = figure.subplots()
    heights, height = [], 0.0
    for _, marks, own in rows:
        labels = _labels(marks)
        height += _LINE * max(0, -min(line for _, _, line in labels) - 1)
        heights.append(height)
        _scale(axes, height, labels, own)
        height += 1 + _LINE * max(0, max(line for _, _, line in labels) - 1)
    axes.vlines(range(0, 101, 10), 0, heights[-3] + 0.4, color=GREY, linewidth=0.4, alpha=0.3, zorder=0)
    axes.set_yticks(heights, [wrapped(name, 28) for name, _, _ in rows])
    axes.set(xlim=(-8, 106), ylim=(height - 0.5, -0.6), xticks=[], frame_on=False)
    axes.tick_params(length=0, pad=12)
    figure.set_size_inches(7.5, 0.3 + 0.52 * height)
    return figure


def _labels(marks: pd.Series) -> list[tuple[float, str, int]]:
    """Each mark's place, words, and line: -1 is just above the scale, 1 just below, and so on outwards.

    A level that would collide moves to another line. A number stays unlabelled, unless it is the last.
    """
    labels = []
    ends: dict[int, float] = {}
    for number, (mark, place) in enumerate(marks.sort_values(kind="stable").items(), 1):
        words = mark if isinstance(mark, str) else f"{mark:g}".replace("-", "−")
        half = _LETTER * len(words) / 2 + 0.6
        lines = (side * step for step in range(1, len(marks) + 1) for side in (-1, 1))
        line = next(line for line in lines if ends.get(line, -np.inf) <= place - half)
        if line != -1 and not isinstance(mark, str) and number < len(marks):
            words, line = "", -1
        else:
            ends[line] = place + half
        labels.append((place, words, line))
    return labels


def _scale(axes: Axes, height: float, labels: list[tuple[float, str, int]], own: float | None) -> None:
    axes.hlines(height, labels[0][0], labels[-1][0], color="black", linewidth=0.9)
    for place, words, line in labels:
        end = height + _LINE * line - 0.19 * np.sign(line)
        axes.vlines(place, height, end, color="black" if abs(line) == 1 else GREY, linewidth=0.7)
        box = {"facecolor": "white", "edgecolor": "none", "pad": 0.3}
        axes.text(place, height + _LINE * line, words, ha="center", va="center", fontsize=8, bbox=box)
    if own is not None:
        axes.plot(own, height, "o", color=RED, markersize=7, zorder=4)
