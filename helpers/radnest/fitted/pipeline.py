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
    encoder: Encoder
    scorer: Scorer
    harmoniser: Harmoniser | None = None
    """With one, a frame must also have the column `SITE`."""

    def score(self, frame: pd.DataFrame) -> np.ndarray:
        return self.scorer.score(self._encoded(frame))

    def shares(self, frame: pd.DataFrame, background: np.ndarray | None = None) -> pd.DataFrame:
        """SHAP values of the score, by input column: a categorical column's terms are added up."""
        background = self.encoder.background() if background is None else background
        shares = self.scorer.shares(self._encoded(frame), background)
        by_term = pd.DataFrame(shares.T, [column for column, _ in self.encoder.terms], frame.index)
        return by_term.groupby(level=0, sort=False).sum().T

    def to_state(self) -> State:
        harmoniser = self.harmoniser.to_state() if self.harmoniser else None
        return {"encoder": self.encoder.to_state(), "scorer": self.scorer.to_state(), "sites": harmoniser}

    @classmethod
    def from_state(cls, state: State, kinds: Mapping[str, type[Scorer]] = SCORERS) -> Self:
        encoder, scorer = Encoder.from_state(state["encoder"]), state["scorer"]
        harmoniser = Harmoniser.from_state(state["sites"]) if state["sites"] else None
        return cls(encoder, kinds[scorer["kind"]].from_state(scorer, len(encoder.terms)), harmoniser)

    def _encoded(self, frame: pd.DataFrame) -> np.ndarray:
        return self.encoder.transform(self.harmoniser.apply(frame) if self.harmoniser else frame)
