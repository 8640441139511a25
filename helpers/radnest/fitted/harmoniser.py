"""ComBat, frozen: for each site, a stretch and a shift of each image feature."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from radnest.fitted.arrays import numbers
from radnest.packing import State

SITE = "(site)"
"""The column of a frame that says where each row was scanned."""


@dataclass(frozen=True, eq=False)
class Harmoniser:
    """The arrays are sites by columns. A row from any other site is left as it was measured."""

    sites: tuple[str, ...]
    columns: tuple[str, ...]
    stretch: np.ndarray
    shift: np.ndarray

    def apply(self, frame: pd.DataFrame) -> pd.DataFrame:
        site, columns = pd.Index(self.sites).get_indexer(frame[SITE]), list(self.columns)
        values = frame[columns].to_numpy(float, na_value=np.nan)
        evened = np.where(site[:, None] < 0, values, values * self.stretch[site] + self.shift[site])
        return pd.concat([frame.drop(columns=columns), pd.DataFrame(evened, frame.index, columns)], axis=1)

    def only(self, wanted: Sequence[str]) -> Self | None:
        """For those of `wanted` that it adjusts, if there are any."""
        kept = np.flatnonzero(pd.Index(self.columns).isin(wanted))
        columns = tuple(self.columns[at] for at in kept)
        return (
            type(self)(self.sites, columns, self.stretch[:, kept], self.shift[:, kept]) if columns else None
        )

    def to_state(self) -> State:
        return dict(vars(self))

    @classmethod
    def from_state(cls, state: State) -> Self:
        sites, columns = (tuple(map(str, state[name])) for name in ("sites", "columns"))
        if not sites or len(set(sites)) < len(sites):
            raise ValueError("The model's sites are damaged.")
        shape = len(sites), len(columns)
        return cls(
            sites, columns, numbers(state, "stretch", *shape, positive=True), numbers(state, "shift", *shape)
        )
