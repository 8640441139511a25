"""R² of predictions for unseen rows: 1 − their squared errors / the outcomes' squared spread.

It is 1 for perfect predictions, 0 for predicting everyone's mean, and below 0 for doing worse than that.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import stdtr

from radnest.stats.intervals import UNKNOWN, Estimate, standard_error, t_quantile

_NEGLIGIBLE = 1e-12
_LEAST_ERROR_TIMES_PATIENTS = 2
"""The log ratio's error is never taken to be below about this, divided by the number of patients.

Predictions that hardly vary have next to no influence, yet their R² still depends on how well the training
rows' mean fits, and that part shrinks as 1 / n.
"""


def r_squared(y: np.ndarray, prediction: np.ndarray) -> float:
    """Give R². It is NaN if the outcomes do not vary."""
    if len(y) < 2 or np.ptp(y) == 0:
        return np.nan
    return float(1 - ((y - prediction) ** 2).sum() / ((y - y.mean()) ** 2).sum())


@dataclass(frozen=True, eq=False)
class RSquared:
    """A mean R² over repeats, with what is needed for its interval and for comparing it."""

    value: float
    influence: np.ndarray
    """How much each patient moves R²: repeats by patients."""

    @classmethod
    def of(cls, y: np.ndarray, predictions: np.ndarray, patients: np.ndarray) -> Self:
        """Work out R² with each repeat's folds pooled. `predictions` is repeats by rows."""
        if np.ptp(y) == 0:
            return cls(np.nan, np.full((1, 1), np.nan))
        spread = (y - y.mean()) ** 2
        values = [r_squared(y, prediction) for prediction in predictions]
        influences = []
        for value, prediction in zip(values, predictions, strict=True):
            by_row = ((1 - value) * spread - (y - prediction) ** 2) / spread.sum()
            influences.append(np.bincount(patients, by_row))
        return cls(float(np.mean(values)), np.array(influences))

    def interval(self, inflation: float = 1, upward: float = 1) -> Estimate:
        """Give a 95% interval for log(1 − R²), so that it never passes 1. `upward` widens its upper side."""
        if np.isnan(self.value):
            return UNKNOWN
        patients = self.influence.shape[1]
        unexplained = max(1 - self.value, _NEGLIGIBLE)
        error = np.hypot(standard_error(self.influence) / unexplained, _LEAST_ERROR_TIMES_PATIENTS / patients)
        factor = float(np.exp(t_quantile(patients) * inflation * error))
        return Estimate(self.value, 1 - unexplained * factor, 1 - unexplained / factor**upward)

    def minus(self, other: Self, inflation: float = 1) -> tuple[Estimate, float]:
        """Give the difference from another R² on the same rows, with its interval and the two-sided p."""
        patients = self.influence.shape[1]
        difference = self.value - other.value
        error = inflation * standard_error(self.influence - other.influence)
        if not error > _NEGLIGIBLE:
            return Estimate(difference, np.nan, np.nan), np.nan
        margin = t_quantile(patients) * error
        p = float(2 * stdtr(patients - 1, -abs(difference) / error))
        return Estimate(difference, difference - margin, difference + margin), p


def last_slope(design: np.ndarray, y: np.ndarray, patients: np.ndarray) -> Estimate:
    """Fit least squares, and give the last column's coefficient with an interval clustered by patient."""
    if np.linalg.matrix_rank(design) < design.shape[1]:
        return UNKNOWN
    weight_of_each_row = np.linalg.pinv(design)
    coefficients = weight_of_each_row @ y
    influence = np.bincount(patients, weight_of_each_row[-1] * (y - design @ coefficients))
    value = float(coefficients[-1])
    margin = t_quantile(len(np.unique(patients))) * standard_error(influence)
    return Estimate(value, value - margin, value + margin)
