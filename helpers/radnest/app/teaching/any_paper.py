"""This screen checks a row of metrics from any paper, which is pasted or typed."""

from dataclasses import dataclass, field
from functools import partial

from radnest.app.application import App, Screen
from radnest.app.teaching.frame import prose
from radnest.app.teaching.jobs import check_numbers
from radnest.app.widgets.parts import Part, button, column, heading, html, lines, piece, row, said, text
from radnest.errors import listing
from radnest.lessons.published.any_paper import RowFinding, check_row
from radnest.lessons.published.pasted import FIELDS, read_pasted, unused_numbers
from radnest.report.pages.rendering import render

_EXAMPLE = "n = 30, AUC 0.833, accuracy 0.933, MCC 0.792, F1 0.833"


@dataclass
class _PastedRow:
    """This is what was pasted and what the boxes hold. Changing either takes the result away."""

    pasted: str = _EXAMPLE
    boxes: dict[str, str] = field(default_factory=partial(read_pasted, _EXAMPLE))
    unused: list[str] = field(default_factory=list)
    is_checked: bool = True

    def paste(self, pasted: str) -> None:
        self.pasted = pasted
        self.unused = []
        self.is_checked = False

    def type_in(self, key: str, typed: str) -> None:
        self.boxes[key] = typed
        self.is_checked = False

    def read(self) -> None:
        """Fill the boxes from the pasted text. If that is refused, they stay empty."""
        self.boxes = {}
        self.is_checked = False
        self.unused = unused_numbers(self.pasted)
        self.boxes = read_pasted(self.pasted)
        self.check()

    def check(self) -> None:
        self.is_checked = True


def draw(app: App) -> Screen:
    """Give the screen."""
    given: _PastedRow = app.memory.setdefault("pasted row", _PastedRow())
    boxes = []
    for key, label in FIELDS.items():
        boxes.append(text(label, given.boxes.get(key, ""), partial(given.type_in, key)))

    def finding() -> list[Part]:
        if not given.is_checked:
            return []
        return _finding_parts(app.panel.ask("row", dict(given.boxes), check_numbers, given.boxes))

    parts = [
        column(
            lines("Text from the paper", given.pasted, given.paste),
            row(button("Check the pasted row", given.read)),
            said(_sentence_on_unused(given.unused), "doubt"),
        ),
        column(
            said("Or type the numbers, or complete those that were read:", "quiet"),
            row(*boxes, classes="rn-fields rn-numbers"),
            row(button("Check these numbers", given.check)),
        ),
        app.panel.steady(("finding", tuple(given.boxes.items())), finding, "Checking…"),
    ]
    return _screen(parts)


def printed() -> Screen:
    """Give the check of the example, without controls."""
    return _screen([said(f"For example: {_EXAMPLE}"), *_finding_parts(check_row(read_pasted(_EXAMPLE)))])


def _screen(parts: list[Part]) -> Screen:
    lead = (
        "Patients come in whole numbers, so only some combinations of sensitivity, specificity and accuracy "
        "are possible."
    )
    return Screen("Check a row of any paper", lead, [prose("any_paper"), *parts])


def _sentence_on_unused(numbers: list[str]) -> str:
    if not numbers:
        return ""
    return f"Not used from the pasted text: {listing(numbers, len(numbers))}. Type in any that belongs below."


def _finding_parts(found: RowFinding) -> list[Part]:
    parts = [said(found.sentences, found.tone)]
    if found.matrices:
        parts.append(piece("table", found.matrix_table()))
    if found.closest:
        closest = render("published.html", title="", sections=[found.closest], tables={}, unfolded=True)
        parts.append(html(closest))
    if len(found.intervals):
        parts += [heading("What a sample of this size allows"), piece("table", found.intervals)]
    return parts
