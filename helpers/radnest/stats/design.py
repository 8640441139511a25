"""A table of predictors as a regression's design matrix, and its coefficients back as a table of ratios."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import linalg
from scipy.special import ndtr

from radnest.errors import InputError, listing
from radnest.stats.intervals import Z95

REFERENCE = "reference"
SEPARATES = "cannot be estimated: it separates the outcomes, as when a level has no events"
REDUNDANT = "cannot be estimated: it does not vary, or other predictors repeat it"


def is_categorical(column: pd.Series) -> bool:
    return column.dtype == bool or not pd.api.types.is_numeric_dtype(column)


def levels(column: pd.Series) -> list[str]:
    """Those that occur, as text: in a pandas Categorical's own order, or else sorted."""
    return [str(level) for level in pd.Categorical(column).remove_unused_categories().categories]


@dataclass(frozen=True, eq=False)
class Design:
    rows: np.ndarray
    """Which rows of the table are complete, and so used."""
    terms: pd.DataFrame
    """`predictor`, `level` ("" for a number) and `reference`: a row for each number and each level."""
    values: np.ndarray
    """Used rows by terms."""

    @classmethod
    def of(cls, predictors: pd.DataFrame, known: np.ndarray, references: Mapping[str, str] | None) -> Self:
        """`known` marks the rows with an outcome. A reference level is the commonest unless it is named."""
        rows = known & predictors.replace([np.inf, -np.inf], np.nan).notna().all(axis=1).to_numpy()
        if not rows.any():
            raise InputError(f"No patient has an outcome and a value for {listing(predictors.columns)}.")
        terms, values = [], []
        for name, column in predictors[rows].items():
            if not is_categorical(column):
                terms.append((name, "", False))
                values.append(column.to_numpy(float))
                continue
            members = {level: (column.astype(str) == level).to_numpy(float) for level in levels(column)}
            reference = (references or {}).get(str(name), max(members, key=lambda at: members[at].sum()))
            if reference not in members:
                raise InputError(f"No patient has the {name} “{reference}”. There are {listing(members)}.")
            for level in sorted(members, key=reference.__ne__):
                terms.append((name, level, level == reference))
                values.append(members[level])
        return cls(rows, pd.DataFrame(terms, columns=["predictor", "level", "reference"]), np.array(values).T)

    @property
    def free(self) -> np.ndarray:
        """The terms that get a coefficient."""
        return ~self.terms["reference"].to_numpy(bool)

    def standardised(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The free terms' z-scores, means and scales, so that no tolerance depends on a unit."""
        x = self.values[:, self.free]
        varies = np.ptp(x, axis=0) > 0
        mean, scale = x.mean(axis=0), np.where(varies, x.std(axis=0), 1)
        return varies * (x - mean) / scale, mean, scale

    def ratios(self, events: np.ndarray, coefficients: np.ndarray, errors: np.ndarray) -> pd.DataFrame:
        """Wald's intervals and p for the free terms. A number's ratio is per unit."""
        beta, error = np.zeros(len(self.terms)), np.full(len(self.terms), np.nan)
        beta[self.free], error[self.free] = coefficients, errors
        counted = np.where(self.terms["level"].to_numpy() == "", 1, self.values)
        notes = np.full(len(beta), REFERENCE, object)
        unrepeated = identifiable(self.standardised()[0])[1]
        notes[self.free] = np.where(np.isnan(coefficients), np.where(unrepeated, SEPARATES, REDUNDANT), "")
        return self.terms[["predictor", "level"]].assign(
            patients=counted.sum(axis=0).astype(int),
            events=(events @ counted).astype(int),
            coefficient=beta,
            error=error,
            **wald(beta, error),
            note=notes,
        )


@np.errstate(over="ignore")
def wald(beta: np.ndarray, error: np.ndarray) -> dict[str, np.ndarray]:
    """From the logarithm of a ratio and its standard error."""
    return {
        "ratio": np.exp(beta),
        "low": np.exp(beta - Z95 * error),
        "high": np.exp(beta + Z95 * error),
        "p": 2 * ndtr(-np.abs(beta / error)),
    }


def identifiable(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Columns that span `x`, and a mask of those whose coefficient is the same whichever are chosen."""
    if not x.any():
        return np.zeros(0, int), np.zeros(x.shape[1], bool)
    null = linalg.null_space(x, rcond=1e-9)
    order = linalg.qr(x, mode="r", pivoting=True)[1]
    return np.sort(order[: x.shape[1] - null.shape[1]]), (np.abs(null) < 1e-7).all(axis=1)
