"""One model's predictions for rows that it never saw, and what they say about it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from radnest.stats.auc import Auc
from radnest.stats.calibration import calibration_intercept, calibration_slope
from radnest.stats.classification import classification_metrics, threshold_spread
from radnest.stats.intervals import UNKNOWN, Z95, Estimate

NESTED_INFLATION = 1.25
"""Folds share training rows, and the delivered model is another fit, so the usual errors are too small."""

_RANGES = {
    "mcc": (-1, 1),
    "youden": (-1, 1),
    "calibration_slope": (-np.inf, np.inf),
    "calibration_intercept": (-np.inf, np.inf),
}


@dataclass(frozen=True, eq=False)
class HeldOutPredictions:
    """The last three arrays are repeats by rows. A test set is one repeat of one fold."""

    split: str
    y: np.ndarray
    patients: np.ndarray
    probability: np.ndarray
    threshold: np.ndarray
    folds: np.ndarray

    @property
    def inflation(self) -> float:
        return NESTED_INFLATION if self.split == "nested" else 1.0

    @cached_property
    def auc(self) -> Auc:
        return Auc.of(self.y, self.probability, self.patients, self.folds)

    def metrics(self) -> dict[str, Estimate]:
        """The AUC is the mean over folds. The others pool a repeat's folds, and are the mean over repeats."""
        repeats = [self._pooled(*repeat) for repeat in zip(self.probability, self.threshold, strict=True)]
        spread = threshold_spread(self.y, self.probability[0], np.unique(self.threshold))
        means = {
            name: self._mean(name, [one[name] for one in repeats], spread.get(name, 0)) for name in repeats[0]
        }
        return {"auc": self.auc.interval(self.inflation), **means}

    def as_row(self) -> dict[str, str | float]:
        """As in performance.csv."""
        estimates = {
            name + ending: number
            for name, estimate in self.metrics().items()
            for ending, number in zip(("", "_low", "_high"), estimate, strict=True)
        }
        counts = {"events": int(self.y.sum()), "patients": int(self.patients.max()) + 1}
        return {"split": self.split, "n": len(self.y), **estimates, **counts}

    def _pooled(self, probability: np.ndarray, threshold: np.ndarray) -> dict[str, Estimate]:
        return {
            **classification_metrics(self.y, probability, probability >= threshold, self.patients),
            "calibration_slope": calibration_slope(self.y, probability, self.patients),
            "calibration_intercept": calibration_intercept(self.y, probability, self.patients),
        }

    def _mean(self, name: str, repeats: list[Estimate], spread: float) -> Estimate:
        """The final model has a threshold of its own, so the `spread` due to the folds' is added."""
        known = [estimate for estimate in repeats if not np.isnan(estimate.value)]
        if not known:
            return UNKNOWN
        mean = np.mean(known, axis=0)
        widened = mean[0] + np.array([0, -1, 1]) * np.hypot(self.inflation * (mean - mean[0]), Z95 * spread)
        return Estimate(*np.clip(widened, *_RANGES.get(name, (0, 1))).tolist())
