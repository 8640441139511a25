"""This module puts the frame around a lesson or a part: the header, the row of chapters, and the buttons."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from radnest.app.application import App, Screen
from radnest.app.notices import NOTICES
from radnest.app.screens import finish
from radnest.app.widgets.parts import Part, button, column, piece, row

WROTE_TO_DRIVE = "wrote to Drive"
"""The app's memory holds this once there are files that Drive must be made to store."""


@dataclass(frozen=True)
class Chapter:
    """This is a lesson or a part: its short label, and the function that gives its screen."""

    label: str
    draw: Callable[[App], Screen]


@dataclass(frozen=True)
class Book:
    """This is what one notebook shows. `noun` is what it calls a chapter."""

    title: str
    noun: str
    chapters: Mapping[str, Chapter]


def prose(macro: str, *arguments: Any) -> Part:
    """Give a piece from the template of the teaching notebooks."""
    return piece(macro, *arguments, template="teaching.html")


def draw(app: App, book: Book) -> list[Part]:
    """Give the whole panel as it now stands."""
    if app.place == "left":
        return [piece("brand"), column(*finish.after_leaving(app), classes="rn-screen")]
    app.panel.moved_to(app.place)
    screen = app.panel.steady(app.place, partial(_screen_with_buttons, app, book))
    screen.classes += ("rn-screen",)
    return [_header(app, book), _row_of_chapters(app, book), column(NOTICES), screen]


def _header(app: App, book: Book) -> Part:
    parts = [piece("brand"), prose("book_title", book.title)]
    if app.memory.get(WROTE_TO_DRIVE):
        parts += [piece("saved", "Kept on your Drive"), button("Save and leave", partial(finish.leave, app))]
    return row(*parts, classes="rn-header")


def _row_of_chapters(app: App, book: Book) -> Part:
    """Chapters can be taken in any order and are never done, so unlike a study's steps they have no signs."""
    buttons = []
    for number, (name, chapter) in enumerate(book.chapters.items(), start=1):
        tab = button(f"{number}. {chapter.label}", partial(app.go, name))
        tab.classes = ("rn-step",)
        if name == app.place:
            tab.classes += ("rn-present",)
        buttons.append(tab)
    return row(*buttons, classes="rn-steps", key="chapters")


def _screen_with_buttons(app: App, book: Book) -> list[Part]:
    screen = book.chapters[app.place].draw(app)
    names = list(book.chapters)
    position = names.index(app.place)
    buttons = []
    if position > 0:
        buttons.append(button("Back", partial(app.go, names[position - 1])))
    if screen.main:
        buttons.append(screen.main)
    elif position + 1 < len(names):
        buttons.append(button(f"Next {book.noun}", partial(app.go, names[position + 1]), "main"))
    return [
        piece("title", f"{position + 1}. {screen.title}", screen.lead),
        column(*screen.parts, classes="rn-body"),
        row(*buttons, classes="rn-footer"),
    ]
