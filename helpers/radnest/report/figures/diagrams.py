"""Boxes and arrows: the flow of patients, and the steps of the analysis."""

import textwrap
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from radnest.report.figures.style import BLUE, GREY, styled

# All lengths are inches.
_WIDTH, _LINE, _PAD, _GAP = 6.8, 0.16, 0.08, 0.26
_CHARACTERS_AN_INCH = 14.5

Box = Sequence[str]
"""A bold first line, and further lines."""


@styled()
def flow_figure(everyone: Box, excluded: Box, included: Box, sides: Sequence[Box]) -> Figure:
    """`excluded` and `sides` may be empty."""
    figure, axes = _canvas()
    middle = 2.0 if excluded or sides else _WIDTH / 2
    top = _box(axes, everyone, middle, 0, 3)
    bottom = top + _GAP
    if excluded:
        end = _box(axes, excluded, 4.95, top + 0.1, 3.6, is_aside=True)
        _arrow(axes, (middle, (top + 0.1 + end) / 2), (3.15, (top + 0.1 + end) / 2))
        bottom = end + 0.1
    _arrow(axes, (middle, top), (middle, bottom))
    top = bottom = _box(axes, included, middle, bottom, 3)
    for side, centre in zip(sides, (middle, 5.25), strict=False):
        axes.plot([middle, middle, centre], [top, top + 0.14, top + 0.14], color=GREY, linewidth=0.9)
        _arrow(axes, (centre, top + 0.14), (centre, top + 0.14 + _GAP))
        bottom = max(bottom, _box(axes, side, centre, top + 0.14 + _GAP, 3))
    return _cropped(figure, axes, bottom)


@styled()
def steps_figure(steps: Sequence[Box]) -> Figure:
    figure, axes = _canvas()
    bottom = _box(axes, steps[0], _WIDTH / 2, 0, 6)
    for step in steps[1:]:
        _arrow(axes, (_WIDTH / 2, bottom), (_WIDTH / 2, bottom + 0.2))
        bottom = _box(axes, step, _WIDTH / 2, bottom + 0.2, 6)
    return _cropped(figure, axes, bottom)


def _canvas() -> tuple[Figure, Axes]:
    figure = Figure()
    axes = figure.subplots()
    axes.set_axis_off()
    return figure, axes


def _cropped(figure: Figure, axes: Axes, bottom: float) -> Figure:
    figure.set_size_inches(_WIDTH + 0.1, bottom + 0.3)
    axes.set(xlim=(0, _WIDTH), ylim=(bottom + 0.03, -0.03))
    return figure


def _box(axes: Axes, box: Box, centre: float, top: float, width: float, is_aside: bool = False) -> float:
    """Returns where it ends."""
    lines = [
        (line, number == 0)
        for number, text in enumerate(box)
        for line in textwrap.wrap(
            text,
            int(width * _CHARACTERS_AN_INCH * (1 if number else 0.88)),
            subsequent_indent="      " * is_aside,
        )
    ]
    height, left = len(lines) * _LINE + 2 * _PAD, centre - width / 2
    fill = (GREY if is_aside else BLUE, 0.08)
    axes.add_patch(Rectangle((left, top), width, height, facecolor=fill, edgecolor=GREY, linewidth=0.9))
    for number, (line, is_bold) in enumerate(lines):
        axes.text(
            left + _PAD if is_aside else centre,
            top + _PAD + (number + 0.55) * _LINE,
            line,
            ha="left" if is_aside else "center",
            va="center",
            fontsize=8,
            fontweight="bold" if is_bold else "normal",
        )
    return top + height


def _arrow(axes: Axes, start: tuple[float, float], end: tuple[float, float]) -> None:
    look = {"arrowstyle": "-|>", "color": GREY, "linewidth": 0.9, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", end, start, arrowprops=look)
