"""This module keeps what controls have to say, and puts each notice right under its control.

A notice is an error, a question before something is deleted, or the progress of some work. If its control is
no longer on the screen, it appears where `NOTICES` stands.
"""

import traceback
from collections.abc import Callable, Iterable
from dataclasses import replace

from radnest.app.background.progress import Progress
from radnest.app.background.tasks import FaultError
from radnest.app.widgets.parts import Part, button, column, piece, row, said
from radnest.errors import InputError
from radnest.report.plain_words import plain

NOTICES = column(key="notices")
"""A panel's parts include this, for the notices whose control is not on the screen."""

Anchor = tuple[str, str, str]
"""The name of the control under which a notice stands."""

_FAULT = (
    "Something went wrong inside radnest, through no mistake of yours. Finished work is kept. Please "
    "download the details, check that they name no patient, and send them to whoever gave you radnest."
)


def failure_notice(error: Exception, download: Callable[[str, bytes], None]) -> Part:
    """Say what went wrong. The traceback of a fault in radnest is offered as a file, and is not shown."""
    if isinstance(error, InputError):
        return said(plain(str(error)) or str(error), "problem")
    if isinstance(error, OSError):
        return said(f"A file could not be used: {error.strerror}.", "problem")
    details = str(error)
    if not isinstance(error, FaultError):
        details = "".join(traceback.format_exception(error))
    save = button("Download the details", lambda: download("radnest_fault.txt", details.encode()))
    save.value = details
    return column(said(_FAULT, "problem"), row(save))


def progress_notice(progress: Progress, stop: Callable[[], None], key: str = "work") -> Part:
    """Give a bar with the time left, and the button that stops the work."""
    return row(piece("progress", progress), button("Stop", stop, key=key), classes="rn-progress", key=key)


def with_notices(box: Part, notices: Iterable[tuple[Anchor, Part]]) -> Part:
    """Give a box in which each notice has been put in its place."""
    for anchor, notice in notices:
        box = _with_notice(box, anchor, notice) or _with_notice(box, NOTICES.name, notice) or box
    return box


def _with_notice(box: Part, anchor: Anchor, notice: Part) -> Part | None:
    """Give a box with a notice under the part that `anchor` names, or None if no column in it holds that."""
    for position, child in enumerate(box.children):
        children = list(box.children)
        changed = _with_notice(child, anchor, notice)
        if changed:
            children[position] = changed
        elif "rn-column" in box.classes and any(part.name == anchor for part in child.walk()):
            children.insert(position + 1, notice)
        else:
            continue
        return replace(box, children=children)
    return None
