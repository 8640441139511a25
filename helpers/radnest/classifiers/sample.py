"""The rows that a classifier is fitted to."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Sample:
    """Scaled training rows. What several candidates need of them is computed once, when first asked for."""

    x: np.ndarray
    """The predictors, as rows by columns, without missing values."""
    y: np.ndarray
    """Each row's outcome, as its kind encodes it: for yes/no, 1 for the event and 0 otherwise."""
    patients: np.ndarray
    """Each row's patient, as a number. A synthetic row has the patient from whose row it was made."""
    seed: int
    """Fixes the random choices of a fit."""
    synthetic: int = 0
    """How many rows, at the end, were made by SMOTE and are no patient's own."""
    copies: int = 1
    """How many rows stand for each of the patients' own. Together they count as one."""
    last_fits: dict[Any, Any] = field(default_factory=dict, init=False)
    """What a classifier keeps of its last fit to these rows, so that the next candidate can start there."""

    @cached_property
    def weights(self) -> np.ndarray:
        """Give each row the weight n / (2 × the size of its class), so that the classes count equally."""
        class_weights = len(self.y) / (2 * np.bincount(self.y))
        return class_weights[self.y] / self.copies

    @cached_property
    def squared_distances(self) -> np.ndarray:
        """Give the squared Euclidean distance between each two rows, as rows by rows."""
        from scipy.spatial.distance import cdist

        return cdist(self.x, self.x, "sqeuclidean")

    @property
    def real(self) -> slice:
        """Give the slice that takes the patients' own rows and leaves out the synthetic ones."""
        return slice(len(self.y) - self.synthetic)
