"""Links from a model's score to what it predicts. No link ever changes the order of two patients."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from radnest.fitted.arrays import read_array, read_number
from radnest.packing import State

_HIGHEST_LOG_HAZARD = 30
"""The risk is 1 long before this. The limit only keeps the exponential finite."""


def predicted_class(prediction: np.ndarray, threshold: np.ndarray | float) -> np.ndarray:
    """Give 1 where a prediction is at least the threshold, and 0 elsewhere."""
    return (prediction >= threshold).astype(int)


@dataclass(frozen=True)
class Link(ABC):
    """A calibrated line through the score, followed by a function that belongs to the kind of outcome.

    The line is the linear predictor, intercept + slope × score, and its slope is positive.
    """

    kind: ClassVar[str]
    """The name under which a model file stores this link."""
    scale: ClassVar[str]
    """The unit of the linear predictor, in which SHAP values add up."""

    intercept: float
    slope: float
    reach: float | None = None
    """If set, the score is first replaced by reach × arcsinh(score / reach).

    That hardly changes a small score and grows only logarithmically for a large one, so that an outlier is
    not predicted with certainty.
    """
    threshold: float = np.nan
    """A patient whose prediction is at least this is put in class 1."""

    def linear_predictor(self, score: np.ndarray) -> np.ndarray:
        """Give the calibrated score, in the unit `scale`."""
        if self.reach is not None:
            score = self.reach * np.arcsinh(score / self.reach)
        return self.intercept + self.slope * score

    @abstractmethod
    def predict(self, score: np.ndarray) -> np.ndarray:
        """Give the prediction that a person is shown for each score."""

    def bounds(self, prediction: np.ndarray) -> dict[str, np.ndarray]:
        """Give the `low` and `high` end of each prediction's interval, or nothing if it has none."""
        return {}

    def differ_markedly(self, prediction: np.ndarray, other: np.ndarray) -> np.ndarray:
        """Tell where two predictions for a patient would be acted on differently: their classes differ."""
        return self.classify(prediction) != self.classify(other)

    def classify(self, prediction: np.ndarray) -> np.ndarray:
        """Give the predicted class, 0 or 1, for each prediction."""
        return predicted_class(prediction, self.threshold)

    def to_state(self) -> State:
        """Give the link as plain data."""
        return {"kind": self.kind, **vars(self)}

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Rebuild the link from plain data. Raise ValueError if that is damaged."""
        reach = None
        if state["reach"] is not None:
            reach = read_number(state, "reach", positive=True)
        slope = read_number(state, "slope", positive=True)
        threshold = read_number(state, "threshold")
        return cls(read_number(state, "intercept"), slope, reach, threshold, **cls._further_fields(state))

    @classmethod
    def _further_fields(cls, state: State) -> State:
        """Read the fields that this kind of link adds."""
        return {}


class LogisticLink(Link):
    """The link for a yes/no outcome: the linear predictor is the log-odds of the event."""

    kind = "logistic"
    scale = "log-odds"

    def predict(self, score: np.ndarray) -> np.ndarray:
        """Give the probability 1 / (1 + exp(−log-odds)), in a form that cannot overflow."""
        log_odds = self.linear_predictor(score)
        return np.exp(-np.logaddexp(0, -log_odds))

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Rebuild the link from plain data. Its threshold must be a probability."""
        link = super().from_state(state)
        if not 0 <= link.threshold <= 1:
            raise ValueError("The model's threshold is damaged.")
        return link


@dataclass(frozen=True, kw_only=True)
class HazardLink(Link):
    """The link for a time to an event: the linear predictor is the log cumulative hazard by the horizon.

    Its curves are kept at evenly spaced times, and so hold no patient's own.
    """

    kind = "hazard"
    scale = "log hazard"

    months: np.ndarray
    """The times, from 0 for as long as enough patients were followed. The horizon is among them."""
    relative_hazard: np.ndarray
    """The cumulative hazard by each time, as a multiple of that by the horizon."""
    cohort_risk: np.ndarray
    """The training patients' cumulative incidence by each time."""

    def predict(self, score: np.ndarray) -> np.ndarray:
        """Give the risk by the horizon, 1 − exp(−cumulative hazard)."""
        return -np.expm1(-np.exp(np.minimum(self.linear_predictor(score), _HIGHEST_LOG_HAZARD)))

    def curve(self, risk: float) -> np.ndarray:
        """Give the risk by each of the `months`, for a patient who has this risk by the horizon."""
        return 1 - (1 - risk) ** self.relative_hazard

    def risks_at_round_times(self, risk: float) -> dict[int, float]:
        """Give the same by 1, 2, 3 and 5 years, or earlier in a short study, as far as it reaches."""
        last = self.months[-1]
        times = (12, 24, 36, 60) if last >= 24 else (3, 6, 12)
        return {time: float(np.interp(time, self.months, self.curve(risk))) for time in times if time <= last}

    def cohort_risk_by(self, months: float) -> float:
        """Give the training patients' cumulative incidence by that time."""
        return float(np.interp(months, self.months, self.cohort_risk))

    def round_months(self) -> list[int]:
        """Give up to eight round times within the curves, from 0, with which to label an axis."""
        last = int(self.months[-1])
        step = next((step for step in (1, 3, 6, 12, 24, 60) if last < 8 * step), 120)
        return list(range(0, last + 1, step))

    @classmethod
    def _further_fields(cls, state: State) -> State:
        months = read_array(state, "months", None)
        curves = {name: read_array(state, name, len(months)) for name in ("relative_hazard", "cohort_risk")}
        return {"months": months, **curves}


@dataclass(frozen=True, kw_only=True)
class IntervalLink(Link):
    """The link for a measurement: the linear predictor is the predicted value, and it has an interval.

    Its threshold is the middle of the training predictions. No predicted class is ever shown.
    """

    kind = "interval"
    scale = "predicted value"

    below: float
    above: float
    """With `below`, how far the 95% prediction interval reaches from the prediction."""
    lowest: float | None = None
    """The least that the measurement can be, if it has such a limit."""

    def predict(self, score: np.ndarray) -> np.ndarray:
        """Give the predicted value."""
        return self._possible(self.linear_predictor(score))

    def bounds(self, prediction: np.ndarray) -> dict[str, np.ndarray]:
        return {"low": self._possible(prediction - self.below), "high": prediction + self.above}

    def differ_markedly(self, prediction: np.ndarray, other: np.ndarray) -> np.ndarray:
        """Tell where they differ by over an eighth of the interval, which is about half a usual error."""
        return np.abs(prediction - other) > (self.below + self.above) / 8

    def _possible(self, values: np.ndarray) -> np.ndarray:
        if self.lowest is None:
            return values
        return np.maximum(values, self.lowest)

    @classmethod
    def _further_fields(cls, state: State) -> State:
        names = ["below", "above"]
        if state["lowest"] is not None:
            names.append("lowest")
        return {name: read_number(state, name) for name in names}


LINKS: dict[str, type[Link]] = {link.kind: link for link in (LogisticLink, HazardLink, IntervalLink)}
"""The links that a model file may hold."""
