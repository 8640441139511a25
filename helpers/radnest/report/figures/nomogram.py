"""A nomogram to read with a ruler.

Places along a scale are in points of the top scale, from 0 to 100. Heights are in rows, down from the top.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from radnest.columns import readable_category, readable_name
from radnest.report.figures.style import GREY, RED, SMALL_TYPE, styled, wrap_label
from radnest.report.words import with_true_minus
from radnest.stats.nomogram import Nomogram, round_marks

_POINTS = np.arange(0, 101, 10)
_RISKS = np.array([0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99])
_FEWEST_RISK_MARKS = 3
_LETTER_WIDTH = 1.3
_LABEL_MARGIN = 0.6
_LINE_HEIGHT = 0.3
_GAP_BEFORE_LABEL = 0.19
_JUST_ABOVE = -1


class _Scale(NamedTuple):
    title: str
    places: pd.Series
    """The place of each mark, by the mark's number or level."""
    patient_place: float | None = None


class _Mark(NamedTuple):
    place: float
    label: str
    line: int
    """The line of the label: −1 is just above the scale, 1 just below it, and so on outwards."""


@styled()
def nomogram_figure(
    nomogram: Nomogram, outcome: str, patient: Mapping[str, Any] | None = None, in_percent: bool = True
) -> Figure:
    """Draw the points, a scale for each predictor, the total, and the prediction that the total gives.

    `outcome` labels the last scale, such as "Risk of invasion". A `patient` is marked with dots.
    """
    scales = _scales(nomogram, outcome, patient, in_percent)
    figure = Figure()
    axes = figure.subplots()

    heights = []
    height = 0.0
    for scale in scales:
        marks = _arrange_labels(scale.places)
        lines = [mark.line for mark in marks]
        extra_lines_above = max(0, -min(lines) - 1)
        extra_lines_below = max(0, max(lines) - 1)
        height += _LINE_HEIGHT * extra_lines_above
        heights.append(height)
        _draw_scale(axes, height, marks)
        if scale.patient_place is not None:
            axes.plot(scale.patient_place, height, "o", color=RED, markersize=7, zorder=4)
        height += 1 + _LINE_HEIGHT * extra_lines_below

    # Faint lines lead the eye from each predictor up to its points.
    last_predictor_height = heights[len(nomogram.scales)]
    axes.vlines(_POINTS, 0, last_predictor_height + 0.4, color=GREY, linewidth=0.4, alpha=0.3, zorder=0)
    axes.set_yticks(heights, [wrap_label(scale.title, 30, lines=3) for scale in scales])
    axes.set(xlim=(-8, 106), ylim=(height - 0.5, -0.6), xticks=[], frame_on=False)
    axes.tick_params(length=0, pad=12)
    figure.set_size_inches(7.5, 0.3 + 0.52 * height)
    return figure


def _scales(
    nomogram: Nomogram, outcome: str, patient: Mapping[str, Any] | None, in_percent: bool
) -> list[_Scale]:
    """Give the scales from top to bottom. The total's is shrunk to be as long as that of the points."""
    totals = np.asarray(MaxNLocator(12, steps=[1, 2, 5, 10]).tick_values(0, nomogram.most_points))
    shrink = 100 / totals[-1]
    patient_points = {}
    patient_total = None
    if patient:
        patient_points = nomogram.points(patient)
        patient_total = sum(patient_points.values()) * shrink

    scales = [_Scale("Points", pd.Series(_POINTS, _POINTS))]
    for name, places in nomogram.scales.items():
        scales.append(_Scale(readable_name(name), places, patient_points.get(name)))
    scales.append(_Scale("Total points", pd.Series(totals * shrink, totals), patient_total))
    outcome_totals = _totals_of_risks(nomogram) if in_percent else _totals_of_values(nomogram)
    scales.append(_Scale(outcome, outcome_totals * shrink, patient_total))
    return scales


def _totals_of_risks(nomogram: Nomogram) -> pd.Series:
    """Give the totals of round probabilities. If too few fit, mark the two ends and the middle."""
    totals = pd.Series(nomogram.total(_RISKS), [f"{risk:.0%}" for risk in _RISKS]).dropna()
    if len(totals) >= _FEWEST_RISK_MARKS:
        # The lowest and the highest total are to lie on the scale too, unless their risk is all but certain.
        for total in (0, nomogram.most_points):
            label = f"{nomogram.prediction(total):.0%}"
            if label not in ("0%", "100%", *totals.index):
                totals[label] = total
        return totals
    ends_and_middle = np.linspace(0, nomogram.most_points, 3)
    return pd.Series(ends_and_middle, [f"{nomogram.prediction(total):.1%}" for total in ends_and_middle])


def _totals_of_values(nomogram: Nomogram) -> pd.Series:
    """Give the totals of round predicted values, and of the lowest and the highest."""
    ends = np.array([0, nomogram.most_points])
    marks = round_marks(nomogram.prediction(ends))
    totals = pd.Series(nomogram.total(marks), marks).dropna()
    for total in ends:
        value = float(f"{nomogram.prediction(total):.3g}")
        if value not in totals.index:  # A least possible value is marked where the predictions leave it.
            totals.loc[value] = total
    return totals


def _arrange_labels(places: pd.Series) -> list[_Mark]:
    """Give each mark, from left to right, a line on which its label touches no other.

    A number that does not fit just above the scale can be inferred, so it stays unlabelled, unless it is the
    last.
    """
    marks = []
    right_ends: dict[int, float] = {}
    for number, (value, place) in enumerate(places.sort_values(kind="stable").items(), 1):
        if isinstance(value, str):
            label = readable_category(value)
            needs_label = True
        else:
            label = with_true_minus(f"{value:g}")
            needs_label = number == len(places)
        half_width = _LETTER_WIDTH * (len(label) + label.count("%") / 2) / 2 + _LABEL_MARGIN
        line = _nearest_free_line(right_ends, place - half_width)
        if line == _JUST_ABOVE or needs_label:
            marks.append(_Mark(place, label, line))
            right_ends[line] = place + half_width
        else:
            marks.append(_Mark(place, "", _JUST_ABOVE))
    return marks


def _nearest_free_line(right_ends: Mapping[int, float], left_end: float) -> int:
    """Find the first of the lines −1, 1, −2, 2, … whose labels so far all end before `left_end`."""
    distance = 1
    while True:
        for line in (-distance, distance):
            if line not in right_ends or right_ends[line] <= left_end:
                return line
        distance += 1


def _draw_scale(axes: Axes, height: float, marks: list[_Mark]) -> None:
    axes.hlines(height, marks[0].place, marks[-1].place, color="black", linewidth=0.9)

    places = [mark.place for mark in marks]
    lines = np.array([mark.line for mark in marks])
    label_heights = height + _LINE_HEIGHT * lines
    tick_ends = label_heights - _GAP_BEFORE_LABEL * np.sign(lines)
    tick_colours = np.where(np.abs(lines) == 1, "black", GREY).tolist()
    axes.vlines(places, height, tick_ends, colors=tick_colours, linewidth=0.7)

    backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.3}
    for mark, y in zip(marks, label_heights, strict=True):
        axes.text(mark.place, y, mark.label, ha="center", va="center", fontsize=SMALL_TYPE, bbox=backing)
