"""The yes/no outcome. Its `y` is 1 for a row with the event and 0 for one without.

Fitting and scoring are imported where they are used, since they need SciPy and a prediction does not.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from radnest.errors import counted
from radnest.fitted.links import Link
from radnest.outcomes.kind import HeldOutPredictions, OutcomeKind, OutcomeTable, probability_in_words

_MEASURE_TITLES = {
    "auc": "AUC",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "mcc": "Matthews correlation (MCC)",
    "youden": "Youden index",
    "f1": "F1 score",
    "brier": "Brier score (0 is ideal)",
    "calibration_slope": "Calibration slope (1 is ideal)",
    "calibration_intercept": "Calibration intercept (0 is ideal)",
}
_TABLE_2_HEADINGS = {
    "auc": "AUC",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "mcc": "MCC",
    "youden": "Youden",
    "f1": "F1",
}
_SIMPLE_REGRESSION = {"classifier": "logistic", "candidates": ({"c": 1},)}


@dataclass(frozen=True)
class YesNo(OutcomeKind):
    """An event that either happened or did not. Models predict its probability and are judged by the AUC."""

    name = "yes_no"
    measure = "auc"
    measure_name = "AUC"
    chance = 0.5
    further_measures = ("sensitivity", "specificity")
    prediction_name = "probability"
    in_words = "a yes/no outcome"
    scarce_words = "patients of each outcome"
    too_few_words = "patients of an outcome"
    scarce_outcome = "the rarer outcome"
    simple_regression = _SIMPLE_REGRESSION
    has_two_classes = True
    measure_titles = _MEASURE_TITLES
    table_2_headings = _TABLE_2_HEADINGS

    labels: tuple[str, ...] = ("No event", "Event")

    def __post_init__(self) -> None:
        if len(self.labels) != 2:
            raise ValueError("A yes/no outcome has two labels.")

    @property
    def target(self) -> str:
        return self.labels[1]

    @property
    def what_is_predicted(self) -> str:
        return f"probability of “{self.target}”"

    def why_unworkable(self, y: np.ndarray, patients: np.ndarray) -> str:
        counts = self.patients_by_stratum(y, patients)
        if min(counts):
            return ""
        return (
            f"There are {self.describe_counts(counts)}. A model needs both outcomes to learn from. Check how "
            "the outcome is defined."
        )

    def encode(self, outcome: OutcomeTable) -> np.ndarray:
        return outcome.to_numpy(float).astype(int)

    def strata(self, y: np.ndarray) -> np.ndarray:
        return y

    def discrimination(self, y: np.ndarray, score: np.ndarray) -> float:
        from radnest.stats.auc import auc

        return auc(y, score)

    def loss(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Give the log loss of scores that are log-odds, with the two classes weighing the same."""
        against_the_outcome = scores * (1 - 2 * y)
        class_weights = len(y) / (2 * np.bincount(y))
        return np.logaddexp(0, against_the_outcome) * class_weights[y]

    def residuals(self, y: np.ndarray, score: np.ndarray) -> np.ndarray:
        from scipy.special import expit

        return (y - expit(score)) / np.bincount(y)[y]  # The two classes weigh the same, as in the fit.

    def score_by_group(self, y: np.ndarray, groups: np.ndarray) -> np.ndarray:
        return pd.Series(y).groupby(groups).transform("mean").to_numpy()

    def fit_link(
        self,
        y: np.ndarray,
        score: np.ndarray,
        patients: np.ndarray,
        bounded: bool,
        min_sensitivity: float = 0,
        min_specificity: float = 0,
    ) -> Link:
        from radnest.outcomes.yes_no.calibration import fit_logistic_link

        return fit_logistic_link(y, score, patients, bounded, min_sensitivity, min_specificity)

    def held_out(
        self,
        split: str,
        y: np.ndarray,
        patients: np.ndarray,
        prediction: np.ndarray,
        threshold: np.ndarray,
        folds: np.ndarray,
        bounds: Mapping[str, np.ndarray] | None = None,
    ) -> HeldOutPredictions:
        from radnest.outcomes.yes_no.scores import YesNoPredictions

        return YesNoPredictions(split, y, patients, prediction, threshold, folds)

    def describe_counts(self, patients_by_stratum: Sequence[int]) -> str:
        without, events = patients_by_stratum
        return f"{counted(events, 'patient')} with the event and {without} without"

    def describe_outcomes(self, y: np.ndarray) -> str:
        events = int(y.sum())
        return f"{events} “{self.labels[1]}” and {len(y) - events} “{self.labels[0]}”"

    def show(self, prediction: float) -> str:
        return probability_in_words(prediction)

    def explain_columns(self, link: Link) -> str:
        return f"The probability is that of “{self.target}”. Threshold: {link.threshold:.3f}."
