"""A printed number with its precision, and the verdict when it is set beside a recomputed one."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from itertools import product
from typing import Any, NamedTuple

import numpy as np

NUMBER = re.compile(r"(<\s*)?((?<![\d%])[-−])?(\d*\.\d+|\d+)(\s*%)?")
Span = tuple[float, float]


class Verdict(StrEnum):
    """A row takes the last of these that one of its cells has."""

    UNCHECKED = "cannot be checked"
    AGREES = "agrees"
    LAST_DIGIT = "agrees but for the last digit"
    OTHER_METHOD = "agrees under another method"
    DIFFERS = "differs"


@dataclass(frozen=True)
class Printed:
    text: str
    value: float
    """A percentage is a share here."""
    decimals: int
    """Of `value`."""
    percent: bool = False
    below: bool = False

    @property
    def span(self) -> Span:
        """The values that would be printed so."""
        half = 0.5 * 10.0**-self.decimals
        return (-np.inf, self.value) if self.below else (self.value - half, self.value + half)

    def fits(self, low: Any, high: Any, leniently: bool = False) -> Any:
        """Leniently, a number with three digits after the point, or a percentage with one, may be one off."""
        slack = 1e-9 + (10.0**-self.decimals if leniently and self.decimals >= 3 and not self.below else 0)
        return (high >= self.span[0] - slack) & (low <= self.span[1] + slack)

    def like(self, value: float) -> str:
        """Another value, written as this one is."""
        if np.isnan(value):
            return "undefined"
        decimals = max(self.decimals, 3) if self.below else self.decimals
        text = f"{value:.{decimals - 2}%}" if self.percent else f"{value:.{decimals}f}"
        return text.replace("-", "−")


def numbers(text: str, percent: bool = False) -> list[Printed]:
    """All those in a cell. `percent` says that they are percentages even without the sign."""
    found = []
    for match in NUMBER.finditer(text):
        below, minus, digits, sign = match.groups()
        shift = 2 if sign or percent else 0
        value = float(f"{'-' if minus else ''}{digits}e-{shift}")
        decimals = len(digits.partition(".")[2]) + shift
        found.append(Printed(match[0], value, decimals, bool(shift), bool(below)))
    return found


def number(text: str) -> Printed:
    return numbers(text)[0]


def whole(text: str) -> int:
    return round(number(text).value)


def spread(formula: Callable[..., Any], *inputs: Printed) -> Span:
    """The range of a formula over the rounding of its inputs."""
    values = [float(formula(*corner)) for corner in product(*(one.span for one in inputs))]
    return min(values), max(values)


class Cell(NamedTuple):
    printed: str
    recomputed: str
    verdict: Verdict = Verdict.UNCHECKED


def compare(printed: Printed, recomputed: float | Span) -> Cell:
    low, high = recomputed if isinstance(recomputed, tuple) else (recomputed, recomputed)
    verdict = Verdict.LAST_DIGIT if printed.fits(low, high, leniently=True) else Verdict.DIFFERS
    shown = " to ".join(dict.fromkeys(map(printed.like, (low, high))))
    return Cell(printed.text, shown, Verdict.AGREES if printed.fits(low, high) else verdict)


def compare_interval(printed: list[Printed], low: float, high: float) -> Cell:
    ends = compare(printed[0], low), compare(printed[1], high)
    return joined(" to ", *ends)


def joined(separator: str, *cells: Cell) -> Cell:
    printed, recomputed, verdicts = zip(*cells, strict=True)
    return Cell(separator.join(printed), separator.join(recomputed), _gravest(verdicts))


def _gravest(verdicts: Any) -> Verdict:
    return max(verdicts, key=list(Verdict).index)


@dataclass(frozen=True)
class Row:
    name: str
    cells: dict[str, Cell]
    note: str = ""

    @property
    def verdict(self) -> Verdict:
        return _gravest(cell.verdict for cell in self.cells.values())


def single(name: str, printed: Printed, recomputed: float | Span, note: str = "") -> Row:
    return Row(name, {"Value": compare(printed, recomputed)}, note)


@dataclass(frozen=True)
class CheckSection:
    title: str
    method: str
    rows: list[Row]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows for column in row.cells))

    @property
    def tally(self) -> dict[Verdict, int]:
        verdicts = [row.verdict for row in self.rows]
        return {verdict: verdicts.count(verdict) for verdict in Verdict if verdict in verdicts}
