"""The measured outcome, such as a change in volume. Its `y` is each row's value.

Fitting and scoring are imported where they are used, since they need SciPy and a prediction does not.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from radnest.errors import counted
from radnest.fitted.links import Link
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.outcomes.kind import HeldOutPredictions, OutcomeKind, OutcomeTable, above_the_middle

_MEASURE_TITLES = {
    "r2": "R²",
    "mae": "Mean absolute error",
    "rmse": "Root mean squared error",
    "calibration_slope": "Calibration slope (1 is ideal)",
    "calibration_intercept": "Mean of observed less predicted (0 is ideal)",
    "coverage": "Fraction within their 95% prediction interval",
}
_TABLE_2_HEADINGS = {"r2": "R²", "mae": "Mean absolute error", "rmse": "Root mean squared error"}
_USUAL_MODELS = {
    "classifiers": ["linear_ridge", "linear_elastic_net"],
    "selection": "none",
    "blend": [{"classifier": "linear_elastic_net", "selection": "none", "scaling": "clipped"}],
}
_SIMPLE_REGRESSION = {"classifier": "linear_ridge", "candidates": ({"variance": 1},)}


@dataclass(frozen=True)
class MeasuredOutcome(OutcomeKind):
    """A quantity. Models predict its value with an interval, and are judged by R²."""

    name = "measurement"
    measure = "r2"
    measure_name = "R²"
    chance = 0.0
    further_measures = ("mae",)
    prediction_name = "value"
    printed_beside = ("low", "high")
    heading_beside = "95% prediction interval"
    in_words = "a measured outcome"
    scarce_words = too_few_words = "patients"
    fewest_in_a_test_set = 15
    enough_for_a_verdict = 50
    upper_side = "with the higher outcomes"
    scarce_outcome = "a known outcome"
    marked_change = "moved the prediction by over an eighth of its interval"
    usual_models = _USUAL_MODELS
    simple_regression = _SIMPLE_REGRESSION
    measure_titles = _MEASURE_TITLES
    table_2_headings = _TABLE_2_HEADINGS

    labels: tuple[str, ...] = ("Outcome",)
    """All rows are one stratum, and its label is what is measured."""
    unit: str = ""
    lowest: float | None = None
    """The least that it can be by its definition, such as a change of −100%."""

    @property
    def target(self) -> str:
        return self.labels[0]

    @property
    def what_is_predicted(self) -> str:
        return f"value of “{self.target}”"

    @property
    def with_unit(self) -> str:
        if not self.unit or self.target.endswith((")", "]", self.unit)):
            return self.target
        return f"{self.target} ({self.unit})"

    @property
    def sides(self) -> tuple[str, ...]:
        return "A lower value", "A higher value"

    @property
    def pointing_to(self) -> str:
        return f"a higher “{self.target}”"

    def encode(self, outcome: OutcomeTable) -> np.ndarray:
        return outcome.to_numpy(float)

    def strata(self, y: np.ndarray) -> np.ndarray:
        return np.zeros(len(y), int)

    def divided_in_two(self, y: np.ndarray) -> list[np.ndarray]:
        return [above_the_middle(y)]

    def why_unworkable(self, y: np.ndarray, patients: np.ndarray) -> str:
        if len(y) <= FEWEST_PATIENTS:
            return ""  # Too few patients have a message of their own.
        unlike_the_rest = len(np.unique(patients[y != np.median(y)]))
        if unlike_the_rest >= FEWEST_PATIENTS:
            return ""
        return f"Only {counted(unlike_the_rest, 'patient')} have an outcome unlike the others'."

    def discrimination(self, y: np.ndarray, score: np.ndarray) -> float:
        """Give the squared correlation, with the correlation's sign. It is R² once a line has been fitted."""
        if len(y) < 2 or np.ptp(y) == 0:
            return np.nan
        if np.ptp(score) == 0:
            return 0.0
        correlation = float(np.corrcoef(y, score)[0, 1])
        return correlation * abs(correlation)

    def main_measure(self, y: np.ndarray, prediction: np.ndarray) -> float:
        from radnest.stats.r_squared import r_squared

        return r_squared(y, prediction)

    def residuals(self, y: np.ndarray, score: np.ndarray) -> np.ndarray:
        return (y - y.mean()) / (y.std() or 1) - score  # The regression is fitted to z-scores.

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
        from radnest.outcomes.measurement.calibration import fit_interval_link

        lowest = self.lowest
        if lowest is None and y.min() >= 0:
            lowest = 0.0
        return fit_interval_link(y, score, patients, bounded, lowest)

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
        from radnest.outcomes.measurement.scores import ValuePredictions

        return ValuePredictions(split, y, patients, prediction, threshold, folds, bounds or {})

    def describe_counts(self, patients_by_stratum: Sequence[int]) -> str:
        return counted(patients_by_stratum[0], "patient")

    def describe_outcomes(self, y: np.ndarray) -> str:
        if len(y) < FEWEST_PATIENTS:
            return "too few to describe"
        low, median, high = map(self.show, np.quantile(y, [0.25, 0.5, 0.75]))
        return f"“{self.target}” has a median of {median} (interquartile range {low} to {high})"

    def show(self, prediction: float) -> str:
        """Write three significant digits, with the unit."""
        number = np.format_float_positional(float(f"{prediction:.3g}") + 0.0, trim="-").replace("-", "−")
        if self.unit in ("", "%"):
            return number + self.unit
        return f"{number} {self.unit.replace('3', '³')}"

    def show_difference(self, difference: float) -> str:
        return self.show(difference).replace("%", " percentage points")

    def explain_columns(self, link: Link) -> str:
        unit = f", in {self.unit}" if self.unit else ""
        return (
            f"The value is “{self.target}”{unit}. Low and high are the ends of its 95% prediction interval."
        )
