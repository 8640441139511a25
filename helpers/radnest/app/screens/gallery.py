"""This module shows each outline on its scan, doubtful cases first, and lets a patient be left out."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from radnest.app.application import App
from radnest.app.jobs.standing import Outlines
from radnest.app.widgets.parts import Part, button, card, choice, column, paged, piece, row, said, text
from radnest.errors import InputError, counted
from radnest.report.pages.gallery import GalleryCard
from radnest.report.plain_words import plain
from radnest.study.sharing.exclusion_reasons import STANDARD_REASONS, shareable_reason

_CARDS_A_PAGE = 8
_OWN_WORDS = "Another reason"


def gallery(app: App, outlines: Outlines) -> list[Part]:
    """Give one page of the gallery."""
    memory = app.workspace.memory
    shown, pages = paged(outlines.cards, _CARDS_A_PAGE, memory, "outlines")
    doubtful = sum(bool(one.problem or one.doubts) for one in outlines.cards)
    words = "radnest finds no case doubtful, but it cannot tell whether an outline lies on the tumour."
    if doubtful:
        words = f"Shown first: {counted(doubtful, 'doubtful case')}."

    cards = []
    for one in shown:
        buttons = []
        if one.id in outlines.to_view:
            look = "Look, and draw the outline" if one.problem else "Look closer"
            buttons.append(button(look, partial(memory.update, viewing=one.id), key=one.id))
        cards.append(
            column(
                picture_card(one), *leaving_out(app, outlines, one, *buttons), classes="rn-case", key=one.id
            )
        )
    return [said(words, "quiet"), pages, column(*cards, classes="rn-gallery"), pages]


def picture_card(shown: GalleryCard) -> Part:
    """Give a patient's three planes, with what is odd about them in a clinician's words."""
    return piece("case", replace(shown, problem=plain(shown.problem), doubts=plain(shown.doubts)))


def leaving_out(app: App, outlines: Outlines, shown: GalleryCard, *buttons: Part) -> list[Part]:
    """Give the buttons under a patient's pictures and, once Leave out is pressed, the question why."""
    workspace = app.workspace
    name = shown.id
    if name in outlines.left_out_by_user:
        return [
            row(*buttons, take_back_button(name, lambda: workspace.change(lambda study: study.include(name))))
        ]
    if shown.left_out:
        return [row(*buttons)]

    def exclude(reason: str) -> None:
        workspace.change(lambda study: study.exclude(name, reason))

    return leave_out_controls(workspace.memory, name, exclude, "The flow diagram", *buttons)


def take_back_button(name: str, include: Callable[[], None]) -> Part:
    """Give the button under a patient whom the user has left out."""
    return button("Take back in", include, key=name)


def leave_out_controls(
    memory: dict[Any, Any], name: str, exclude: Callable[[str], None], counted_in: str, *buttons: Part
) -> list[Part]:
    """Give Leave out beside the other buttons, and then the question why. `exclude` gets the reason.

    `counted_in` names the document that will give the reason, if there is one.
    """
    if memory.get("leaving out") != name:
        ask = partial(memory.update, {"leaving out": name, "reason": "", "own reason": ""})
        return [row(*buttons, button("Leave out", ask, "link", key=name))]

    has_own_words = memory["reason"] == _OWN_WORDS
    reason = (memory["own reason"] if has_own_words else memory["reason"]).strip()

    def leave_out() -> None:
        if not reason:
            raise InputError("Give the reason first. A reviewer will ask for it.")
        exclude(reason)
        del memory["leaving out"]

    reasons = {"": "(choose)"} | {words: words for words in [*STANDARD_REASONS, _OWN_WORDS]}
    parts = [choice("Why?", reasons, memory["reason"], lambda new: memory.update(reason=new))]
    if has_own_words:
        parts.append(
            text("In your words", memory["own reason"], lambda new: memory.update({"own reason": new}))
        )
    if reason and counted_in:
        parts.append(said(f"{counted_in} will say: “{shareable_reason(reason, [name])}”.", "quiet"))
    answers = row(
        button(f"Leave {name} out", leave_out, "danger"), button("Cancel", lambda: memory.pop("leaving out"))
    )
    return [row(*buttons), card(*parts, answers, tone="question")]
