"""ComBat once it is fitted: for each site, a stretch and a shift of each image feature."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from radnest.fitted.arrays import read_array
from radnest.packing import State

SITE = "(site)"
"""The column of a frame that says where each row was scanned."""


@dataclass(frozen=True, eq=False)
class Harmoniser:
    """The adjustment value × stretch + shift. Both arrays are sites by columns."""

    sites: tuple[str, ...]
    columns: tuple[str, ...]
    stretch: np.ndarray
    shift: np.ndarray

    def apply(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Give the frame with its image features adjusted. A row from an unknown site stays as measured."""
        columns = list(self.columns)
        site = pd.Index(self.sites).get_indexer(frame[SITE])
        is_unknown = site[:, None] < 0
        measured = frame[columns].to_numpy(float, na_value=np.nan)
        adjusted = np.where(is_unknown, measured, measured * self.stretch[site] + self.shift[site])
        return pd.concat([frame.drop(columns=columns), pd.DataFrame(adjusted, frame.index, columns)], axis=1)

    def only(self, wanted: Sequence[str]) -> Self | None:
        """Give the harmoniser of the wanted columns alone, or None if it adjusts none of them."""
        kept = np.flatnonzero(pd.Index(self.columns).isin(wanted))
        if len(kept) == 0:
            return None
        columns = tuple(self.columns[place] for place in kept)
        return type(self)(self.sites, columns, self.stretch[:, kept], self.shift[:, kept])

    def to_state(self) -> State:
        """Give the harmoniser as plain data."""
        return dict(vars(self))

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Rebuild the harmoniser from plain data. Raise ValueError if that is damaged."""
        sites = tuple(map(str, state["sites"]))
        columns = tuple(map(str, state["columns"]))
        if not sites or len(set(sites)) < len(sites):
            raise ValueError("The model's sites are damaged.")
        stretch = read_array(state, "stretch", len(sites), len(columns), positive=True)
        shift = read_array(state, "shift", len(sites), len(columns))
        return cls(sites, columns, stretch, shift)
