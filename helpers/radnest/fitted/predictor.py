"""The delivered model: from a table's columns to a calibrated probability, with NumPy and pandas alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from radnest.fitted.arrays import number, numbers
from radnest.fitted.calibrator import Calibrator
from radnest.fitted.pipeline import Pipeline
from radnest.packing import State


@dataclass(frozen=True, eq=False)
class Predictor:
    """A weighted sum of its members' scores, calibrated."""

    members: tuple[Pipeline, ...]
    weights: np.ndarray
    calibrator: Calibrator
    threshold: float
    """The event is predicted where the probability is at least this."""

    @property
    def columns(self) -> list[str]:
        """The input columns that it uses."""
        return sorted({column for member in self.members for column in member.encoder.columns})

    @property
    def categories(self) -> dict[str, list[str]]:
        """For each categorical column, the categories that it knows. Any other counts as missing."""
        return {name: known for member in self.members for name, known in member.encoder.categories.items()}

    @property
    def sites(self) -> list[str]:
        """Those for which it adjusts image features. If there are any, a frame needs the column `SITE`."""
        return sorted({site for one in self.members if one.harmoniser for site in one.harmoniser.sites})

    @property
    def holds_patient_rows(self) -> bool:
        return any(member.scorer.holds_patient_rows for member in self.members)

    def score(self, frame: pd.DataFrame) -> np.ndarray:
        scores = [
            weight * member.score(frame) for member, weight in zip(self.members, self.weights, strict=True)
        ]
        return sum(scores, np.zeros(len(frame)))

    def probability(self, frame: pd.DataFrame) -> np.ndarray:
        return self.calibrator.probability(self.score(frame))

    def contributions(self, frame: pd.DataFrame) -> pd.DataFrame:
        """SHAP values in log-odds, rows by `columns`. A row sums to its log-odds less the mean score's.

        They explain the score. Where the calibrator bends, each row is scaled by the chord's slope.
        """
        shares = pd.DataFrame(0.0, frame.index, self.columns)
        for member, weight in zip(self.members, self.weights, strict=True):
            shares += weight * member.shares(frame).reindex(columns=shares.columns, fill_value=0.0)
        score, total = self.score(frame), shares.sum(axis=1).to_numpy()
        step = np.where(np.abs(total) < 1e-6, 1e-6, total)
        slope = (self.calibrator.log_odds(score) - self.calibrator.log_odds(score - step)) / step
        return shares.mul(slope, axis=0)

    def to_state(self) -> State:
        return {
            "members": [member.to_state() for member in self.members],
            "weights": self.weights,
            "calibrator": self.calibrator.to_state(),
            "threshold": self.threshold,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Raises ValueError if the state is damaged."""
        try:
            members = tuple(Pipeline.from_state(member) for member in state["members"])
            weights, threshold = numbers(state, "weights", len(members)), number(state, "threshold")
            calibrator = Calibrator.from_state(state["calibrator"])
        except (KeyError, TypeError, AttributeError, IndexError) as error:
            raise ValueError(f"The model is incomplete: {error!r}") from error
        if not members or not 0 <= threshold <= 1:
            raise ValueError("The model is damaged.")
        return cls(members, weights, calibrator, threshold)
