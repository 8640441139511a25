"""The few statistics by which a model knows its own cohort again, although it holds none of its patients.

They are rank correlations among some of the model's columns and the outcome. Ranks do not change with a
column's unit, and two cohorts are not made alike by standardising each of them.
"""

from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, model_validator

from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.stats.closeness import (
    centred_ranks,
    chance_of_being_so_close,
    correlation_matrix,
    unrelated_columns,
)

_FEWEST_TO_SUMMARISE = 4 * FEWEST_PATIENTS
_MOST_COLUMNS = 9
_HIGHEST_CORRELATION = 0.7
_MOST_CORRELATIONS = 45
"""This is the number of pairs among nine columns and the outcome."""
_HIGHEST_DEGREE = 4
_DECIMALS = 2

RankTerm = tuple[str, int]
"""A column's name, and the degree of the Legendre polynomial that is taken of its ranks. Degree 1 is the rank
itself, and degree 2 is high at both extremes. Only a model with few columns needs degrees above 1."""


class CohortStatistics(BaseModel, frozen=True):
    """Rank correlations in a study's whole cohort: the development set and the test set together."""

    rows: int
    terms: list[RankTerm]
    correlations: list[float]
    """There is one for each term with the outcome, and for each pair of terms from different columns."""

    @model_validator(mode="after")
    def _check_that_it_is_whole(self) -> Self:
        if self.rows < 1 or len(self.correlations) != _count_pairs(self.terms):
            raise ValueError("The cohort's statistics are damaged.")
        return self

    @classmethod
    def of(cls, predictors: pd.DataFrame, outcome: np.ndarray, patients: np.ndarray) -> Self | None:
        """Summarise a cohort, or give None if it is too small. `patients` numbers each row's patient."""
        if len(np.unique(patients)) < _FEWEST_TO_SUMMARISE:
            return None
        numbers = _as_numbers(predictors)
        terms = _choose_terms(numbers, patients)
        if not terms:
            return None
        correlations = _Correlator(terms)(_values_of(terms, numbers, outcome))
        return cls(rows=len(numbers), terms=terms, correlations=correlations.round(_DECIMALS).tolist())

    def chance_of_being_so_close(
        self, predictors: pd.DataFrame, outcome: np.ndarray, patients: np.ndarray
    ) -> float:
        """Give a bound on the chance that a cohort of other patients would be as like this one as these."""
        values = _values_of(self.terms, _as_numbers(predictors), outcome)
        known = np.array(self.correlations)
        return chance_of_being_so_close(_Correlator(self.terms), values, patients, known, self.rows)


class _Correlator:
    """This gives the correlations from a matrix that has the outcome, and then a column for each term."""

    def __init__(self, terms: list[RankTerm]) -> None:
        self._degrees = np.array([1] + [degree for _, degree in terms])
        self._pairs = _pairs_of(terms)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        polynomials = np.polynomial.legendre.legvander(centred_ranks(values), self._degrees.max())
        scores = polynomials[:, np.arange(len(self._degrees)), self._degrees]
        return correlation_matrix(scores)[self._pairs]


def _pairs_of(terms: list[RankTerm]) -> np.ndarray:
    """Mark each pair that is correlated, in a square whose first row and column are the outcome's."""
    columns = np.array([None] + [column for column, _ in terms])
    return np.triu(columns[:, None] != columns[None, :])


def _count_pairs(terms: list[RankTerm]) -> int:
    return int(_pairs_of(terms).sum())


def _values_of(terms: list[RankTerm], numbers: pd.DataFrame, outcome: np.ndarray) -> np.ndarray:
    columns = [column for column, _ in terms]
    return np.column_stack([outcome, numbers[columns].to_numpy(float)])


def _as_numbers(predictors: pd.DataFrame) -> pd.DataFrame:
    """Give the predictors with each column's categories numbered in alphabetical order."""
    numbers = predictors.copy()
    for name in predictors.select_dtypes(exclude="number"):
        codes, _ = pd.factorize(predictors[name], sort=True)
        numbers[name] = np.where(codes < 0, np.nan, codes)
    return numbers.replace([np.inf, -np.inf], np.nan)


def _choose_terms(numbers: pd.DataFrame, patients: np.ndarray) -> list[RankTerm]:
    """Take the ranks of weakly related columns, and then higher degrees while there is room for them."""
    is_unusual = numbers.notna() & numbers.ne(numbers.median())
    unusual_patients = is_unusual.groupby(patients).any().sum()
    varied = numbers.loc[:, unusual_patients >= 2 * FEWEST_PATIENTS]
    columns = unrelated_columns(varied, _MOST_COLUMNS, _HIGHEST_CORRELATION)

    terms: list[RankTerm] = []
    for degree in range(1, _HIGHEST_DEGREE + 1):
        for column in columns:
            more_terms = [*terms, (column, degree)]
            if degree < varied[column].nunique() and _count_pairs(more_terms) <= _MOST_CORRELATIONS:
                terms = more_terms
    return terms
