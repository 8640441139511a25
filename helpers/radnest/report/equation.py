"""The small model as an equation with rounded figures, which a reader can work by hand."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Self

import numpy as np

from radnest.fitted.predictor import Predictor
from radnest.fitted.scorers import Linear
from radnest.report.words import with_true_minus

_SIGNIFICANT_DIGITS = 4
_DECIMALS_OF_A_STEP = 3
"""Centres and limits are rounded to a thousandth of a step. No prediction then moves by half a point."""
_KNOT_OF_THE_EXAMPLE = 14
"""The worked example takes this one of each term's 20 quantiles, which lies near the upper quartile."""


@dataclass(frozen=True)
class EquationTerm:
    """One term: weight × (value − centre) / step, with the value kept within its limits."""

    symbol: str
    column: str
    category: str | None
    """If there is one, the value is 1 for this category and 0 for the column's others."""
    weight: float
    centre: float
    step: float
    lowest: float
    highest: float
    if_missing: float
    example: float

    def of(self, value: float | np.ndarray) -> np.ndarray:
        """Give what this value adds to the linear predictor."""
        return self.weight * (np.clip(value, self.lowest, self.highest) - self.centre) / self.step

    def __str__(self) -> str:
        value = self.symbol
        if self.centre:
            value = f"({self.symbol} {_signed(-self.centre)})"
        if self.step != 1:
            value += f" / {in_full(self.step)}"
        return f"{_signed(self.weight)} × {value}"


@dataclass(frozen=True)
class Equation:
    """The linear predictor, after calibration: an intercept plus a few terms."""

    intercept: float
    terms: Sequence[EquationTerm]

    @classmethod
    def of(cls, predictor: Predictor) -> Self:
        """Fold the scaling, the coefficients and the calibration line of a small model into one equation."""
        (pipeline,) = predictor.members
        encoder = pipeline.encoder
        assert isinstance(pipeline.scorer, Linear) and encoder.scaling == "clipped"
        slopes = predictor.link.slope * predictor.weights[0] * pipeline.scorer.coefficients / encoder.scale

        terms: list[EquationTerm] = []
        for place, (column, category) in enumerate(encoder.terms):
            knots = encoder.knots[place]
            exponent = math.floor(math.log10(knots[-1] - knots[0]))  # The limits lie 1 to 10 steps apart.
            decimals = _DECIMALS_OF_A_STEP - exponent
            if_missing = round(encoder.fill[place], decimals)
            centre = if_missing
            example = round(knots[_KNOT_OF_THE_EXAMPLE], decimals - 2)
            if category is not None:
                centre = 0.0
                example = float(all(earlier.column != column for earlier in terms))
            term = EquationTerm(
                symbol=ascii_uppercase[place],
                column=column,
                category=category,
                weight=_significant(slopes[place] * 10.0**exponent),
                centre=centre,
                step=10.0**exponent,
                lowest=round(knots[0], decimals),
                highest=round(knots[-1], decimals),
                if_missing=if_missing,
                example=example,
            )
            terms.append(term)

        at_the_centres = (np.array([[term.centre for term in terms]]) - encoder.centre) / encoder.scale
        score = predictor.weights[0] * pipeline.scorer.score(at_the_centres)
        return cls(_significant(predictor.link.linear_predictor(score).item()), terms)

    @property
    def of_the_example(self) -> float:
        """The linear predictor of the worked example."""
        return self.intercept + float(sum(term.of(term.example) for term in self.terms))

    def __str__(self) -> str:
        return " ".join([in_full(self.intercept), *map(str, self.terms)])


def in_full(number: float) -> str:
    """Write a rounded number with all its digits and no exponent, such as "1,230,000" or "−0.00042"."""
    digits = np.format_float_positional(float(f"{abs(number):.12g}"), trim="-")
    whole, point, decimals = digits.partition(".")
    sign = "-" if number < 0 else ""
    return with_true_minus(f"{sign}{int(whole):,}{point}{decimals}")


def _signed(number: float) -> str:
    if number < 0:
        return f"− {in_full(-number)}"
    return f"+ {in_full(number)}"


def _significant(number: float) -> float:
    return float(f"{number:.{_SIGNIFICANT_DIGITS}g}")
