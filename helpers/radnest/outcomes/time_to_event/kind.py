"""The time to an event. Each row of its `y` holds the months, and the status in which they ended.

In tables the status is the column `outcome`: 0 for censored, 1 for the event and 2 for a competing one.
Fitting and scoring are imported where they are used, since they need SciPy and a prediction does not.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from radnest.errors import counted
from radnest.fitted.links import HazardLink, Link
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.outcomes.kind import (
    HeldOutPredictions,
    OutcomeKind,
    OutcomeTable,
    above_the_middle,
    probability_in_words,
)
from radnest.stats.censoring import COMPETING, EVENT

_MEASURE_TITLES = {
    "c_index": "Harrell's C",
    "auc": "AUC at the horizon",
    "brier": "Brier score at the horizon (0 is ideal)",
    "calibration_slope": "Calibration slope (1 is ideal)",
    "calibration_intercept": "Calibration intercept (0 is ideal)",
}
_TABLE_2_HEADINGS = {"c_index": "C", "auc": "AUC at the horizon", "brier": "Brier score"}
_USUAL_MODELS = {
    "classifiers": ["cox_ridge", "cox_elastic_net"],
    "selection": "none",
    "blend": [{"classifier": "cox_elastic_net", "selection": "none", "scaling": "clipped"}],
}
_SIMPLE_REGRESSION = {"classifier": "cox_ridge", "candidates": ({"variance": 1},)}
_ROUND_HORIZONS = (1, 3, 6, 12, 24, 36, 60)
_STILL_AT_RISK = 0.3
"""Unless it is stated, the horizon is the latest round one at which this fraction are still at risk."""


@dataclass(frozen=True)
class TimeToEvent(OutcomeKind):
    """How long it takes until an event. Models predict its risk by a horizon, and are judged by C."""

    name = "time_to_event"
    measure = "c_index"
    measure_name = "C-index"
    chance = 0.5
    further_measures = ("auc",)
    prediction_name = "probability"
    columns = ("outcome", "months")
    heading_beside = "Risk group"
    in_words = "a time to an event"
    scarce_words = too_few_words = "patients with the event"
    scarce_outcome = "the event"
    marked_change = "changed the risk group"
    how_to_make_two_classes = (
        "predict the event by a fixed time as a yes or a no, without those followed for less (--event-by)"
    )
    usual_models = _USUAL_MODELS
    simple_regression = _SIMPLE_REGRESSION
    measure_titles = _MEASURE_TITLES
    table_2_headings = _TABLE_2_HEADINGS

    labels: tuple[str, ...] = ("Without the event", "Event")
    horizon: float | None = None
    """The months by which the risk is predicted. It is None until `settled_on` has chosen it."""
    competing: str = ""
    """Words for the competing event, if there is one."""

    @property
    def target(self) -> str:
        return self.labels[1]

    @property
    def horizon_in_words(self) -> str:
        """The horizon, such as "36 months"."""
        return "1 month" if self.horizon == 1 else f"{self.horizon:g} months"

    @property
    def what_is_predicted(self) -> str:
        return f"risk of “{self.target}” by {self.horizon_in_words}"

    @property
    def sides(self) -> tuple[str, ...]:
        return "Lower risk", "Higher risk"

    @property
    def pointing_to(self) -> str:
        return f"earlier “{self.target}”"

    def outcomes_in(self, rows: pd.DataFrame) -> OutcomeTable:
        return rows[list(self.columns)]

    def encode(self, outcome: OutcomeTable) -> np.ndarray:
        return outcome[["months", "outcome"]].to_numpy(float)

    def as_columns(self, y: np.ndarray) -> dict[str, np.ndarray]:
        months, status = y.T
        return {"outcome": status.astype(int), "months": months}

    def as_one_number(self, y: np.ndarray) -> np.ndarray:
        """Give the months, whether or not they ended in the event."""
        return y[:, 0]

    def strata(self, y: np.ndarray) -> np.ndarray:
        return (y[:, 1] == EVENT).astype(int)

    def divided_in_two(self, y: np.ndarray) -> list[np.ndarray]:
        """Divide by the event, and by the time: a copy of either gives the outcome away."""
        return [self.strata(y) == 1, above_the_middle(y[:, 0])]

    def settled_on(self, y: np.ndarray, patients: np.ndarray) -> Self:
        """Choose the horizon, unless it is stated. It is later than usual only if events would be too few."""
        if self.horizon is not None:
            return self
        months, _ = y.T
        usual = max((one for one in _ROUND_HORIZONS if np.mean(months >= one) >= _STILL_AT_RISK), default=1)
        later = [one for one in (*_ROUND_HORIZONS, 84, 120) if one >= usual]
        for horizon in later:
            if not replace(self, horizon=horizon).why_unworkable(y, patients):
                return replace(self, horizon=horizon)
        return replace(self, horizon=usual)

    def why_unworkable(self, y: np.ndarray, patients: np.ndarray) -> str:
        """Refuse a horizon by which too few had the event, or up to which too few were followed."""
        months, status = y.T
        if self.horizon is None or self.scarcest(y, patients) < FEWEST_PATIENTS:
            return ""  # Too few events at any time have a message of their own.
        at_risk = len(np.unique(patients[months >= self.horizon]))
        if at_risk < FEWEST_PATIENTS:
            return (
                f"The horizon of {self.horizon_in_words} lies beyond the follow-up: {at_risk or 'none'} of "
                f"{counted(len(np.unique(patients)), 'patient')} were still followed and free of the event "
                f"then, and at least {FEWEST_PATIENTS} are needed. Choose a horizon of at most "
                f"{np.floor(longest_supported(months, patients)):g} months (--horizon)."
            )
        with_event = len(np.unique(patients[(status == EVENT) & (months <= self.horizon)]))
        if with_event < FEWEST_PATIENTS:
            return (
                f"Only {counted(with_event, 'patient')} had the event by {self.horizon_in_words}, and at "
                f"least {FEWEST_PATIENTS} are needed. Choose a later horizon (--horizon)."
            )
        return ""

    def scarcest(self, y: np.ndarray, patients: np.ndarray) -> int:
        return self.patients_by_stratum(y, patients)[1]

    def discrimination(self, y: np.ndarray, score: np.ndarray) -> float:
        from radnest.stats.harrell import harrell_c

        months, status = y.T
        return harrell_c(months, status, score)

    def residuals(self, y: np.ndarray, score: np.ndarray) -> np.ndarray:
        from radnest.stats.cox import CoxLoss

        return -CoxLoss(*y.T).slopes(score)

    def score_by_group(self, y: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """Give each group's events for each month at risk."""
        totals = pd.DataFrame({"events": self.strata(y), "months": y[:, 0]}).groupby(groups).transform("sum")
        return (totals["events"] / totals["months"].clip(lower=1)).to_numpy()

    def fit_link(
        self,
        y: np.ndarray,
        score: np.ndarray,
        patients: np.ndarray,
        bounded: bool,
        min_sensitivity: float = 0,
        min_specificity: float = 0,
    ) -> Link:
        from radnest.outcomes.time_to_event.calibration import fit_hazard_link

        assert self.horizon is not None
        until = max(self.horizon, longest_supported(y[:, 0], patients, 2 * FEWEST_PATIENTS))
        return fit_hazard_link(y, score, patients, bounded, self.horizon, until)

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
        from radnest.outcomes.time_to_event.scores import RiskPredictions

        assert self.horizon is not None
        return RiskPredictions(split, y, patients, prediction, threshold, folds, horizon=self.horizon)

    def describe_counts(self, patients_by_stratum: Sequence[int]) -> str:
        without, events = patients_by_stratum
        return f"{counted(events, 'patient')} with the event and {without} without it so far"

    def describe_outcomes(self, y: np.ndarray) -> str:
        censored, events, competing = np.bincount(y[:, 1].astype(int), minlength=COMPETING + 1)
        counts = f"{events} with “{self.target}”"
        if competing:
            counts += f", {competing} with “{self.competing}” first,"
        return f"{counts} and {censored} censored"

    def show(self, prediction: float) -> str:
        return probability_in_words(prediction)

    def further_predictions(self, link: Link, prediction: float) -> dict[str, str]:
        assert isinstance(link, HazardLink)
        risks = link.risks_at_round_times(prediction)
        return {f"By {months} months": self.show(risks[months]) for months in risks if months != self.horizon}

    def explain_columns(self, link: Link) -> str:
        return (
            f"The probability is the {self.what_is_predicted}. Predicted is 1 for the higher-risk half, "
            f"which begins at {link.threshold:.3f}."
        )


def longest_supported(months: np.ndarray, patients: np.ndarray, fewest: int = FEWEST_PATIENTS) -> float:
    """Give the latest time at which so many patients are still at risk, or 0 if there are not so many."""
    longest_first = pd.Series(months).groupby(patients).max().sort_values(ascending=False)
    if len(longest_first) < fewest:
        return 0.0
    return float(longest_first.iloc[fewest - 1])
