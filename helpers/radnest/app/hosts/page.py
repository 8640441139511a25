"""This module puts a panel, or plain results, into a notebook's cell."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

import IPython.display
from IPython import get_ipython

from radnest.app.background.questions import NotReadyError
from radnest.app.background.tasks import FaultError
from radnest.app.hosts import colab
from radnest.app.panel import Panel
from radnest.app.widgets.parts import Part, as_html, piece, style_sheet
from radnest.errors import InputError

_shown_panels: list[Panel] = []


class CellStoppedError(Exception):
    """This ends a run of all cells with a message, and without a traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


@contextmanager
def plain_errors() -> Iterator[None]:
    """Let bad input stop the cell with its message alone."""
    try:
        yield
    except (InputError, OSError) as error:
        raise CellStoppedError(str(error)) from None


def is_unattended() -> bool:
    """Tell whether nobody is there to click, as under papermill, which allows no keyboard input."""
    request = getattr(get_ipython(), "parent_header", {}).get("content", {})
    return request.get("allow_stdin") is False


def close_earlier_panel() -> None:
    """Stop the panel of a cell that is being run again, so that two never work on one study."""
    while _shown_panels:
        _shown_panels.pop().close()


def show(panel: Panel, last_results: Callable[[], Sequence[Part]] | None = None) -> None:
    """Display a panel.

    A widget does not outlive its kernel. So with `last_results`, ordinary HTML goes beside it, which is
    hidden while the panel is there, and is what a saved notebook shows when it is opened again.
    """
    _shown_panels.append(panel)
    colab.prepare_for_widgets()
    panel.draw()
    IPython.display.display(panel.widget)
    if last_results is None:
        return

    shown = _as_saved([])
    handle = IPython.display.display({"text/html": shown}, raw=True, display_id=True)

    def keep_up() -> None:
        nonlocal shown
        with suppress(NotReadyError, InputError, FaultError):  # The screen that needs it says what is wrong.
            markup = _as_saved(last_results())
            if handle and markup != shown:
                shown = markup
                handle.update({"text/html": markup}, raw=True)

    panel.after_drawing = keep_up


def print_parts(parts: Sequence[Part]) -> None:
    """Display the words, tables and figures among some parts as ordinary HTML."""
    markup = f'{style_sheet()}<div class="radnest rn-app rn-printed">{as_html(parts)}</div>'
    IPython.display.display({"text/html": markup}, raw=True)


def _as_saved(parts: Sequence[Part]) -> str:
    return style_sheet() + piece("saved_notebook", as_html(parts)).value
