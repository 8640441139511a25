"""Setting printed numbers beside recomputed ones, in cells, rows and sections that carry a verdict."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from radnest.lessons.published.printed_numbers import PrintedNumber, Span


class Verdict(StrEnum):
    """How a printed number compares with the recomputed one, from the mildest verdict to the gravest."""

    UNCHECKED = "cannot be checked"
    AGREES = "agrees"
    LAST_DIGIT = "agrees but for the last digit"
    OTHER_METHOD = "agrees under another method"
    DIFFERS = "differs"


class CheckedCell(NamedTuple):
    """What the paper prints and what was recomputed, both as text. Either may be empty."""

    printed: str
    recomputed: str
    verdict: Verdict = Verdict.UNCHECKED


@dataclass(frozen=True)
class CheckedRow:
    """The cells that belong to one row or one claim of a paper, by their column."""

    name: str
    cells: dict[str, CheckedCell]
    note: str = ""

    @property
    def verdict(self) -> Verdict:
        """The gravest verdict among the cells."""
        return _gravest(self.cells.values())


@dataclass(frozen=True)
class CheckSection:
    """The checks of one table, or of the text."""

    title: str
    method: str
    """How the numbers were recomputed, in words for the reader."""
    rows: list[CheckedRow]

    @property
    def columns(self) -> list[str]:
        """The columns that any row has, in the order in which they first appear."""
        columns = []
        for row in self.rows:
            for column in row.cells:
                if column not in columns:
                    columns.append(column)
        return columns

    @property
    def tally(self) -> dict[Verdict, int]:
        """The number of rows with each verdict that occurs, the mildest first."""
        verdicts = [row.verdict for row in self.rows]
        return {verdict: verdicts.count(verdict) for verdict in Verdict if verdict in verdicts}


def compare(printed: PrintedNumber, recomputed: float | Span) -> CheckedCell:
    """Set a printed number beside a recomputed value, or beside a span in which that value lies."""
    if not isinstance(recomputed, tuple):
        recomputed = (recomputed, recomputed)
    low, high = recomputed

    if printed.fits(low, high):
        verdict = Verdict.AGREES
    elif printed.fits(low, high, leniently=True):
        verdict = Verdict.LAST_DIGIT
    else:
        verdict = Verdict.DIFFERS

    low_text = printed.format_alike(low)
    high_text = printed.format_alike(high)
    if low_text == high_text:
        return CheckedCell(printed.text, low_text, verdict)
    return CheckedCell(printed.text, f"{low_text} to {high_text}", verdict)


def compare_interval(printed: Sequence[PrintedNumber], low: float, high: float) -> CheckedCell:
    """Set the two ends of a printed interval beside the recomputed ones."""
    return join_cells([compare(printed[0], low), compare(printed[1], high)], separator=" to ")


def join_cells(cells: Sequence[CheckedCell], separator: str = ", ") -> CheckedCell:
    """Make one cell of several. It takes the gravest of their verdicts."""
    printed = separator.join(cell.printed for cell in cells)
    recomputed = separator.join(cell.recomputed for cell in cells)
    return CheckedCell(printed, recomputed, _gravest(cells))


def row_of_one(name: str, cell: CheckedCell, note: str = "") -> CheckedRow:
    """Make a row whose only column is "Value"."""
    return CheckedRow(name, {"Value": cell}, note)


def _gravest(cells: Iterable[CheckedCell]) -> Verdict:
    mildest_first = list(Verdict)
    return max((cell.verdict for cell in cells), key=mildest_first.index)
