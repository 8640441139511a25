"""The area under the ROC curve, with DeLong's variance for rows that come in patients and folds."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtr

from radnest.stats.intervals import Z95, Estimate, wilson


def placements(y: np.ndarray, score: np.ndarray) -> np.ndarray:
    """For each row, the share of the other class against which it is ranked rightly. A tie counts half."""
    placed = np.empty(len(y))
    for label in (0, 1):
        own, others = score[y == label], np.sort(score[y != label])
        below = (others.searchsorted(own, "left") + others.searchsorted(own, "right")) / (2 * len(others))
        placed[y == label] = below if label else 1 - below
    return placed


def auc(y: np.ndarray, score: np.ndarray) -> float:
    """NaN unless both classes are there."""
    return float(placements(y, score)[y == 1].mean()) if 0 < y.sum() < len(y) else np.nan


@dataclass(frozen=True, eq=False)
class Auc:
    """A mean AUC over folds, and how much each patient moves it."""

    value: float
    influence: np.ndarray
    """Repeats by patients. A repeat's sum of squares is DeLong's variance."""
    size: float
    """The harmonic mean of the numbers of patients in the two classes."""

    @classmethod
    def of(
        cls,
        y: np.ndarray,
        scores: np.ndarray,
        patients: np.ndarray | None = None,
        folds: np.ndarray | None = None,
    ) -> Self:
        """`scores` and `folds` are repeats by rows, or a single repeat. `patients` numbers them from 0."""
        scores = np.atleast_2d(scores)
        patients = np.arange(len(y)) if patients is None else patients
        folds = np.zeros(scores.shape, int) if folds is None else np.atleast_2d(folds)
        counts = np.array([len(np.unique(patients[y == label])) for label in (0, 1)])
        if not counts.all():
            return cls(np.nan, np.full((1, 1), np.nan), np.nan)
        unbiased = np.sqrt(counts / np.maximum(counts - 1, 1))[y.astype(int)]
        repeats = [_one_repeat(y, score, fold) for score, fold in zip(scores, folds, strict=True)]
        influence = np.array([np.bincount(patients, by_row * unbiased) for _, by_row in repeats])
        return cls(float(np.mean([value for value, _ in repeats])), influence, 2 / (1 / counts).sum())

    @property
    def error(self) -> float:
        """Repeats reuse the same patients, so they do not make it smaller."""
        return _error(self.influence)

    def delong(self) -> Estimate:
        """The symmetric interval that pROC gives."""
        return Estimate(
            self.value, max(self.value - Z95 * self.error, 0), min(self.value + Z95 * self.error, 1)
        )

    def interval(self, inflation: float = 1) -> Estimate:
        """Wilson's interval for a share with DeLong's error. Unlike `delong`, it holds up near an AUC of 1.

        A sample that happens to separate well also has too small an error, hence the ceiling on its worth.
        """
        spread = self.value * (1 - self.value)
        worth = min(spread / self.error**2, 2 * self.size) if self.error > 1e-12 else self.size
        return wilson(self.value, worth / inflation**2)

    def minus(self, other: Self, inflation: float = 1) -> tuple[Estimate, float]:
        """DeLong's paired comparison on the same rows and folds: the difference, and its two-sided p."""
        difference, error = self.value - other.value, inflation * _error(self.influence - other.influence)
        if error < 1e-12:  # Nothing varies, so the normal approximation has nothing to stand on.
            return Estimate(difference, np.nan, np.nan), 1.0 if abs(difference) < 1e-12 else np.nan
        estimate = Estimate(difference, difference - Z95 * error, difference + Z95 * error)
        return estimate, float(2 * ndtr(-abs(difference) / error))


def _error(influence: np.ndarray) -> float:
    return float(np.sqrt((influence**2).sum(axis=1).mean()))


def _one_repeat(y: np.ndarray, score: np.ndarray, fold: np.ndarray) -> tuple[float, np.ndarray]:
    placed, weight = np.zeros(len(y)), np.zeros(len(y))
    for rows in (fold == number for number in np.unique(fold)):
        if 0 < (events := y[rows].sum()) < rows.sum():
            placed[rows] = placements(y[rows], score[rows])
            weight[rows] = 1 / np.where(y[rows] == 1, events, rows.sum() - events)
    weight /= weight.sum() / 2
    value = float(weight @ placed / 2)
    return min(value, 1.0), weight * (placed - value)
