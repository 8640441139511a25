"""Boruta (Kursa and Rudnicki 2010), with BorutaPy's forest sizes and two-step correction."""

import numpy as np
from scipy.special import bdtr

from radnest.compiling import random_stream
from radnest.learning.selection.filters import quantile_bins
from radnest.learning.selection.gini import BINS, forest_importance

_FEWEST_SHADOWS = 5


def boruta(x: np.ndarray, y: np.ndarray, depth: int, rounds: int, alpha: float, seed: int) -> np.ndarray:
    """The columns that beat the best shuffled copy of any column significantly more than half of the time."""
    generator = np.random.default_rng(seed)
    stream = random_stream(generator)
    codes = quantile_bins(x, BINS)
    alive = np.arange(len(codes))
    hits = np.zeros(len(codes), dtype=np.int64)
    confirmed = np.zeros(len(codes), dtype=bool)
    for done in range(1, rounds + 1):
        # A column has no hope once a hit in every round to come would still not confirm it.
        if (confirmed | (bdtr(done - 1 - hits, rounds, 0.5) > alpha / rounds)).all():
            break
        real = shadows = codes[alive]
        while len(shadows) < _FEWEST_SHADOWS:
            shadows = np.vstack([shadows, shadows])
        trees = int(100 * (2 * len(alive)) ** 0.5 / depth)
        both = np.vstack([real, generator.permuted(shadows, axis=1)])
        importance = forest_importance(both, y, trees, depth, stream)
        hits += importance[: len(alive)] > importance[len(alive) :].max()
        confirmed |= _significant(bdtr(done - hits, done, 0.5), alpha, done)
        stays = confirmed | ~_significant(bdtr(hits, done, 0.5), alpha, done)
        alive, hits, confirmed = alive[stays], hits[stays], confirmed[stays]
    return alive[confirmed]


def _significant(p: np.ndarray, alpha: float, looks: int) -> np.ndarray:
    """Benjamini-Hochberg across the columns, and Bonferroni across the rounds so far."""
    ordered = np.sort(p)
    discovered = ordered[ordered <= alpha * np.arange(1, len(p) + 1) / len(p)]
    return p <= min(discovered.max(initial=-1), alpha / looks)
