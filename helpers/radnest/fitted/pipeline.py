"""One fitted path from a table's columns to a score."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from radnest.fitted.encoder import Encoder
from radnest.fitted.harmoniser import Harmoniser
from radnest.fitted.scorers import SCORERS, Scorer
from radnest.packing import State


@dataclass(frozen=True, eq=False)
class Pipeline:
    """A classifier with the steps that prepare its input."""

    encoder: Encoder
    scorer: Scorer
    harmoniser: Harmoniser | None = None
    """With a harmoniser, a frame must also have the column `SITE`."""

    def score(self, frame: pd.DataFrame) -> np.ndarray:
        """Give each row's score, which is not yet calibrated."""
        return self.scorer.score(self._matrix(frame))

    def shap_values(self, frame: pd.DataFrame, background: np.ndarray | None = None) -> pd.DataFrame:
        """Give the score's SHAP values, as rows by input columns. A column's categories are added up."""
        if background is None:
            background = self.encoder.background()
        by_term = self.scorer.shap_values(self._matrix(frame), background)
        column_of_term = [column for column, _ in self.encoder.terms]
        terms_by_rows = pd.DataFrame(by_term.T, index=column_of_term, columns=frame.index)
        return terms_by_rows.groupby(level=0, sort=False).sum().T

    def _matrix(self, frame: pd.DataFrame) -> np.ndarray:
        if self.harmoniser:
            frame = self.harmoniser.apply(frame)
        return self.encoder.transform(frame)

    def to_state(self) -> State:
        """Give the pipeline as plain data."""
        state: State = {"encoder": self.encoder.to_state(), "scorer": self.scorer.to_state(), "sites": None}
        if self.harmoniser:
            state["sites"] = self.harmoniser.to_state()
        return state

    @classmethod
    def from_state(cls, state: State, scorers: Mapping[str, type[Scorer]] = SCORERS) -> Self:
        """Rebuild the pipeline from plain data. Its scorer must be one of `scorers`."""
        encoder = Encoder.from_state(state["encoder"])
        scorer_type = scorers[state["scorer"]["kind"]]
        scorer = scorer_type.from_state(state["scorer"], len(encoder.terms))
        if state["sites"]:
            return cls(encoder, scorer, Harmoniser.from_state(state["sites"]))
        return cls(encoder, scorer)
