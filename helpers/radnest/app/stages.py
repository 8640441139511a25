"""A notebook as a row of stages, one to a cell, each of which can be drawn again.

A click reaches no running or queued cell. So no cell waits: a stage that lacks something says so, and when
a panel supplies it, the stages below are drawn again where they stand.
"""

import traceback
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import ipywidgets as widgets
from IPython import get_ipython
from IPython.display import display
from tqdm.notebook import tqdm

from radnest.app.controls import button, said
from radnest.app.hosts import colab
from radnest.errors import InputError
from radnest.protocol import Protocol
from radnest.study.parallel import BAR_FORMAT, Workers

Draw = Callable[["Stage"], Sequence[widgets.Widget]]


class Waiting(Exception):
    """A stage cannot be drawn until the user has done something. With `action`, a button offers to go on."""

    def __init__(self, message: str, action: str = "") -> None:
        super().__init__(message)
        self.action = action


class Stopped(Exception):
    """Ends a run of all cells with a message and no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def unattended() -> bool:
    """Whether nobody is there to click, as under papermill, which allows no keyboard input."""
    shell = get_ipython()
    request = getattr(shell, "parent_header", {}).get("content", {})
    return request.get("allow_stdin") is False


class Stages:
    def __init__(self, protocol: Callable[[], Protocol | None] = lambda: None) -> None:
        self._protocol = protocol
        self.may_work = False
        """Whether long work may start. Changing a choice turns it off; a button turns it on."""
        self._stages: dict[str, Stage] = {}
        self._drawing: Stage | None = None

    def __getitem__(self, name: str) -> "Stage":
        return self._stages[name]

    def show(self, name: str, draw: Draw) -> None:
        """Called by a cell. Running the cell again replaces its stage."""
        stage = self._stages[name] = Stage(self, draw)
        if not unattended():
            colab.show(stage.box)
        self._draw(stage)
        if unattended():  # Plain HTML, so that the saved notebook can be read without its widgets.
            if stage.refusal:
                raise Stopped(stage.refusal) from None
            display({"text/html": "".join(_markup(stage.box))}, raw=True)

    def draw_from(self, first: "Stage", itself: bool = True) -> None:
        stages = list(self._stages.values())
        for stage in stages[stages.index(first) + (not itself) :] if first in stages else []:
            self._draw(stage)

    def draw_again(self, name: str, then: "Stage") -> None:
        """Redo a stage's quick work at once. Long work further down waits for its own button."""
        self.may_work = True
        self._draw(self._stages[name])
        self.may_work = False
        self.draw_from(then)

    def workers(self, jobs: int | None) -> Workers:
        """They report to whichever stage is being drawn."""

        def say(sentence: str) -> None:
            if self._drawing:
                self._drawing.add(said(sentence))

        def bar(*items: Any, **options: Any) -> tqdm:
            made = tqdm(*items, **options, bar_format=BAR_FORMAT, display=False, mininterval=0.5)
            if self._drawing:
                self._drawing.add(made.container)
            return made

        return Workers(jobs, say, bar)

    def _draw(self, stage: "Stage") -> None:
        self._drawing = stage
        try:
            stage.draw()
        finally:
            self._drawing = None
            stage.shown = self._protocol()


class Stage:
    def __init__(self, stages: Stages, draw: Draw) -> None:
        self.stages, self._draw = stages, draw
        self.box = widgets.VBox(layout={"max_width": "980px"})
        self.refusal = ""
        self.shown: Protocol | None = None
        """The study's protocol when this was last drawn. Another notebook may have changed it since."""
        self.stays_in_view = False
        """Whether the old drawing stays until the new one is ready, so that the page does not jump."""
        self.memory: dict[str, Any] = {}
        """What a panel wants to find again when it is next drawn, such as the page shown."""

    def add(self, part: widgets.Widget) -> None:
        self.box.children += (part,)

    def draw(self) -> None:
        earlier, self.refusal = self.box.children, ""
        if not self.stays_in_view:
            self.box.children = ()
        try:
            self.box.children = tuple(self._draw(self))
        except Waiting as waiting:
            self.box.children = (said(str(waiting), "note"),)
            if waiting.action:
                self.add(button(waiting.action, self.carry_on, main=True))
        except (InputError, OSError) as error:
            self.box.children = (self.refuse(error),)
        except KeyboardInterrupt:
            self.box.children = (
                said("Stopped. Finished work is kept: run this cell again to go on.", "note"),
            )
            raise Stopped("Stopped.") from None
        except Exception:
            if unattended():
                raise
            self.box.children = (
                said(f"A fault in radnest; please report it. {traceback.format_exc()}", "problem"),
            )
        for part in _descendants(earlier):
            part.close()

    def refuse(self, error: Exception, words: str = "") -> widgets.Widget:
        """The message to show, or other `words` for it. An unattended run fails with the message."""
        self.refusal = str(error)
        return said(words or self.refusal, "problem")

    def changed(self, itself: bool = True) -> None:
        """A choice was made here, so what stands below is out of date."""
        self.stages.may_work = False
        self.stages.draw_from(self, itself)

    def redraw(self) -> None:
        self.stages._draw(self)

    def carry_on(self) -> None:
        self.stages.may_work = True
        self.stages.draw_from(self)


def _descendants(parts: Sequence[widgets.Widget]) -> Iterator[widgets.Widget]:
    for part in parts:
        yield from _descendants(getattr(part, "children", ()))
        yield part


def _markup(box: widgets.Box) -> Iterator[str]:
    return (part.value for part in _descendants(box.children) if isinstance(part, widgets.HTML))
