"""Judging predicted probabilities of a yes/no outcome."""

from functools import cached_property
from typing import Self

import numpy as np

from radnest.fitted.links import predicted_class
from radnest.outcomes.kind import HeldOutPredictions, comparison_row
from radnest.stats.auc import Auc, auc
from radnest.stats.calibration import calibration_intercept, calibration_slope
from radnest.stats.classification import classification_metrics, confusion_metrics, threshold_spread
from radnest.stats.intervals import Estimate

_RANGES = {
    "mcc": (-1, 1),
    "youden": (-1, 1),
    "calibration_slope": (-np.inf, np.inf),
    "calibration_intercept": (-np.inf, np.inf),
}
"""The values that a measure can take. Any other lies between 0 and 1."""
_GIVEN_FOR_EACH_FOLD = ("accuracy", "sensitivity", "ppv", "f1")


class YesNoPredictions(HeldOutPredictions):
    """Held-out predictions that are probabilities of the event."""

    @cached_property
    def auc(self) -> Auc:
        """The mean AUC over the folds, with what its standard error needs."""
        return Auc.of(self.y, self.prediction, self.patients, self.folds)

    def metrics(self) -> dict[str, Estimate]:
        """Give the AUC as a mean over folds. The others pool each repeat's folds, and are then averaged."""
        by_repeat = [self._pooled_metrics(repeat) for repeat in range(len(self.prediction))]
        # One repeat's probabilities are held fixed, so that only the folds' thresholds vary.
        sd_from_thresholds = threshold_spread(self.y, self.prediction[0], np.unique(self.threshold))
        metrics = {"auc": self.auc.interval(self.inflation)}
        for name in by_repeat[0]:
            estimates = [pooled[name] for pooled in by_repeat]
            # The final model has a threshold of its own, so the variation between the folds' is added.
            metrics[name] = self.mean_over_repeats(
                estimates, _RANGES.get(name, (0, 1)), sd_from_thresholds.get(name, 0)
            )
        return metrics

    def compare(self, other: Self) -> dict[str, float]:
        """Compare the two AUCs by DeLong's paired test. `p` is two-sided."""
        difference, p = self.auc.minus(other.auc, self.inflation)
        return comparison_row("auc", self.auc.value, other.auc.value, difference, p)

    def fold_metrics(self, repeat: int, rows: np.ndarray) -> dict[str, float]:
        y = self.y[rows]
        probability = self.prediction[repeat, rows]
        predicted = predicted_class(probability, self.threshold[repeat, rows])
        confusion_cells = np.bincount(2 * y + predicted, minlength=4).astype(float)
        from_confusion = confusion_metrics(confusion_cells)
        metrics = {"auc": auc(y, probability)}
        for name in _GIVEN_FOR_EACH_FOLD:
            metrics[name] = float(from_confusion[name])
        return metrics

    def counts(self) -> dict[str, int]:
        return {"events": int(self.y.sum()), "patients": int(self.patients.max()) + 1}

    def _pooled_metrics(self, repeat: int) -> dict[str, Estimate]:
        probability = self.prediction[repeat]
        predicted = predicted_class(probability, self.threshold[repeat])
        metrics = classification_metrics(self.y, probability, predicted, self.patients)
        metrics["calibration_slope"] = calibration_slope(self.y, probability, self.patients)
        metrics["calibration_intercept"] = calibration_intercept(self.y, probability, self.patients)
        return metrics
