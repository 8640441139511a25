"""A whole fitted model: from a table's columns to a calibrated prediction."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from radnest.fitted.arrays import read_array
from radnest.fitted.links import LINKS, Link
from radnest.fitted.pipeline import Pipeline
from radnest.packing import State

_SMALLEST_STEP = 1e-6


@dataclass(frozen=True, eq=False)
class Predictor:
    """The weighted sum of its members' scores, passed through a link."""

    members: tuple[Pipeline, ...]
    weights: np.ndarray
    link: Link

    @property
    def columns(self) -> list[str]:
        """The input columns that the model uses, in alphabetical order."""
        columns = set()
        for member in self.members:
            columns.update(member.encoder.columns)
        return sorted(columns)

    @property
    def sites(self) -> list[str]:
        """The sites whose image features it adjusts. If there are any, a frame needs the column `SITE`."""
        sites: set[str] = set()
        for member in self.members:
            if member.harmoniser:
                sites.update(member.harmoniser.sites)
        return sorted(sites)

    @property
    def holds_patient_rows(self) -> bool:
        """Whether a member is made of its training rows, so that the model must not be shared."""
        return any(member.scorer.holds_patient_rows for member in self.members)

    def score(self, frame: pd.DataFrame) -> np.ndarray:
        """Give each row's score, before the link."""
        total = np.zeros(len(frame))
        for member, weight in zip(self.members, self.weights, strict=True):
            total += weight * member.score(frame)
        return total

    def predict(self, frame: pd.DataFrame) -> np.ndarray:
        """Give each row's calibrated prediction. For a yes/no outcome, that is the event's probability."""
        return self.link.predict(self.score(frame))

    def shap_values(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Give SHAP values in the link's scale, as rows by `columns`.

        They are first worked out for the score s, and then add up to s − m, where m is the mean score of the
        background. With L as the link's linear predictor, each row is multiplied by
        (L(s) − L(m)) / (s − m), so that it adds up to L(s) − L(m).
        """
        values = pd.DataFrame(0.0, frame.index, self.columns)
        for member, weight in zip(self.members, self.weights, strict=True):
            values += weight * member.shap_values(frame).reindex(columns=values.columns, fill_value=0.0)
        score = self.score(frame)
        above_mean = values.sum(axis=1).to_numpy()
        step = np.where(np.abs(above_mean) < _SMALLEST_STEP, _SMALLEST_STEP, above_mean)
        rise = self.link.linear_predictor(score) - self.link.linear_predictor(score - step)
        return values.mul(rise / step, axis=0)

    def to_state(self) -> State:
        """Give the model as plain data."""
        return {
            "members": [member.to_state() for member in self.members],
            "weights": self.weights,
            "link": self.link.to_state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Rebuild the model from plain data. Raise ValueError if that is damaged."""
        try:
            members = tuple(Pipeline.from_state(member) for member in state["members"])
            weights = read_array(state, "weights", len(members))
            link = LINKS[state["link"]["kind"]].from_state(state["link"])
        except (KeyError, TypeError, AttributeError, IndexError) as error:
            raise ValueError(f"The model is incomplete: {error!r}") from error
        if not members:
            raise ValueError("The model has no members.")
        return cls(members, weights, link)
