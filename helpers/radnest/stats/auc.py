"""The area under the ROC curve (AUC), with DeLong's variance for rows that come in patients and folds.

The AUC is the chance that a row with the event scores higher than a row without it, where a tie counts
half. Every AUC in the package is worked out here, and all of them rest on `_count_lower`.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtr

from radnest.stats.intervals import Z95, Estimate, wilson_interval

# An error or a difference below this is only rounding.
_NEGLIGIBLE = 1e-12


def auc(y: np.ndarray, score: np.ndarray) -> float:
    """Give the AUC of one score for the outcomes `y`, which are 0 or 1. It is NaN unless both occur."""
    if not 0 < y.sum() < len(y):
        return np.nan
    has_event = y == 1
    return float(_fraction_lower(score[has_event], score[~has_event]).mean())


def auc_by_column(y: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Give the AUC of each column of `x` (rows by columns), as Mann and Whitney's U over the pairs.

    U is counted exactly, so columns that rank the classes equally well tie exactly. The AUC is NaN for a
    column with a missing value, and for every column unless both outcomes occur.
    """
    if not 0 < y.sum() < len(y):
        return np.full(x.shape[1], np.nan)
    has_event = y == 1
    event_count = np.count_nonzero(has_event)
    other_count = len(y) - event_count

    # One search serves all columns. It also counts the rows of every earlier column, which are taken off.
    lower = _count_lower(_sorted_column_by_column(x[has_event]), _sorted_column_by_column(x[~has_event]))
    in_earlier_columns = other_count * np.arange(x.shape[1])
    u = lower.reshape(-1, event_count).sum(axis=1) - event_count * in_earlier_columns

    aucs = u / (event_count * other_count)
    aucs[np.isnan(x).any(axis=0)] = np.nan
    return aucs


def _count_lower(values: np.ndarray, sorted_others: np.ndarray) -> np.ndarray:
    """Count, for each value, the others that are lower. Each of the others that equals it counts half."""
    lower = sorted_others.searchsorted(values, "left")
    lower_or_equal = sorted_others.searchsorted(values, "right")
    return (lower + lower_or_equal) / 2


def _fraction_lower(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Give, for each value, the fraction of the others that are lower, where a tie counts half."""
    return _count_lower(values, np.sort(others)) / len(others)


def _sorted_column_by_column(x: np.ndarray) -> np.ndarray:
    """Give every cell of `x` as a pair (column number, value), sorted by column and then by value.

    A pair is held as a complex number, since NumPy orders those by their real and then their imaginary part.
    A missing value would break that order for the other columns, so it is put last as infinity.
    """
    values = np.sort(x.T, axis=1)
    pairs = np.empty(values.shape, complex)
    pairs.real = np.arange(len(values))[:, None]
    pairs.imag = np.where(np.isnan(values), np.inf, values)
    return pairs.ravel()


@dataclass(frozen=True, eq=False)
class Auc:
    """A mean AUC over folds and repeats, with what is needed for its interval and for comparing it."""

    value: float
    influence: np.ndarray
    """How much each patient moves the AUC: repeats by patients. A repeat's sum of squares is the variance."""
    class_size: float
    """The harmonic mean of the numbers of patients in the two classes."""

    @classmethod
    def of(
        cls,
        y: np.ndarray,
        scores: np.ndarray,
        patients: np.ndarray | None = None,
        folds: np.ndarray | None = None,
    ) -> Self:
        """Work out the AUC and each patient's influence on it, by the method of DeLong et al. (1988).

        `scores` and `folds` are repeats by rows, or a single repeat. Rows are compared only within their
        fold. `patients` numbers the patients from 0; the rows of one patient add up to one influence.
        Everything is NaN unless both outcomes occur.
        """
        scores = np.atleast_2d(scores)
        if patients is None:
            patients = np.arange(len(y))
        if folds is None:
            folds = np.zeros(scores.shape, int)

        class_sizes = np.array([len(np.unique(patients[y == outcome])) for outcome in (0, 1)])
        if not class_sizes.all():
            return cls(np.nan, np.full((1, 1), np.nan), np.nan)
        # A variance divides by n - 1 and not by n, within each class.
        correction_by_class = np.sqrt(class_sizes / np.maximum(class_sizes - 1, 1))
        correction_by_row = correction_by_class[y.astype(int)]

        values = []
        influences = []
        for score, fold in zip(scores, np.atleast_2d(folds), strict=True):
            value, influence_by_row = _auc_and_influence(y, score, fold)
            values.append(value)
            influences.append(np.bincount(patients, influence_by_row * correction_by_row))
        harmonic_mean = 2 / (1 / class_sizes).sum()
        return cls(float(np.mean(values)), np.array(influences), harmonic_mean)

    @property
    def error(self) -> float:
        """Give DeLong's standard error. Repeats reuse the same patients, so they do not make it smaller."""
        return _standard_error(self.influence)

    def delong(self) -> Estimate:
        """Give the symmetric 95% interval, cut off at 0 and 1, as R's pROC does."""
        margin = Z95 * self.error
        return Estimate(self.value, max(self.value - margin, 0), min(self.value + margin, 1))

    def interval(self, inflation: float = 1) -> Estimate:
        """Give a 95% interval that, unlike `delong`, keeps its coverage near an AUC of 1.

        The AUC is treated as a proportion among as many patients as would give DeLong's error, and gets
        Wilson's interval. A sample that happens to separate well also has too small an error, so that
        number is capped at the size of a balanced sample with the same information, 2 × `class_size`. The cap
        is radnest's own, and benchmarks/interval_coverage.py checks the coverage.
        `inflation` multiplies the error.
        """
        if self.error > _NEGLIGIBLE:
            binomial_variance = self.value * (1 - self.value)
            effective_size = min(binomial_variance / self.error**2, 2 * self.class_size)
        else:
            effective_size = self.class_size
        return wilson_interval(self.value, effective_size / inflation**2)

    def minus(self, other: Self, inflation: float = 1) -> tuple[Estimate, float]:
        """Compare with another AUC on the same rows and folds, by DeLong's paired test.

        The result is the difference with its 95% interval, and the two-sided p. `inflation` multiplies the
        standard error.
        """
        difference = self.value - other.value
        error = inflation * _standard_error(self.influence - other.influence)
        if error < _NEGLIGIBLE:
            # Nothing varies, so the normal approximation has nothing to stand on.
            without_interval = Estimate(difference, np.nan, np.nan)
            if abs(difference) < _NEGLIGIBLE:
                return without_interval, 1.0
            return without_interval, np.nan
        p = float(2 * ndtr(-abs(difference) / error))
        return Estimate(difference, difference - Z95 * error, difference + Z95 * error), p


def _standard_error(influence: np.ndarray) -> float:
    variance_by_repeat = (influence**2).sum(axis=1)
    return float(np.sqrt(variance_by_repeat.mean()))


def _auc_and_influence(y: np.ndarray, score: np.ndarray, fold: np.ndarray) -> tuple[float, np.ndarray]:
    """Give one repeat's mean AUC over the folds that have both outcomes, and each row's influence on it.

    A row's placement is the fraction of the other class, in its fold, against which it is ranked correctly.
    Within a fold, the mean placement of either class is the AUC.
    """
    placement = np.zeros(len(y))
    weight = np.zeros(len(y))
    for number in np.unique(fold):
        in_fold = fold == number
        events = np.flatnonzero(in_fold & (y == 1))
        others = np.flatnonzero(in_fold & (y == 0))
        if len(events) == 0 or len(others) == 0:
            continue
        placement[events] = _fraction_lower(score[events], score[others])
        placement[others] = 1 - _fraction_lower(score[others], score[events])
        weight[events] = 1 / len(events)
        weight[others] = 1 / len(others)

    # Scaled so that the weights of each of the two classes sum to 1 over all folds.
    weight /= weight.sum() / 2
    value = float(weight @ placement / 2)
    return min(value, 1.0), weight * (placement - value)
