"""Links from a model's score to what it predicts. No link ever changes the order of two patients."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from radnest.fitted.arrays import read_number
from radnest.packing import State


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
        return cls(read_number(state, "intercept"), slope, reach, read_number(state, "threshold"))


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


LINKS: dict[str, type[Link]] = {LogisticLink.kind: LogisticLink}
"""The links that a model file may hold."""
