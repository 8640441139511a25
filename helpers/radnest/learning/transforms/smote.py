"""Synthetic minority oversampling (SMOTE; Chawla et al. 2002). It belongs inside a training fold only."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from radnest.classifiers.sample import Sample
from radnest.learning.selection.filters import two_valued

_NEIGHBOURS = 5


class Oversampled(NamedTuple):
    """The given rows, unchanged and in order, and then the synthetic ones."""

    x: np.ndarray
    y: np.ndarray
    source: np.ndarray
    """For each row, the index of the given row that it is, or from which it was made."""


def oversample(sample: Sample) -> Sample:
    """Give the sample with synthetic rows of the rarer class added at its end."""
    filled = smote(sample.x, sample.y, sample.seed, categorical=two_valued(sample.x))
    synthetic = len(filled.y) - len(sample.y)
    return Sample(filled.x, filled.y, sample.patients[filled.source], sample.seed, synthetic)


def smote(x: np.ndarray, y: np.ndarray, seed: int, categorical: np.ndarray | None = None) -> Oversampled:
    """Add rows to the rarer of two classes until it is as large as the other.

    Each new row lies at a random point on the line from a row of that class to one of its five nearest
    neighbours in the class. The columns marked `categorical` are copied from the nearer end, so that the row
    has real categories. A class of one row has no line to draw, and is left as it is.
    """
    x = np.asarray(x, dtype=float)
    y = np.asarray(y)
    given_rows = np.arange(len(y))
    labels, class_sizes = np.unique(y, return_counts=True)
    if len(labels) != 2 or class_sizes.min() < 2:
        return Oversampled(x, y, given_rows)
    rare_rows = np.flatnonzero(y == labels[class_sizes.argmin()])
    rare_x = x[rare_rows]
    lacking = class_sizes.max() - class_sizes.min()

    distances = cdist(rare_x, rare_x, "sqeuclidean")
    np.fill_diagonal(distances, np.inf)  # A row is not its own neighbour.
    neighbours = min(_NEIGHBOURS, len(rare_rows) - 1)
    nearest = np.argsort(distances, axis=1, kind="stable")[:, :neighbours]

    random = np.random.default_rng(seed)
    start = random.integers(len(rare_rows), size=lacking)
    end = nearest[start, random.integers(neighbours, size=lacking)]
    fraction = random.random((lacking, 1))
    if categorical is not None:
        fraction = np.where(categorical, fraction.round(), fraction)
    synthetic_x = (1 - fraction) * rare_x[start] + fraction * rare_x[end]

    source = np.concatenate([given_rows, rare_rows[start]])
    return Oversampled(np.vstack([x, synthetic_x]), y[source], source)
