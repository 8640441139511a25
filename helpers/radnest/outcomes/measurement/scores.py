"""Judging predicted values of a measured outcome."""

from functools import cached_property
from typing import Self

import numpy as np

from radnest.outcomes.kind import HeldOutPredictions, comparison_row
from radnest.stats.intervals import UNKNOWN, Estimate, mean_with_interval, wilson_interval
from radnest.stats.r_squared import RSquared, last_slope, r_squared

_RANGES = {"mae": (0, np.inf), "rmse": (0, np.inf), "coverage": (0, 1)}
"""The values that a measure can take. Any other has no limits."""
_NESTED_UPWARD = 1.4
"""A nested R²'s interval reaches this much further upward.

Each fold's model has fewer patients than the final one, and R² feels that more than a measure of ranks does.
The factor is empirical: benchmarks/other_outcomes.py simulates the coverage that it gives.
"""


class ValuePredictions(HeldOutPredictions):
    """Held-out predictions that are values of the outcome."""

    @cached_property
    def r_squared(self) -> RSquared:
        """The mean R² over the repeats, with what its standard error needs."""
        return RSquared.of(self.y, self.prediction, self.patients)

    def metrics(self) -> dict[str, Estimate]:
        """Give each measure with each repeat's folds pooled, since R² in a small fold is very unsteady."""
        by_repeat = [self._pooled_metrics(repeat) for repeat in range(len(self.prediction))]
        upward = _NESTED_UPWARD if self.split == "nested" else 1
        metrics = {"r2": self.r_squared.interval(self.inflation, upward)}
        for name in by_repeat[0]:
            estimates = [pooled[name] for pooled in by_repeat]
            metrics[name] = self.mean_over_repeats(estimates, _RANGES.get(name, (-np.inf, np.inf)))
        return metrics

    def compare(self, other: Self) -> dict[str, float]:
        """Compare the two R²s by the patients' influences on their difference. `p` is two-sided."""
        difference, p = self.r_squared.minus(other.r_squared, self.inflation)
        return comparison_row("r2", self.r_squared.value, other.r_squared.value, difference, p)

    def fold_metrics(self, repeat: int, rows: np.ndarray) -> dict[str, float]:
        return {"r2": r_squared(self.y[rows], self.prediction[repeat, rows])}

    def counts(self) -> dict[str, int]:
        return {"patients": int(self.patients.max()) + 1}

    def _pooled_metrics(self, repeat: int) -> dict[str, Estimate]:
        prediction = self.prediction[repeat]
        errors = self.y - prediction
        mean_square = mean_with_interval(errors**2, self.patients)
        line = np.column_stack([np.ones(len(errors)), prediction - prediction.mean()])
        coverage = UNKNOWN
        if self.bounds:
            is_within = (self.bounds["low"][repeat] <= self.y) & (self.y <= self.bounds["high"][repeat])
            coverage = wilson_interval(float(is_within.mean()), self.counts()["patients"])
        return {
            "mae": mean_with_interval(np.abs(errors), self.patients),
            "rmse": Estimate(*np.sqrt(np.maximum(mean_square, 0)).tolist()),
            "calibration_slope": last_slope(line, self.y, self.patients),
            "calibration_intercept": mean_with_interval(errors, self.patients),
            "coverage": coverage,
        }
