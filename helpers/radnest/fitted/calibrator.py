"""From a score to a probability, without ever changing the order of two patients."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from radnest.fitted.arrays import number
from radnest.packing import State


@dataclass(frozen=True)
class Calibrator:
    """log-odds = intercept + slope × score, with a positive slope."""

    intercept: float
    slope: float
    reach: float | None = None
    """If set, scores beyond it grow only logarithmically, so that an outlier does not get certainty."""

    def log_odds(self, score: np.ndarray) -> np.ndarray:
        tamed = score if self.reach is None else self.reach * np.arcsinh(score / self.reach)
        return self.intercept + self.slope * tamed

    def probability(self, score: np.ndarray) -> np.ndarray:
        return np.exp(-np.logaddexp(0, -self.log_odds(score)))

    def to_state(self) -> State:
        return dict(vars(self))

    @classmethod
    def from_state(cls, state: State) -> Self:
        reach = None if state["reach"] is None else number(state, "reach", positive=True)
        return cls(number(state, "intercept"), number(state, "slope", positive=True), reach)
