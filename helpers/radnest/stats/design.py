"""A table of predictors as the design matrix of a regression."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import linalg

from radnest.errors import InputError, listing

# A singular value below this fraction of the largest counts as 0.
_RANK_TOLERANCE = 1e-9
# A column with a smaller weight than this takes no part in a linear dependence.
_DEPENDENCE_TOLERANCE = 1e-7


@dataclass(frozen=True, eq=False)
class DesignMatrix:
    """The complete rows of a table as numbers, with a term for each numeric predictor and each level."""

    rows: np.ndarray
    """Whether each row of the table is complete, and so is used."""
    terms: pd.DataFrame
    """A row for each term: `predictor`, `level` ("" for a number), and whether it is the `reference`."""
    values: np.ndarray
    """Used rows by terms. A level's term is 1 in the rows that have that level, and 0 elsewhere."""

    @classmethod
    def from_table(
        cls, predictors: pd.DataFrame, has_outcome: np.ndarray, references: Mapping[str, str] | None = None
    ) -> Self:
        """Build the matrix from the rows that have an outcome and a finite value of every predictor.

        A predictor's reference level comes first. It is the commonest, unless `references` names another.
        """
        has_value = predictors.replace([np.inf, -np.inf], np.nan).notna()
        rows = has_outcome & has_value.all(axis=1).to_numpy()
        if not rows.any():
            raise InputError(f"No patient has an outcome and a value for {listing(predictors.columns)}.")

        terms = []
        values = []
        for name, column in predictors[rows].items():
            if not is_categorical(column):
                terms.append((name, "", False))
                values.append(column.to_numpy(float))
                continue
            texts = column.astype(str)
            indicators = {level: (texts == level).to_numpy(float) for level in levels(column)}
            reference = _choose_reference(str(name), indicators, references or {})
            other_levels = [level for level in indicators if level != reference]
            for level in [reference, *other_levels]:
                terms.append((name, level, level == reference))
                values.append(indicators[level])
        return cls(rows, pd.DataFrame(terms, columns=["predictor", "level", "reference"]), np.array(values).T)

    @property
    def free(self) -> np.ndarray:
        """Say for each term whether it gets a coefficient, as all but the reference levels do."""
        return ~self.terms["reference"].to_numpy(bool)

    def standardised(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Give the free terms' z-scores, means and scales, so that no tolerance depends on a unit.

        A term that does not vary has z-scores of exactly 0, and a scale of 1.
        """
        x = self.values[:, self.free]
        varies = np.ptp(x, axis=0) > 0
        mean = x.mean(axis=0)
        scale = np.where(varies, x.std(axis=0), 1)
        z_scores = varies * (x - mean) / scale
        return z_scores, mean, scale

    def patient_numbers(self, patients: ArrayLike | None) -> np.ndarray:
        """Number the patients of the used rows from 0, given a patient's ID for each row of the table.

        Without IDs, every row is a patient of its own.
        """
        if patients is None:
            return np.arange(len(self.values))
        numbers, _ = pd.factorize(np.asarray(patients)[self.rows])
        return numbers


def is_categorical(column: pd.Series) -> bool:
    """Say whether a column holds categories, as text and true/false do, and not numbers."""
    return column.dtype == bool or not pd.api.types.is_numeric_dtype(column)


def levels(column: pd.Series) -> list[str]:
    """Give the categories that occur, as text: in a pandas Categorical's own order, or else sorted."""
    categories = pd.Categorical(column).remove_unused_categories().categories
    return [str(category) for category in categories]


def identifiable_columns(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Find what can be estimated from a matrix whose columns may repeat each other.

    The first result holds the numbers of columns that span `x` without repeating each other. The second says
    for each column whether its coefficient is the same whichever such columns are chosen.
    """
    column_count = x.shape[1]
    if not x.any():
        return np.zeros(0, int), np.zeros(column_count, bool)
    dependences = linalg.null_space(x, rcond=_RANK_TOLERANCE)
    rank = column_count - dependences.shape[1]
    _, most_independent_first = linalg.qr(x, mode="r", pivoting=True)
    is_identifiable = (np.abs(dependences) < _DEPENDENCE_TOLERANCE).all(axis=1)
    return np.sort(most_independent_first[:rank]), is_identifiable


def _choose_reference(name: str, indicators: dict[str, np.ndarray], references: Mapping[str, str]) -> str:
    if name not in references:
        return max(indicators, key=lambda level: indicators[level].sum())
    if references[name] not in indicators:
        raise InputError(f"No patient has the {name} “{references[name]}”. There are {listing(indicators)}.")
    return references[name]
