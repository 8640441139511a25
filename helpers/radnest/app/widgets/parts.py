"""This module has the few kinds of part that screens are made of. Whatever words they get stay text.

A part is only a description, and costs next to nothing to make. `widget_tree` turns it into a widget.
"""

import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, Self

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from PIL import Image

from radnest.report.pages.rendering import FILTERS

Tone = Literal["", "good", "doubt", "problem", "note", "quiet"]
Look = Literal["", "main", "link", "danger"]
Kind = Literal["box", "html", "button", "choice", "tick", "slider", "text", "lines"]

_PIXELS_A_POINT = 2


@dataclass
class Part:
    """This is one control, one piece of HTML, or a box of other parts."""

    kind: Kind
    label: str = ""
    value: Any = None
    """For HTML, the markup. For a choice, the position of the chosen option."""
    options: tuple[str, ...] = ()
    limits: tuple[int, int] = (0, 0)
    hint: str = ""
    """A button's tooltip, or the grey words in an empty field."""
    children: Sequence["Part"] = ()
    classes: tuple[str, ...] = ()
    act: Callable[..., None] | None = None
    """What a click does, or a change. A change passes the new value."""
    key: str = ""
    """What tells this part from others with the same label, such as the patient whom it is about."""
    enabled: bool = True

    @property
    def name(self) -> tuple[str, str, str]:
        """What the part is known by from one drawing to the next."""
        return self.kind, self.label, self.key

    def walk(self) -> Iterator["Part"]:
        """Yield this part, and then all those within it."""
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass(frozen=True)
class ScreenFigure:
    """This is a figure as a PNG, with the words for those who cannot see it, and its width in pixels."""

    png: bytes
    words: str
    width: int

    @classmethod
    def shrunk(cls, png: bytes, words: str, width: int) -> Self:
        """Give a figure that was made for print with no more pixels than a sharp screen shows."""
        image = Image.open(io.BytesIO(png))
        image.thumbnail((_PIXELS_A_POINT * width, image.height))
        stream = io.BytesIO()
        image.quantize(dither=Image.Dither.NONE).save(stream, "PNG")
        return cls(stream.getvalue(), words, width)


# Words and pictures


def html(markup: str, classes: str = "") -> Part:
    """Give a part of ready markup, which must come from one of our templates."""
    return Part("html", value=markup, classes=tuple(classes.split()))


def piece(macro: str, *arguments: Any, template: str = "pieces.html") -> Part:
    """Give what a macro in one of the app's templates makes of the arguments."""
    macros = _environment().get_template(template).module
    return html(str(getattr(macros, macro)(*arguments)))


def said(sentences: str | Iterable[str], tone: Tone = "") -> Part:
    """Give a paragraph for each sentence. Every tone but "quiet" puts them in a box with a sign."""
    if isinstance(sentences, str):
        sentences = [sentences]
    sentences = [sentence for sentence in sentences if sentence]
    if not sentences:  # The widget stays, unseen, so that those after it need not be drawn again.
        return html("", "rn-hidden")
    return piece("sentences", sentences, tone)


def heading(words: str) -> Part:
    """Give the heading of a section within a screen."""
    return piece("heading", words)


def picture(figure: ScreenFigure) -> Part:
    """Give a figure."""
    return piece("picture", figure)


def as_html(parts: Iterable[Part]) -> str:
    """Give the words and pictures among the parts as one piece of HTML, without the controls."""
    pieces = []
    for part in parts:
        pieces += [inner.value for inner in part.walk() if inner.kind == "html"]
    return "\n".join(pieces)


def style_sheet() -> str:
    """Give the app's styles as an HTML element."""
    return f"<style>{_environment().get_template('app.css').render()}</style>"


# Boxes


def column(*parts: Part, classes: str = "", key: str = "") -> Part:
    """Give a box whose parts stand one below the other."""
    return Part("box", children=parts, classes=("rn-column", *classes.split()), key=key)


def row(*parts: Part, classes: str = "", key: str = "") -> Part:
    """Give a box whose parts stand side by side, and wrap where the page is narrow."""
    return Part("box", children=parts, classes=("rn-row", *classes.split()), key=key)


def card(*parts: Part, tone: Literal["details", "question", "plain"] = "details", key: str = "") -> Part:
    """Give a box that sets some parts off from the rest."""
    return column(*parts, classes=f"rn-card rn-{tone}", key=key)


# Controls


def button(
    words: str, press: Callable[[], None], look: Look = "", key: str = "", enabled: bool = True
) -> Part:
    """Give a button. A `key` is needed where several have the same words."""
    classes = ("rn-button", f"rn-{look or 'usual'}")
    return Part("button", words, act=press, classes=classes, key=key, enabled=enabled)


def choice(
    label: str, options: Mapping[Any, str], value: Any, choose: Callable[[Any], None], key: str = ""
) -> Part:
    """Give a drop-down list. `options` maps each value to its words; a value that they lack is added."""
    listed = dict(options)
    listed.setdefault(value, str(value))
    values = list(listed)
    return Part(
        "choice",
        label,
        values.index(value),
        tuple(listed.values()),
        act=lambda position: choose(values[position]),
        classes=("rn-field",),
        key=key,
    )


def tick(label: str, value: bool, choose: Callable[[bool], None], key: str = "") -> Part:
    """Give a tick box."""
    return Part("tick", label, value, act=choose, classes=("rn-tick",), key=key)


def slider(label: str, value: float, low: int, high: int, choose: Callable[[int], None]) -> Part:
    """Give a slider over whole numbers. It acts when it comes to rest."""
    whole = round(value)
    limits = (min(low, whole), max(high, whole))
    made = Part("slider", label, whole, limits=limits, act=choose, classes=("rn-field", "rn-slider"))
    made.key = str(limits)  # A slider whose limits are changed under it reports values that nobody chose.
    return made


def text(label: str, value: str, change: Callable[[str], None], hint: str = "", key: str = "") -> Part:
    """Give a field for one line of text. `change` hears of every keystroke."""
    return Part("text", label, value, hint=hint, act=change, classes=("rn-field",), key=key)


def lines(label: str, value: str, change: Callable[[str], None]) -> Part:
    """Give a field for several lines of text."""
    return Part("lines", label, value, act=change, classes=("rn-field", "rn-wide"))


def folded(title: str, memory: dict[str, Any], draw: Callable[[], Iterable[Part]]) -> Part:
    """Give a section that opens at a click. `memory` keeps whether it is open."""
    is_open = memory.get(f"unfolded: {title}", False)

    def turn() -> None:
        memory[f"unfolded: {title}"] = not is_open

    handle = button(title, turn, "link")
    handle.classes += ("rn-fold", "rn-open" if is_open else "rn-shut")
    if not is_open:
        return column(handle, key=title)
    return column(handle, column(*draw(), classes="rn-folded"), key=title)


def paged(items: Sequence[Any], size: int, memory: dict[str, Any], noun: str) -> tuple[Sequence[Any], Part]:
    """Give the items on the present page, and the buttons that turn it. `noun` is in the plural."""
    page_count = max(1, -(-len(items) // size))
    page = min(memory.get(f"page of {noun}", 0), page_count - 1)
    first = page * size
    shown = items[first : first + size]
    if page_count == 1:
        return shown, row(key=noun)

    def turn(by: int) -> None:
        memory[f"page of {noun}"] = (page + by) % page_count

    where = said(f"{noun.capitalize()} {first + 1:,} to {first + len(shown):,} of {len(items):,}", "quiet")
    earlier = button("← Previous", lambda: turn(-1), key=noun)
    later = button("Next →", lambda: turn(1), key=noun)
    return shown, row(earlier, later, where, key=noun)


@cache
def _environment() -> Environment:
    """Give the app's templates, which may use the report's."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader("radnest.app"), PackageLoader("radnest.report")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(FILTERS)
    return environment
