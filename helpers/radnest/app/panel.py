"""This module runs one panel: it draws it, takes its clicks, and looks after the work that they start.

A panel is given a function that returns parts, and calls it again whenever anything may have changed. That
function must be quick. It gets anything slow from `ask`, and its buttons hand long work to `start`.
"""

import secrets
import tempfile
import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from radnest.app.background.progress import Progress
from radnest.app.background.questions import NotReadyError, Questions
from radnest.app.background.tasks import BackgroundTask, FaultError, Job, start_processes
from radnest.app.notices import NOTICES, Anchor, failure_notice, progress_notice, with_notices
from radnest.app.transfers import Transfers
from radnest.app.widgets.bridge import Bridge, Message, chunk_of, packed_library
from radnest.app.widgets.parts import Part, button, card, column, piece, row, said, style_sheet
from radnest.app.widgets.widget_tree import WidgetTree
from radnest.errors import InputError

_SECONDS_OF_REST = 0.2
_SECONDS_BETWEEN_NEWS_OF_PROGRESS = 0.3
_SECONDS_TO_WAIT_WITHOUT_A_BRIDGE = 3


@dataclass(frozen=True)
class _Work:
    """This is a piece of work that a control started, and what is to follow it."""

    doing: str
    task: BackgroundTask
    then: Callable[[Any], None]
    on_failure: Callable[[], None]
    on_stop: Callable[[], None]
    anchor: Anchor


class _Root(widgets.Box):
    def __repr__(self) -> str:
        """Give no text, which a notebook would save and show where it cannot show the widget."""
        return ""


def _no_viewer(request: Message) -> Message:
    raise InputError("No scan is being shown.")


class Panel:
    """This shows what `draw` gives. `cores` is the number that its jobs may use, or None for all."""

    def __init__(self, draw: Callable[[], Sequence[Part]], cores: int | None = None, look: str = "") -> None:
        self.questions = Questions(cores)
        self.transfers = Transfers()
        self.parts: Sequence[Part] = ()
        """What is on the screen."""
        self.after_drawing: Callable[[], None] = lambda: None
        self.answer_viewer: Callable[[Message], Message] = _no_viewer
        """Answers for the viewer that was shown last."""
        self._draw = draw
        self._is_asked_to_look_again = False
        self._cores = cores
        self._used: Anchor = NOTICES.name
        self._told: dict[Anchor, Part] = {}
        self._work: _Work | None = None
        self._moving_sliders: dict[Anchor, tuple[Part, float]] = {}
        self._drawings: dict[Hashable, Any] = {}
        self._earlier_drawings: dict[Hashable, Any] = {}
        self._drawn_at = 0.0

        start_processes("usual")  # They load their libraries while the user reads the first screen.
        self._root_class = f"rn-{secrets.token_hex(4)}"
        self._tree = WidgetTree(self._use, ["rn-column"])
        self.bridge = Bridge(self._root_class, self.answer, self._replace_bridge)
        self._hidden = widgets.Box([widgets.HTML(style_sheet()), self.bridge], _dom_classes=["rn-hidden"])
        classes = ["radnest", "rn-app", self._root_class, *look.split()]
        self.widget = _Root([self._hidden, self._tree.widget], _dom_classes=classes)

    # What screens call

    def ask(self, topic: str, key: object, job: Job, *arguments: Any) -> Any:
        """Give a job's result. Until it is there for this `key`, raise NotReadyError for `steady`."""
        return self.questions.ask(topic, key, job, *arguments)

    def steady(
        self, name: Hashable, draw: Callable[[], Sequence[Part]], waiting: str | Part = "Reading…"
    ) -> Part:
        """Give a box of what `draw` gives. While it waits for an answer, its last parts stay, and fade."""
        try:
            parts = self._drawings[name] = draw()
        except NotReadyError as not_ready:
            parts = self._drawings[name] = self._earlier_drawings.get(name, ())
            if not_ready.task.is_stopped:
                go_on = button("Go on", partial(self.questions.forget, not_ready.topic), "main")
                return column(said("Stopped.", "note"), row(go_on), key=str(name))
            if not_ready.task.progress:
                return column(progress_notice(not_ready.task.progress, not_ready.task.stop), key=str(name))
            if not parts:
                return column(
                    piece("waiting", waiting) if isinstance(waiting, str) else waiting, key=str(name)
                )
            return column(*parts, classes="rn-stale", key=str(name))
        except Exception as error:
            parts = [failure_notice(error, self.download)]
        return column(*parts, key=str(name))

    def start(
        self,
        doing: str,
        job: Job,
        *arguments: Any,
        then: Callable[[Any], None] = lambda _: None,
        on_failure: Callable[[], None] = lambda: None,
        on_stop: Callable[[], None] = lambda: None,
        lane: str = "usual",
    ) -> None:
        """Start a job with a bar and a Stop button. `then` gets its result, unless it fails or is stopped."""
        self.refuse_if_at_work()
        self._work = _Work(
            doing, BackgroundTask(job, arguments, self._cores, lane), then, on_failure, on_stop, self._used
        )

    @property
    def is_at_work(self) -> bool:
        """Whether a job that was started is still to finish."""
        return self._work is not None

    @property
    def is_a_slider_moving(self) -> bool:
        """Whether a slider has been moved, and is yet to act."""
        return bool(self._moving_sliders)

    def refuse_if_at_work(self) -> None:
        """Raise InputError if a job is under way."""
        if self._work:
            raise InputError(f"Wait until “{self._work.doing}” has finished, or stop it. Then try again.")

    def refuse_if_busy(self) -> None:
        """Raise InputError if a job or an upload is under way."""
        self.refuse_if_at_work()
        if self.transfers.is_uploading:
            raise InputError("Wait until the upload has finished, or stop it. Then try again.")

    def speak_under(self, control: Part) -> None:
        """Let what follows be said under this control, and not under the one that was used."""
        self._used = control.name

    def tell(self, *parts: Part) -> None:
        """Show parts under the control that was last used, until the next one is."""
        self._told[self._used] = column(*parts, classes="rn-notice", key="notice")

    def confirm(self, question: str, yes: str, act: Callable[[], None]) -> None:
        """Ask before acting. `yes` is the wording of the button that goes ahead.

        Using any other control counts as no.
        """
        anchor = self._used

        def go_ahead() -> None:
            self._used = anchor
            act()

        buttons = row(button(yes, go_ahead, "danger"), button("Cancel", lambda: None))
        self.tell(card(said(question), buttons, tone="question"))

    def download(self, name: str, content: bytes) -> None:
        """Have the browser save a file."""
        if not self.bridge.is_heard:
            raise InputError("Downloads cannot start on this page. Reload it, or look in the study's folder.")
        self.bridge.download = self.transfers.offer_download(name, content)
        self.tell(said(f"{name} is on its way to your browser's downloads.", "quiet"))

    def attempt(self, act: Callable[[], None]) -> None:
        """Do something that no control has asked for. If it fails, the reason is shown."""
        self._do(NOTICES.name, act)

    def act_under(self, part: Part, act: Callable[[], None]) -> None:
        """Do what a control of the browser's own has asked for, as if this part had been clicked."""
        self._told.clear()
        self._do(part.name, act)
        self.draw()

    def look_again_soon(self) -> None:
        """Have the panel drawn again in a moment. A screen calls this each time that it is drawn."""
        self._is_asked_to_look_again = True

    def moved_to(self, place: str) -> None:
        """Note that another screen is shown, so that its top is brought into view."""
        self.bridge.place = place

    @cached_property
    def scratch(self) -> Path:
        """A folder on the temporary disk, which goes when the panel or its kernel does."""
        self._scratch = tempfile.TemporaryDirectory(prefix="radnest-")
        return Path(self._scratch.name)

    # Drawing

    def draw(self) -> None:
        """Bring the page up to date."""
        self._earlier_drawings, self._drawings = self._drawings, {}
        self._is_asked_to_look_again = False
        try:
            root = column(*self._draw())
        except Exception as error:
            root = column(failure_notice(error, self.download), NOTICES)
        root = with_notices(root, self._notices())
        for part in root.walk():
            if part.name in self._moving_sliders:
                part.value = self._moving_sliders[part.name][0].value
        self.after_drawing()
        is_waiting = bool(self._work or self._moving_sliders or self.questions.open_tasks)
        is_waiting |= self.transfers.is_uploading or self._is_asked_to_look_again
        self.parts = [piece("lost_link"), *root.children]
        if is_waiting and not self.bridge.is_heard:
            self.parts.append(row(button("Look again", self._take_news), classes="rn-without-bridge"))
        self._tree.show(self.parts)
        self.bridge.polling = is_waiting
        self._drawn_at = time.monotonic()

    def wait(self, seconds: float | None = None) -> None:
        """Wait until all that is under way has finished and is shown, or for so many seconds at most."""
        deadline = time.monotonic() + (seconds or float("inf"))
        while self.bridge.polling and not self.transfers.is_uploading and time.monotonic() < deadline:
            time.sleep(0.01)
            self._take_news()

    def close(self) -> None:
        """Stop all work, and leave a sentence in the panel's place."""
        if self._work:
            self._work.task.stop()
            self._work.task.finished.wait()
        self.questions.stop()
        self.bridge.close()
        self._tree.show([said("The app was started again elsewhere.", "quiet")])

    def _notices(self) -> list[tuple[Anchor, Part]]:
        notices = list(self._told.items())
        if self._work:
            task = self._work.task
            progress = task.progress or Progress(self._work.doing)
            if task.is_stopped:
                progress = Progress("Stopping")
            notices.append((self._work.anchor, progress_notice(progress, task.stop)))
        return notices + self.transfers.notices()

    # Events

    def _use(self, part: Part) -> None:
        """Act on a click or a change."""
        if part.kind == "slider" and self.bridge.is_heard:
            self._moving_sliders[part.name] = (part, time.monotonic())
            self.bridge.polling = True
            return
        self._act_on(part)
        self.draw()
        if not self.bridge.is_heard and not self._work:
            self.wait(_SECONDS_TO_WAIT_WITHOUT_A_BRIDGE)

    def _act_on(self, part: Part) -> None:
        if part.act is None or not part.enabled:
            return
        self._told.clear()
        self.transfers.stripping_notices.clear()
        if part.kind == "button":
            self._do(part.name, part.act)
        else:
            self._do(part.name, part.act, part.value)

    def _do(self, anchor: Anchor, act: Callable[..., None], *arguments: Any) -> None:
        self._used = anchor
        try:
            act(*arguments)
        except NotReadyError:
            self.tell(said("The study is still being read. Try again in a moment.", "note"))
        except Exception as error:  # Raised in a widget's callback, it would be shown nowhere.
            self.tell(failure_notice(error, self.download))

    def _take_news(self) -> None:
        """Draw again if something has finished, and now and then while there is progress to show."""
        self._tree.close_some_retired()
        has_news = self.questions.take_answers()
        for name, (slider, moved_at) in list(self._moving_sliders.items()):
            if time.monotonic() - moved_at > _SECONDS_OF_REST:
                del self._moving_sliders[name]
                self._act_on(slider)
                has_news = True
        if self._work and self._work.task.finished.is_set():
            work, self._work = self._work, None
            self._told.pop(work.anchor, None)
            self._do(work.anchor, self._conclude, work)
            has_news = True
        if has_news or time.monotonic() - self._drawn_at > _SECONDS_BETWEEN_NEWS_OF_PROGRESS:
            self.draw()

    def _conclude(self, work: _Work) -> None:
        if work.task.is_stopped:
            work.on_stop()
            self.tell(
                said("Stopped. What was finished is kept, so starting again goes on from here.", "note")
            )
            return
        try:
            result = work.task.result()
        except (InputError, FaultError):
            work.on_failure()
            raise
        work.then(result)

    def answer(self, request: Message) -> Message:
        """Answer one of the browser's requests."""
        match request["ask"]:
            case "hello" | "news":
                self._take_news()
            case "read":
                return self.transfers.read_download(request)
            case "view":
                return self.answer_viewer(request)
            case "library":
                return chunk_of(packed_library(request["name"]), request)
            case "begin":
                return self._begin_upload(request)
            case "progress" | "held" | "store" | "seal":
                return self.transfers.carry_on_upload(request)
            case "finish":
                arrived = self.transfers.finish_upload(request)
                if arrived:
                    target, path = arrived
                    self._do(target.anchor, target.take, path)
                self.draw()
            case "failed":
                self.transfers.stop_upload()
                self._used = self.transfers.drop_targets[request["box"]].anchor
                self.tell(said(request["problem"], "problem"))
                self.draw()
        return {}

    def _begin_upload(self, request: Message) -> Message:
        """Begin, or have the browser wait while the file that was dropped just before is being read."""
        boxes = {key: target.anchor for key, target in self.transfers.drop_targets.items()}
        self._take_news()
        if self._work and self._work.anchor in boxes.values():
            return {"wait": True}
        self.refuse_if_at_work()
        del boxes[request["box"]]  # What the other boxes have said of their files stays.
        self._told = {anchor: notice for anchor, notice in self._told.items() if anchor in boxes.values()}
        answer = self.transfers.begin_upload(request)
        self.draw()
        return answer

    def _replace_bridge(self) -> None:
        deaf = self.bridge
        self.bridge = Bridge(self._root_class, self.answer, self._replace_bridge)
        self._hidden.children = (self._hidden.children[0], self.bridge)
        deaf.close()
        self.draw()
