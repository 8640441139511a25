"""One figure made of several others, each under a letter, as a journal wants them."""

from collections.abc import Callable, Sequence
from string import ascii_uppercase
from typing import NamedTuple

from matplotlib.figure import Figure

from radnest.report.figures.style import styled

_WIDTH_INCHES = 7.2


class LetteredPanel(NamedTuple):
    """One lettered part of a figure."""

    draw: Callable[..., Figure]
    """A figure's function, which is told by `into` where to draw."""
    width: float = 1
    """Its width beside the others of its row."""


@styled()
def panels_figure(rows: Sequence[Sequence[LetteredPanel]], heights: Sequence[float]) -> Figure:
    """Draw the rows one below another, with these heights in inches. The letters run as text does."""
    figure = Figure(figsize=(_WIDTH_INCHES, sum(heights)))
    strips = figure.subfigures(len(rows), 1, squeeze=False, height_ratios=heights)[:, 0]
    letters = iter(ascii_uppercase)
    for strip, row in zip(strips, rows, strict=True):
        (places,) = strip.subfigures(1, len(row), squeeze=False, width_ratios=[panel.width for panel in row])
        for place, panel in zip(places, row, strict=True):
            place.set_facecolor("none")
            panel.draw(into=place)
            place.text(0, 1, next(letters), va="top", fontsize=12, fontweight="bold")
        strip.set_facecolor("none")
    return figure
