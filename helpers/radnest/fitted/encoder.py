"""From a table's columns to the imputed, scaled matrix that a classifier takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from radnest.fitted.arrays import numbers
from radnest.packing import State

SCALINGS = ("z", "clipped", "rank")

Term = tuple[str, str | None]
"""A column of the matrix: a numeric column's name and None, or a categorical one's name and a category."""


def expand(frame: pd.DataFrame, terms: Sequence[Term], categories: Mapping[str, Sequence[str]]) -> np.ndarray:
    """One-hot code. Infinite numbers, and categories that are not among `categories`, become NaN."""
    matrix = np.empty((len(frame), len(terms)))
    numeric = [at for at, (_, category) in enumerate(terms) if category is None]
    matrix[:, numeric] = frame[[terms[at][0] for at in numeric]].to_numpy(float, na_value=np.nan)
    for at, (column, category) in enumerate(terms):
        if category is not None:
            values = frame[column]
            matrix[:, at] = np.where(values.isin(categories[column]), values.isin([category]), np.nan)
    return np.where(np.isfinite(matrix), matrix, np.nan)


@dataclass(frozen=True, eq=False)
class Encoder:
    """Arrays have one row a term."""

    terms: tuple[Term, ...]
    categories: dict[str, list[str]]
    """For each categorical column, the categories that the model knows."""
    fill: np.ndarray
    """What stands in for a missing value."""
    knots: np.ndarray
    """Smoothed quantiles at evenly spaced levels. They are the rank scale and the SHAP background."""
    scaling: str
    """One of `SCALINGS`: what is done to the values before they are centred and scaled."""
    centre: np.ndarray
    scale: np.ndarray

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for column, _ in self.terms))

    def transform(self, frame: pd.DataFrame) -> np.ndarray:
        return self.scaled(expand(frame, self.terms, self.categories))

    def scaled(self, expanded: np.ndarray) -> np.ndarray:
        x = np.where(np.isnan(expanded), self.fill, expanded)
        if self.scaling == "clipped":
            x = np.clip(x, self.knots[:, 0], self.knots[:, -1])
        elif self.scaling == "rank":
            x = self._ranks(x)
        return np.ascontiguousarray((x - self.centre) / self.scale)

    def _ranks(self, x: np.ndarray) -> np.ndarray:
        """Each value's place among its knots, level beyond the ends. Equal knots share their mean place."""
        left, right = self.knots[:, :, None], self.knots[:, None, :]
        places = ((right < left).sum(axis=2) + (right <= left).sum(axis=2)) / 2
        ranks = np.empty_like(x)
        for at in range(x.shape[1]):
            ranks[:, at] = np.interp(x[:, at], self.knots[at], places[at])
        return ranks

    def background(self) -> np.ndarray:
        """Equally likely scaled values of each term. Terms count as independent: a row is no patient."""
        return self.scaled(self.knots.T)

    def take(self, kept: np.ndarray) -> Self:
        terms = tuple(self.terms[at] for at in kept)
        return replace(
            self,
            terms=terms,
            categories={column: self.categories[column] for column, level in terms if level is not None},
            **{name: getattr(self, name)[kept] for name in ("fill", "knots", "centre", "scale")},
        )

    def to_state(self) -> State:
        return {**vars(self), "terms": [list(term) for term in self.terms]}

    @classmethod
    def from_state(cls, state: State) -> Self:
        terms = tuple((column, category) for column, category in state["terms"])
        categories = {column: list(map(str, known)) for column, known in state["categories"].items()}
        knots = numbers(state, "knots", len(terms), None)
        named = all(
            isinstance(column, str) and (level is None or level in categories[column])
            for column, level in terms
        )
        ordered = 0 < knots.shape[1] <= 100 and (np.diff(knots) >= 0).all()
        if not (named and ordered and state["scaling"] in SCALINGS):
            raise ValueError("The model's columns are damaged.")
        return cls(
            terms,
            categories,
            numbers(state, "fill", len(terms)),
            knots,
            state["scaling"],
            numbers(state, "centre", len(terms)),
            numbers(state, "scale", len(terms), positive=True),
        )
