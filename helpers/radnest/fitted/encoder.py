"""Turning a table's columns into the imputed, scaled matrix that a classifier takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from radnest.fitted.arrays import read_array
from radnest.packing import State

SCALINGS = ("z", "clipped", "rank")
_MOST_KNOTS = 100

Term = tuple[str, str | None]
"""A column of the matrix: a numeric column's name and None, or a categorical one's name and a category."""


def expand(frame: pd.DataFrame, terms: Sequence[Term], categories: Mapping[str, Sequence[str]]) -> np.ndarray:
    """Give the matrix of rows by terms, with a 0/1 column for each category.

    Infinite numbers, and categories that are not among `categories`, become NaN.
    """
    matrix = np.empty((len(frame), len(terms)))
    numeric_places = []
    numeric_columns = []
    for place, (column, category) in enumerate(terms):
        if category is None:
            numeric_places.append(place)
            numeric_columns.append(column)
        else:
            is_known = frame[column].isin(categories[column])
            matrix[:, place] = np.where(is_known, frame[column].isin([category]), np.nan)
    matrix[:, numeric_places] = frame[numeric_columns].to_numpy(float, na_value=np.nan)
    return np.where(np.isfinite(matrix), matrix, np.nan)


@dataclass(frozen=True, eq=False)
class Encoder:
    """How each column is coded, filled in and scaled. Every array has one row for each term."""

    terms: tuple[Term, ...]
    categories: dict[str, list[str]]
    """For each categorical column, the categories that the model knows."""
    fill: np.ndarray
    """The value that stands in for a missing one."""
    knots: np.ndarray
    """Smoothed quantiles at evenly spaced levels. They are the rank scale and the SHAP background."""
    scaling: str
    """One of `SCALINGS`: what is done to the values before they are centred and scaled."""
    centre: np.ndarray
    scale: np.ndarray

    @property
    def columns(self) -> list[str]:
        """The table's columns that the terms come from, each named once."""
        return list(dict.fromkeys(column for column, _ in self.terms))

    def transform(self, frame: pd.DataFrame) -> np.ndarray:
        """Give the classifier's matrix for these rows."""
        return self.scaled(expand(frame, self.terms, self.categories))

    def scaled(self, expanded: np.ndarray) -> np.ndarray:
        """Fill in and scale a matrix that `expand` gave."""
        x = np.where(np.isnan(expanded), self.fill, expanded)
        if self.scaling == "clipped":
            x = np.clip(x, self.knots[:, 0], self.knots[:, -1])
        elif self.scaling == "rank":
            x = self._ranks(x)
        return np.ascontiguousarray((x - self.centre) / self.scale)

    def _ranks(self, x: np.ndarray) -> np.ndarray:
        """Give each value's place among its term's knots, interpolated, and level beyond the two ends.

        Knots that are equal share their mean place.
        """
        knot = self.knots[:, :, None]
        other_knot = self.knots[:, None, :]
        knots_below = (other_knot < knot).sum(axis=2)
        knots_not_above = (other_knot <= knot).sum(axis=2)
        places = (knots_below + knots_not_above) / 2
        ranks = np.empty_like(x)
        for term in range(x.shape[1]):
            ranks[:, term] = np.interp(x[:, term], self.knots[term], places[term])
        return ranks

    def background(self) -> np.ndarray:
        """Give equally likely scaled values of each term, against which SHAP values are taken.

        The terms count as independent, so a row of this matrix is no patient.
        """
        return self.scaled(self.knots.T)

    def take(self, kept: np.ndarray) -> Self:
        """Give the encoder of the terms at these places."""
        terms = tuple(self.terms[place] for place in kept)
        categories = {}
        for column, category in terms:
            if category is not None:
                categories[column] = self.categories[column]
        return replace(
            self,
            terms=terms,
            categories=categories,
            fill=self.fill[kept],
            knots=self.knots[kept],
            centre=self.centre[kept],
            scale=self.scale[kept],
        )

    def to_state(self) -> State:
        """Give the encoder as plain data."""
        return {**vars(self), "terms": [list(term) for term in self.terms]}

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Rebuild the encoder from plain data. Raise ValueError if that is damaged."""
        damaged = ValueError("The model's columns are damaged.")
        categories = {column: list(map(str, known)) for column, known in state["categories"].items()}
        terms = []
        for column, category in state["terms"]:
            if not isinstance(column, str) or (category is not None and category not in categories[column]):
                raise damaged
            terms.append((column, category))
        knots = read_array(state, "knots", len(terms), None)
        if not 0 < knots.shape[1] <= _MOST_KNOTS or (np.diff(knots) < 0).any():
            raise damaged
        if state["scaling"] not in SCALINGS:
            raise damaged
        return cls(
            terms=tuple(terms),
            categories=categories,
            fill=read_array(state, "fill", len(terms)),
            knots=knots,
            scaling=state["scaling"],
            centre=read_array(state, "centre", len(terms)),
            scale=read_array(state, "scale", len(terms), positive=True),
        )
