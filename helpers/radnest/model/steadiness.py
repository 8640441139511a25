"""The figures that say how much a model's predictions depend on who drew the outline."""

from typing import Self

import pandas as pd
from pydantic import BaseModel

from radnest.outcomes.kind import OutcomeKind

_LOWEST_STEADY_ICC = 0.8
_MOST_STEADY_CHANGES = 0.2


class Steadiness(BaseModel, frozen=True):
    """How the predictions moved under other outlines, in patients whom the predicting model never saw."""

    by_reader: bool
    """Whether the other outlines are a second reader's, and not perturbed ones."""
    tumours: int
    outlines: int
    changed: int
    """The outlines that gave a markedly different prediction, such as another predicted class."""
    icc: float
    icc_low: float
    icc_high: float
    """With `icc` and `icc_low`, ICC(2,1) of the predictions between the outlines, and its 95% interval."""
    median_move: float
    largest_move: float

    @classmethod
    def of(cls, table: pd.DataFrame, by_reader: bool, kind: OutcomeKind) -> Self | None:
        """Sum up steadiness.csv. Give None if it cannot show agreement, as when all predictions are equal."""
        from radnest.stats.icc import icc

        name = kind.prediction_name
        by_outline = table.pivot(index="id", columns="outline", values=name)
        by_outline[0] = table.groupby("id")[f"{name}_as_drawn"].first()
        agreement = icc(by_outline.to_numpy().T)
        if pd.isna([agreement.value, agreement.low, agreement.high]).any():
            return None
        moves = (table[name] - table[f"{name}_as_drawn"]).abs()
        return cls(
            by_reader=by_reader,
            tumours=len(by_outline),
            outlines=len(table),
            changed=int(table["changed"].sum()),
            icc=float(agreement.value),
            icc_low=float(agreement.low),
            icc_high=float(agreement.high),
            median_move=moves.median(),
            largest_move=moves.max(),
        )

    @property
    def fraction_changed(self) -> float:
        """The fraction of the other outlines that gave a markedly different prediction."""
        return self.changed / self.outlines

    @property
    def is_steady(self) -> bool:
        """Whether the ICC is at least 0.8, and at most a fifth of the outlines changed the prediction."""
        return self.icc >= _LOWEST_STEADY_ICC and self.fraction_changed <= _MOST_STEADY_CHANGES
