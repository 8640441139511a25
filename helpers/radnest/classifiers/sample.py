"""The rows that a classifier is fitted to."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist


@dataclass(frozen=True, eq=False)
class Sample:
    """Scaled training rows, with what several candidates need of them."""

    x: np.ndarray
    y: np.ndarray
    patients: np.ndarray
    """A synthetic row has the patient from whom it set out."""
    seed: int
    synthetic: int = 0
    """How many rows, at the end, are no patient's own."""

    @cached_property
    def weights(self) -> np.ndarray:
        return (len(self.y) / (2 * np.bincount(self.y)))[self.y]

    @cached_property
    def squared_distances(self) -> np.ndarray:
        return cdist(self.x, self.x, "sqeuclidean")

    @property
    def real(self) -> slice:
        return slice(len(self.y) - self.synthetic)
