"""One colour-blind-safe look for every figure, and turning a figure into files."""

import io
import textwrap
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib.figure import Figure

# Okabe and Ito's palette.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY, YELLOW = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
    "#F0E442",
)
GREY = "#6B6B6B"
PALETTE = [BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY, YELLOW]

DPI = 300
SYNTHETIC = "SYNTHETIC DATA: no real patients"

_SETTINGS: Any = {
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "figure.constrained_layout.use": True,
    "font.size": 9,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "svg.hashsalt": "radnest",
    "text.parse_math": False,  # a user's header may hold a dollar sign
}


@contextmanager
def styled() -> Iterator[None]:
    """Figures are drawn and saved inside this. It also works as a decorator."""
    with mpl.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # A user's header may be in any script.
        yield


def wrapped(label: str, width: int = 42, lines: int = 2) -> str:
    return textwrap.fill(label, width, max_lines=lines, placeholder="…")


@styled()
def picture(figure: Figure, kind: str = "png", dpi: int = DPI) -> bytes:
    stream = io.BytesIO()
    figure.savefig(stream, format=kind, dpi=dpi, metadata={"Date": None} if kind == "svg" else {})
    return stream.getvalue()


@styled()
def marked(figure: Figure, synthetic: bool) -> Figure:
    if synthetic:
        figure.supxlabel(SYNTHETIC, x=0.99, ha="right", fontsize=7, color=RED)
    return figure


def figure_files(figures: dict[str, Callable[[], Figure]], synthetic: bool) -> dict[str, bytes]:
    """Each figure for print: at 300 dpi and as SVG."""
    drawn = {name: marked(draw(), synthetic) for name, draw in figures.items()}
    return {
        f"results/{name}.{kind}": picture(figure, kind)
        for name, figure in drawn.items()
        for kind in ("png", "svg")
    }
