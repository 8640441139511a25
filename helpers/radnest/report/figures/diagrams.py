"""Boxes and arrows: the flow of patients, and the steps of the analysis.

All lengths are in inches, and heights are measured down from the top.
"""

import re
import textwrap
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from radnest.report.figures.style import BLUE, GREY, SMALL_TYPE, styled

Box = Sequence[str]
"""A bold first line, and further lines."""
SUB_ITEM = "    – "
"""What begins a line that belongs under the line before it."""

_WIDTH = 6.8
_LINE_HEIGHT = 0.16
_PADDING = 0.08
_STROKE_POINTS = 0.9
_CHARACTERS_AN_INCH = 14.5
_BOLD_CHARACTERS_AN_INCH = 12.8
_BEFORE_A_CLOSING_COUNT = re.compile(r"(?<=:) (?=\d+$)")
_NO_BREAK_SPACE = "\u00a0"

_FLOW_BOX_WIDTH = 3
_FLOW_ARROW = 0.26
_LEFT_CENTRE = 2.0
_RIGHT_CENTRE = 5.25
_FORK_DROP = 0.14
_ASIDE_WIDTH = 3.6
_ASIDE_CENTRE = 4.95
_ASIDE_MARGIN = 0.1

_STEP_BOX_WIDTH = 6
_STEP_ARROW = 0.2


@styled()
def flow_figure(everyone: Box, excluded: Box, included: Box, sides: Sequence[Box]) -> Figure:
    """Draw the flow of patients: from everyone, past those excluded, to those included.

    `sides` are the development set and the test set, into which the flow forks. They and `excluded` may be
    empty.
    """
    figure, axes = _blank_figure()
    centre = _WIDTH / 2
    if excluded or sides:
        centre = _LEFT_CENTRE

    everyone_bottom = _draw_box(axes, everyone, centre, 0, _FLOW_BOX_WIDTH)
    included_top = everyone_bottom + _FLOW_ARROW
    if excluded:
        aside_top = everyone_bottom + _ASIDE_MARGIN
        aside_bottom = _draw_box(axes, excluded, _ASIDE_CENTRE, aside_top, _ASIDE_WIDTH, is_aside=True)
        halfway = (aside_top + aside_bottom) / 2
        _draw_arrow(axes, (centre, halfway), (_ASIDE_CENTRE - _ASIDE_WIDTH / 2, halfway))
        included_top = aside_bottom + _ASIDE_MARGIN
    _draw_arrow(axes, (centre, everyone_bottom), (centre, included_top))
    included_bottom = _draw_box(axes, included, centre, included_top, _FLOW_BOX_WIDTH)

    bottom = included_bottom
    fork = included_bottom + _FORK_DROP
    side_top = fork + _FLOW_ARROW
    for side, side_centre in zip(sides, (_LEFT_CENTRE, _RIGHT_CENTRE), strict=False):
        across = [centre, centre, side_centre]
        down = [included_bottom, fork, fork]
        axes.plot(across, down, color=GREY, linewidth=_STROKE_POINTS)
        _draw_arrow(axes, (side_centre, fork), (side_centre, side_top))
        side_bottom = _draw_box(axes, side, side_centre, side_top, _FLOW_BOX_WIDTH)
        bottom = max(bottom, side_bottom)
    _crop(figure, axes, bottom)
    return figure


@styled()
def steps_figure(steps: Sequence[Box]) -> Figure:
    """Draw the steps one below another, with an arrow from each to the next."""
    figure, axes = _blank_figure()
    centre = _WIDTH / 2
    bottom = _draw_box(axes, steps[0], centre, 0, _STEP_BOX_WIDTH)
    for step in steps[1:]:
        top = bottom + _STEP_ARROW
        _draw_arrow(axes, (centre, bottom), (centre, top))
        bottom = _draw_box(axes, step, centre, top, _STEP_BOX_WIDTH)
    _crop(figure, axes, bottom)
    return figure


def _blank_figure() -> tuple[Figure, Axes]:
    figure = Figure()
    axes = figure.subplots()
    axes.set_axis_off()
    return figure, axes


def _crop(figure: Figure, axes: Axes, bottom: float) -> None:
    """Make the figure as tall as what was drawn, with a small margin."""
    figure.set_size_inches(_WIDTH + 0.1, bottom + 0.3)
    axes.set(xlim=(0, _WIDTH), ylim=(bottom + 0.03, -0.03))


def _draw_box(axes: Axes, box: Box, centre: float, top: float, width: float, is_aside: bool = False) -> float:
    """Draw a box as tall as its words need, and give the height of its lower edge.

    An aside is grey, and its words are a list with a hanging indent.
    """
    left = centre - width / 2
    if is_aside:
        colour = GREY
        indent = " " * 7
        alignment = "left"
        text_x = left + _PADDING
    else:
        colour = BLUE
        indent = ""
        alignment = "center"
        text_x = centre

    bold_lines = textwrap.wrap(box[0], int(width * _BOLD_CHARACTERS_AN_INCH), subsequent_indent=indent)
    lines = [(line, "bold") for line in bold_lines]
    for text in box[1:]:
        with_its_count = _BEFORE_A_CLOSING_COUNT.sub(_NO_BREAK_SPACE, text)
        for line in textwrap.wrap(with_its_count, int(width * _CHARACTERS_AN_INCH), subsequent_indent=indent):
            lines.append((line.replace(_NO_BREAK_SPACE, " "), "normal"))

    height = len(lines) * _LINE_HEIGHT + 2 * _PADDING
    faint = (colour, 0.08)
    axes.add_patch(
        Rectangle((left, top), width, height, facecolor=faint, edgecolor=GREY, linewidth=_STROKE_POINTS)
    )
    for number, (line, weight) in enumerate(lines):
        text_y = top + _PADDING + (number + 0.55) * _LINE_HEIGHT
        axes.text(text_x, text_y, line, ha=alignment, va="center", fontsize=SMALL_TYPE, fontweight=weight)
    return top + height


def _draw_arrow(axes: Axes, start: tuple[float, float], end: tuple[float, float]) -> None:
    look = {"arrowstyle": "-|>", "color": GREY, "linewidth": _STROKE_POINTS, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", end, start, arrowprops=look)
