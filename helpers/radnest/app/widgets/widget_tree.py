"""This module keeps a page's widgets in line with the parts that a screen gives.

A widget stays for as long as its part keeps its name, and only what has changed is sent to the browser. So a
click is answered quickly, the page does not jump, and the keyboard's focus stays where it was.
"""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from html import escape
from typing import Any

import ipywidgets as widgets

from radnest.app.widgets.parts import Part

_WIDGET_CLASSES: dict[str, Any] = {
    "box": widgets.Box,
    "html": widgets.HTML,
    "button": widgets.Button,
    "choice": widgets.Dropdown,
    "tick": widgets.Checkbox,
    # On Colab, an IntSlider at 48 works its position out as 47.999, rounds that down, and reports 47.
    "slider": widgets.FloatSlider,
    "text": widgets.Text,
    "lines": widgets.Textarea,
}
_LABELS_ARE_ALWAYS_HTML = widgets.__version__.startswith("7.")
_MOST_CLOSED_AT_A_TIME = 10
_SECONDS_BEFORE_CLOSING = 20
"""On Colab a box freezes for good if a widget in it is closed before the browser has fetched that widget."""


@dataclass
class _Drawn:
    """This is a widget, with the part that it shows at present."""

    part: Part
    widget: Any = None
    children: list["_Drawn"] = field(default_factory=list)
    is_retired: bool = False


class WidgetTree:
    """This is a box that shows parts. `on_use` hears of each part that is clicked or changed."""

    def __init__(self, on_use: Callable[[Part], None], classes: Sequence[str]) -> None:
        self._on_use = on_use
        self._is_drawing = False
        self._retired: deque[tuple[float, _Drawn]] = deque()
        self._layout = widgets.Layout()  # The look is all in app.css, so the widgets share these.
        self._style_for = cache(lambda kind: _WIDGET_CLASSES[kind].style.klass())
        self._root = self._create(Part("box", classes=tuple(classes)))

    @property
    def widget(self) -> widgets.Box:
        """The box to display."""
        return self._root.widget

    def show(self, parts: Sequence[Part]) -> None:
        """Show these parts in place of the earlier ones."""
        self._is_drawing = True
        try:
            self._update(self._root, Part("box", children=parts, classes=self._root.part.classes))
        finally:
            self._is_drawing = False

    def close_some_retired(self) -> None:
        """Free a few of the widgets that have long been out of use. A click is not to wait for this."""
        for _ in range(_MOST_CLOSED_AT_A_TIME):
            if self._retired and time.monotonic() - self._retired[0][0] > _SECONDS_BEFORE_CLOSING:
                self._retired.popleft()[1].widget.close()

    def _retire(self, drawn: _Drawn) -> None:
        """Take a widget out of use. A click on it that is still on its way does nothing."""
        drawn.is_retired = True
        self._retired.append((time.monotonic(), drawn))
        for child in drawn.children:
            self._retire(child)

    def _create(self, part: Part) -> _Drawn:
        drawn = _Drawn(part, children=[self._create(child) for child in part.children])
        traits = _traits(drawn) | {"layout": self._layout}
        if part.kind != "box":
            traits["style"] = self._style_for(part.kind)
        drawn.widget = _WIDGET_CLASSES[part.kind](**traits)
        if part.kind == "button":
            drawn.widget.on_click(lambda _: self._used(drawn))
        elif part.kind not in ("box", "html"):
            drawn.widget.observe(lambda change: self._changed(drawn, change["new"]), "value")
        return drawn

    def _changed(self, drawn: _Drawn, value: Any) -> None:
        if drawn.part.kind == "slider":
            value = round(value)
        if not self._is_drawing and value not in (None, drawn.part.value):
            drawn.part.value = value
            self._used(drawn)

    def _used(self, drawn: _Drawn) -> None:
        if not drawn.is_retired:
            self._on_use(drawn.part)

    def _update(self, drawn: _Drawn, part: Part) -> None:
        unused = defaultdict(list)
        for child in drawn.children:
            unused[child.part.name].append(child)
        drawn.part = part
        drawn.children = []
        for child_part in part.children:
            if unused[child_part.name]:
                child = unused[child_part.name].pop(0)
                self._update(child, child_part)
            else:
                child = self._create(child_part)
            drawn.children.append(child)
        for children in unused.values():
            for child in children:
                self._retire(child)

        for name, value in _traits(drawn).items():
            present = getattr(drawn.widget, name)
            if part.kind == "slider" and name == "value":
                present = round(present)
            if present != value:
                setattr(drawn.widget, name, value)


def _traits(drawn: _Drawn) -> dict[str, Any]:
    """Give the widget's traits, in the order in which they must be set."""
    part = drawn.part
    traits: dict[str, Any] = {"_dom_classes": part.classes}
    if part.kind == "box":
        return traits | {"children": tuple(child.widget for child in drawn.children)}
    if part.kind == "html":
        return traits | {"value": part.value}

    traits["disabled"] = not part.enabled
    if part.kind == "button":
        return traits | {"description": part.label, "tooltip": part.hint}
    traits["description"] = part.label
    if _LABELS_ARE_ALWAYS_HTML:
        traits["description"] = escape(part.label)
        traits["description_tooltip"] = ""
    if part.kind == "choice":
        traits["options"] = tuple((words, position) for position, words in enumerate(part.options))
    elif part.kind == "tick":
        traits["indent"] = False
    elif part.kind == "slider":
        traits["min"], traits["max"] = part.limits
        traits |= {"step": 1, "readout_format": ".0f"}
    else:
        traits["placeholder"] = part.hint
    return traits | {"value": part.value}
