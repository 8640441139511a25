"""One colour-blind-safe look for every figure, and turning a figure into files."""

import io
import math
import textwrap
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, cast

import matplotlib as mpl
import numpy as np
from cycler import cycler
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure, SubFigure
from PIL import Image

# Okabe and Ito's palette, with grey in place of black.
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
RED = "#D55E00"
PURPLE = "#CC79A7"
SKY = "#56B4E9"
GREY = "#6B6B6B"
YELLOW = "#F0E442"
PALETTE = [BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY, YELLOW]

SPLIT_COLOURS = {"nested": BLUE, "test": ORANGE, "external": BLUE}
REFERENCE_LINE: dict[str, Any] = {"color": GREY, "linestyle": ":", "linewidth": 1}
"""The look of a line that results are read against, such as chance or a threshold."""
SMALL_TYPE = 8
"""The size, in points, of labels that there are many of."""
DPI = 300
SYNTHETIC = "SYNTHETIC DATA: no real patients"

_DASHES = ["-", "--", "-.", (0, (5, 1, 1, 1, 1, 1))]
_SETTINGS: Any = {
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "figure.constrained_layout.use": True,
    "figure.facecolor": "white",  # A notebook may have made it transparent.
    "font.size": 9,
    "legend.fontsize": SMALL_TYPE,
    "legend.frameon": False,
    "svg.hashsalt": "radnest",  # The same figure then gives the same file.
    "text.parse_math": False,  # A user's header may hold a dollar sign.
}


@contextmanager
def styled() -> Iterator[None]:
    """Apply the common look to figures that are drawn or saved inside. It also works as a decorator."""
    with mpl.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # A user's header may be in any script.
        yield


@contextmanager
def repeatable_jitter() -> Iterator[None]:
    """Seed NumPy's global generator, with which shap and seaborn scatter dots, and put it back afterwards."""
    state = np.random.get_state()
    np.random.seed(0)
    try:
        yield
    finally:
        np.random.set_state(state)


def canvas(into: SubFigure | None, width: float, height: float) -> Figure:
    """Give a new figure of this size in inches or, if there is one, the panel to be drawn on in its place."""
    if into is None:
        return Figure(figsize=(width, height))
    return cast(Figure, into)  # A panel has all of a figure's methods for drawing.


def curve_look(number: int) -> dict[str, Any]:
    """Give the look of one of several curves, counted from 0.

    Curves differ in their dashes too, so that they can be told apart in black and white. The first is on top.
    """
    return {
        "color": PALETTE[number % len(PALETTE)],
        "linestyle": _DASHES[number % len(_DASHES)],
        "linewidth": 1.3,
        "zorder": 3 + 1 / (number + 1),
    }


def panel_grid(panels: int, most_across: int) -> tuple[int, int]:
    """Give the rows and columns that hold that many panels."""
    columns = min(panels, most_across)
    return math.ceil(panels / columns), columns


def wrap_label(label: str, width: int = 42, lines: int = 2) -> str:
    """Break a label into lines of at most `width` characters, and cut off what does not fit."""
    return textwrap.fill(label, width, max_lines=lines, placeholder="…")


@styled()
def mark_if_synthetic(figure: Figure, synthetic: bool) -> Figure:
    """Say at the foot of the figure that its data are synthetic, if they are."""
    if synthetic:
        figure.supxlabel(SYNTHETIC, x=0.99, ha="right", fontsize=7, color=RED)
    return figure


@styled()
def as_png(figure: Figure, dpi: int = DPI) -> bytes:
    """Give the figure as a PNG."""
    figure.set_dpi(dpi)
    drawing = FigureCanvasAgg(figure)
    drawing.draw()
    # Without transparency, light compression gives as small a file as matplotlib's own, in half the time.
    pixels = Image.fromarray(np.asarray(drawing.buffer_rgba())).convert("RGB")
    stream = io.BytesIO()
    pixels.save(stream, "PNG", dpi=(dpi, dpi), compress_level=3)
    return stream.getvalue()


@styled()
def png_and_svg(figure: Figure) -> tuple[bytes, bytes]:
    """Give the figure for print: as a PNG at 300 dpi, and as an SVG.

    Laying a figure out takes longer than drawing it, so the SVG keeps the layout that was found for the PNG.
    """
    png = as_png(figure)
    svg = io.BytesIO()
    with mpl.rc_context({"figure.constrained_layout.use": False}):
        figure.set_layout_engine(None)
        figure.savefig(svg, format="svg", dpi=DPI, metadata={"Date": None})
    return png, svg.getvalue()


def figure_files(figures: Mapping[str, Callable[[], Figure]], synthetic: bool) -> dict[str, bytes]:
    """Draw each named figure, and give the content of its two files by their places in the study's folder."""
    files = {}
    for name, draw in figures.items():
        png, svg = png_and_svg(mark_if_synthetic(draw(), synthetic))
        files[f"results/{name}.png"] = png
        files[f"results/{name}.svg"] = svg
    return files
