"""A widget whose browser half asks and whose Python half answers."""

from importlib.resources import files
from typing import Any

import anywidget

from radnest.errors import InputError

CHUNK = 256 * 1024
"""Bytes a message. They travel as base64 text, and Colab drops the connection from about 1 MB."""

Message = dict[str, Any]


def script(name: str) -> str:
    """A widget's JavaScript, with the shared part in front."""
    return f"const CHUNK = {CHUNK};\n{_text('channel.js')}\n{_text(name)}"


def _text(name: str) -> str:
    return (files("radnest.app.widgets") / name).read_text(encoding="utf-8")


class Answering(anywidget.AnyWidget):
    """A request may arrive twice, since the browser repeats one whose answer was lost."""

    _css = _text("style.css")

    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        self.on_msg(lambda _widget, request, _buffers: self._receive(request))

    def _answer(self, request: Message) -> Message:
        raise NotImplementedError

    def _receive(self, request: Message) -> None:
        try:
            answer = {} if request["ask"] == "ping" else self._answer(request)
        except InputError as error:
            answer = {"problem": str(error)}
        self.send({"id": request["id"], **answer})
