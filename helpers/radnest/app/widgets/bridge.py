"""This module is the Python half of the one widget that runs code in the browser.

The browser asks and Python answers, because on Colab nothing that another thread sends ever arrives.
"""

import base64
import gzip
import secrets
import time
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

import anywidget
import traitlets

from radnest.errors import InputError

CHUNK = 256 * 1024
"""The bytes of a file in one message. They travel as base64, and Colab drops the line from about 1 MB."""

Message = dict[str, Any]

_SECONDS_FOR_AN_ANSWER_TO_ARRIVE = 2.5


def _script(name: str) -> str:
    return (files("radnest.app.widgets") / name).read_text(encoding="utf-8")


@cache
def packed_library(name: str) -> bytes:
    """Give one of the modules that `make browser` has built, compressed for the way to the browser."""
    built = {file.name: file for file in (files("radnest.app.widgets") / "built").iterdir()}
    return gzip.compress(built[f"{name}.js"].read_bytes(), compresslevel=6)


def chunk_of(content: bytes, request: Message) -> Message:
    """Give the chunk that begins at the request's offset, with the size of the whole."""
    start = request["offset"]
    return {"data": base64.b64encode(content[start : start + CHUNK]).decode(), "size": len(content)}


class Bridge(anywidget.AnyWidget):
    """This passes the browser's requests to `answer`. One may come twice, if its answer was lost.

    anywidget drops all messages to a module that took over 2 s to start, as on a slow computer. The browser
    then goes on saying hello, and `on_deaf` is called, to put a new bridge in this one's place.
    """

    _esm = _script("loader.js")
    code = traitlets.Unicode(f"const CHUNK = {CHUNK};\n{_script('bridge.js')}").tag(sync=True)
    name = traitlets.Unicode().tag(sync=True)
    root_class = traitlets.Unicode().tag(sync=True)
    """The class by which the browser finds the app on the page."""
    polling = traitlets.Bool().tag(sync=True)
    """Whether something is under way, so that the browser is to keep asking for news."""
    place = traitlets.Unicode().tag(sync=True)
    """When this changes, the top of the app is brought into view."""
    download = traitlets.Dict().tag(sync=True)
    """When this changes, the browser fetches the file that it describes."""

    def __init__(
        self, root_class: str, answer: Callable[[Message], Message], on_deaf: Callable[[], None]
    ) -> None:
        super().__init__(name=secrets.token_hex(8), root_class=root_class)
        self.is_heard = False
        self._answer = answer
        self._on_deaf = on_deaf
        self._first_greeted: dict[str, float] = {}
        self.on_msg(lambda _widget, request, _buffers: self._receive(request))

    def _receive(self, request: Message) -> None:
        self.is_heard = True
        if request["ask"] == "hello":
            first_greeted = self._first_greeted.setdefault(request["page"], time.monotonic())
            if time.monotonic() - first_greeted > _SECONDS_FOR_AN_ANSWER_TO_ARRIVE:
                self._on_deaf()
                return
        try:
            answer = self._answer(request)
        except InputError as error:
            answer = {"problem": str(error)}
        self.send({"id": request["id"], **answer})
