"""Words on a panel. Whatever they hold stays text."""

from html import escape
from typing import Literal

_COLOURS = {"good": "#009e73", "problem": "#d55e00"}


def line(words: str, tone: Literal["good", "problem"] | None = None) -> str:
    """Markup for an HTML widget."""
    style = "line-height:1.45;overflow-wrap:anywhere;padding:6px 0"
    if tone:
        style += f";padding:6px 10px;border-left:3px solid {_COLOURS[tone]};background:{_COLOURS[tone]}1a"
    return f'<div style="{style}">{escape(words)}</div>'
