"""Numbers as a paper prints them, which stand for every value that would be rounded to them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

NUMBER = re.compile(
    r"""
    (?P<below> <\s* )?
    (?P<minus> (?<![\d%]) [-−] )?   # After another number, a dash marks a range and is no minus.
    (?P<digits> \d*\.\d+ | \d+ )
    (?P<percent> \s*% )?
    """,
    re.VERBOSE,
)
Span = tuple[float, float]
"""The lowest and the highest value that something may have."""

_FLOATING_POINT_SLACK = 1e-9
_DECIMALS_FOR_LENIENCY = 3
_DECIMALS_AGAINST_A_BOUND = 3
_DECIMALS_OF_PERCENT = 2
"""A percentage has this many more decimals once it is written as a fraction."""


@dataclass(frozen=True)
class PrintedNumber:
    """A number with the precision to which it was printed."""

    text: str
    value: float
    """A percentage is held as a fraction: 86.7% is 0.867."""
    decimals: int
    """The decimals of `value`: 86.7% has three."""
    is_percentage: bool = False
    is_upper_bound: bool = False
    """Whether it was printed as "less than", as in p < 0.001."""

    @property
    def span(self) -> Span:
        """The values that would be printed like this."""
        if self.is_upper_bound:
            return -np.inf, self.value
        half_a_digit = 0.5 * 10.0**-self.decimals
        return self.value - half_a_digit, self.value + half_a_digit

    def fits(self, low: Any, high: Any, leniently: bool = False) -> Any:
        """Say whether some value from `low` to `high` would be printed like this. The two may be arrays.

        Leniently, a number with at least three decimals, or a percentage with one, may be one off in its
        last digit.
        """
        slack = _FLOATING_POINT_SLACK
        if leniently and self.decimals >= _DECIMALS_FOR_LENIENCY and not self.is_upper_bound:
            slack += 10.0**-self.decimals
        lowest, highest = self.span
        return (high >= lowest - slack) & (low <= highest + slack)

    def format_alike(self, value: float) -> str:
        """Write another value in the way in which this one is printed."""
        if np.isnan(value):
            return "undefined"
        decimals = self.decimals
        if self.is_upper_bound:
            decimals = max(decimals, _DECIMALS_AGAINST_A_BOUND)
        if self.is_percentage:
            text = f"{value:.{decimals - _DECIMALS_OF_PERCENT}%}"
        else:
            text = f"{value:.{decimals}f}"
        return text.replace("-", "−")


def read_numbers(text: str, as_percentages: bool = False) -> list[PrintedNumber]:
    """Read all the numbers in a text. With `as_percentages`, they are percentages even without the sign."""
    numbers = []
    for match in NUMBER.finditer(text):
        is_percentage = as_percentages or bool(match["percent"])
        shift = 0
        if is_percentage:
            shift = _DECIMALS_OF_PERCENT
        # Shifting the point in the text avoids the rounding error of a division by 100.
        value = float(f"{match['digits']}e-{shift}")
        if match["minus"]:
            value = -value
        _, _, after_point = match["digits"].partition(".")
        decimals = len(after_point) + shift
        numbers.append(PrintedNumber(match[0], value, decimals, is_percentage, bool(match["below"])))
    return numbers


def first_number(text: str) -> PrintedNumber:
    """Read the first number in a text."""
    return read_numbers(text)[0]


def first_count(text: str) -> int:
    """Read the first number in a text as a count: 45 from ``45 (22.1%)``."""
    return round(first_number(text).value)


def span_over_rounding(formula: Callable[..., Any], *inputs: PrintedNumber) -> Span:
    """Give the lowest and highest result of a formula, as its inputs vary within their rounding.

    The formula is tried at every combination of the ends of the inputs' spans.
    """
    spans = [number.span for number in inputs]
    results = [float(formula(*ends)) for ends in product(*spans)]
    return min(results), max(results)
