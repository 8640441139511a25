"""Synthetic minority oversampling (Chawla et al. 2002). It belongs inside a training fold only."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from radnest.classifiers.sample import Sample
from radnest.learning.selection.filters import two_valued


class Oversampled(NamedTuple):
    """The given rows, unchanged and in order, and then the synthetic ones."""

    x: np.ndarray
    y: np.ndarray
    source: np.ndarray
    """For each row, the given row that it is, or from which it sets out towards a neighbour."""


def oversample(sample: Sample) -> Sample:
    """Give the sample with synthetic rows of the rarer class added at its end."""
    x, y, source = smote(sample.x, sample.y, sample.seed, categorical=two_valued(sample.x))
    return Sample(x, y, sample.patients[source], sample.seed, len(y) - len(sample.y))


def smote(
    x: np.ndarray, y: np.ndarray, seed: int, neighbours: int = 5, categorical: np.ndarray | None = None
) -> Oversampled:
    """Fill up the rarer of two classes with points on the lines between its rows and their nearest kin.

    Columns marked `categorical` are copied from the nearer end, so that a synthetic row has real categories.
    A class of one row has no line to draw, and is left as it is.
    """
    x, y = np.asarray(x, dtype=float), np.asarray(y)
    labels, counts = np.unique(y, return_counts=True)
    if len(labels) != 2 or counts.min() < 2:
        return Oversampled(x, y, np.arange(len(y)))
    rare, lacking = np.flatnonzero(y == labels[counts.argmin()]), np.ptp(counts)
    distances = cdist(x[rare], x[rare], "sqeuclidean") + np.diag(np.full(len(rare), np.inf))
    nearest = np.argsort(distances, axis=1, kind="stable")[:, : min(neighbours, len(rare) - 1)]

    random = np.random.default_rng(seed)
    start = random.integers(len(rare), size=lacking)
    end = nearest[start, random.integers(nearest.shape[1], size=lacking)]
    step = random.random((lacking, 1))
    if categorical is not None:
        step = np.where(categorical, step.round(), step)
    made = (1 - step) * x[rare[start]] + step * x[rare[end]]
    source = np.concatenate([np.arange(len(y)), rare[start]])
    return Oversampled(np.vstack([x, made]), y[source], source)
