"""Judging predicted risks of an event, where follow-up is censored."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from radnest.outcomes.kind import HeldOutPredictions, comparison_row
from radnest.stats.auc import Auc
from radnest.stats.calibration import calibration_intercept, calibration_slope
from radnest.stats.censoring import EVENT, at_horizon
from radnest.stats.harrell import concordance_over_folds, harrell_c
from radnest.stats.intervals import UNKNOWN, Estimate
from radnest.stats.weighted import brier_score, time_dependent_auc

_AT_THE_HORIZON = {
    "auc": (time_dependent_auc, (0, 1)),
    "brier": (brier_score, (0, 1)),
}
"""The function that gives each measure, and the values that it can take."""
_CALIBRATION = {"calibration_slope": calibration_slope, "calibration_intercept": calibration_intercept}


@dataclass(frozen=True, eq=False, kw_only=True)
class RiskPredictions(HeldOutPredictions):
    """Held-out predictions that are risks of the event by the horizon."""

    horizon: float

    @cached_property
    def concordance(self) -> Auc:
        """The mean C over the folds, with what its standard error needs."""
        months, status = self.y.T
        return concordance_over_folds(months, status, self.prediction, self.patients, self.folds)

    def metrics(self) -> dict[str, Estimate]:
        """Give C as a mean over folds. The others pool each repeat's folds, and are then averaged.

        Those are unknown if nobody here was followed up to the horizon, as in a recent test set.
        """
        months, status = self.y.T
        metrics = dict.fromkeys(["c_index", *_AT_THE_HORIZON, *_CALIBRATION], UNKNOWN)
        if not np.isnan(self.concordance.value):
            metrics["c_index"] = self.concordance.interval(self.inflation)
        if months.max() < self.horizon:
            return metrics

        had_event, weights = at_horizon(months, status, self.horizon)
        for name, (measure, limits) in _AT_THE_HORIZON.items():
            estimates = [measure(had_event, weights, risk, self.patients) for risk in self.prediction]
            metrics[name] = self.mean_over_repeats(estimates, limits)
        known = weights > 0
        for name, coefficient in _CALIBRATION.items():
            risks = self.prediction[:, known]
            estimates = [
                coefficient(had_event[known], risk, self.patients[known], weights[known]) for risk in risks
            ]
            metrics[name] = self.mean_over_repeats(estimates, (-np.inf, np.inf))
        return metrics

    def compare(self, other: Self) -> dict[str, float]:
        """Compare the two Cs by the patients' influences on their difference. `p` is two-sided."""
        difference, p = self.concordance.minus(other.concordance, self.inflation)
        return comparison_row("c_index", self.concordance.value, other.concordance.value, difference, p)

    def fold_metrics(self, repeat: int, rows: np.ndarray) -> dict[str, float]:
        months, status = self.y[rows].T
        return {"c_index": harrell_c(months, status, self.prediction[repeat, rows])}

    def counts(self) -> dict[str, int]:
        return {"events": int((self.y[:, 1] == EVENT).sum()), "patients": int(self.patients.max()) + 1}
