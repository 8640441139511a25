"""Boruta (Kursa and Rudnicki 2010), with BorutaPy's forest sizes and its two-step correction.

In each round, a random forest sees the columns beside *shadows*: copies of them with their rows shuffled. A
column scores a *hit* if it is more important than the best shadow. Binomial tests then confirm the columns
with significantly more hits than half of the rounds, and reject those with significantly fewer.
"""

import numpy as np
from scipy.special import bdtr

from radnest.compiling import random_stream
from radnest.learning.selection.filters import quantile_bins
from radnest.learning.selection.gini_importance import BINS, forest_importance

_FEWEST_SHADOWS = 5
_TIMES_A_COLUMN_IS_TRIED = 100
"""BorutaPy makes a forest so large that each column is tried about this often."""


def boruta(x: np.ndarray, y: np.ndarray, depth: int, rounds: int, alpha: float, seed: int) -> np.ndarray:
    """Give the indices of the columns that are confirmed at level `alpha` within so many `rounds`.

    The trees have at most this `depth`. A column that is still undecided at the end is not among the result.
    """
    generator = np.random.default_rng(seed)
    stream = random_stream(generator)
    binned = quantile_bins(x, BINS)

    # These three arrays have an entry for each column that has not been rejected.
    remaining = np.arange(len(binned))
    hits = np.zeros(len(binned), dtype=np.int64)
    is_confirmed = np.zeros(len(binned), dtype=bool)
    for round_number in range(1, rounds + 1):
        # A column has no hope once a hit in every round to come would still not confirm it.
        misses_so_far = round_number - 1 - hits
        is_hopeless = _chance_of_at_most(misses_so_far, rounds) > alpha / rounds
        if (is_confirmed | is_hopeless).all():
            break

        hits += _beats_the_shadows(binned[remaining], y, depth, generator, stream)
        misses = round_number - hits
        is_confirmed |= _is_significant(_chance_of_at_most(misses, round_number), alpha, round_number)
        has_few_hits = _is_significant(_chance_of_at_most(hits, round_number), alpha, round_number)

        stays = is_confirmed | ~has_few_hits
        remaining = remaining[stays]
        hits = hits[stays]
        is_confirmed = is_confirmed[stays]
    return remaining[is_confirmed]


def _beats_the_shadows(
    real: np.ndarray, y: np.ndarray, depth: int, generator: np.random.Generator, stream: np.ndarray
) -> np.ndarray:
    """Grow one round's forest, and tell for each real column whether it scored a hit."""
    copies = real
    while len(copies) < _FEWEST_SHADOWS:
        copies = np.vstack([copies, copies])
    shadows = generator.permuted(copies, axis=1)
    trees = int(_TIMES_A_COLUMN_IS_TRIED * (2 * len(real)) ** 0.5 / depth)
    importance = forest_importance(np.vstack([real, shadows]), y, trees, depth, stream)
    best_shadow = importance[len(real) :].max()
    return importance[: len(real)] > best_shadow


def _chance_of_at_most(heads: np.ndarray, tosses: int) -> np.ndarray:
    """Give the probability that a fair coin shows at most so many heads."""
    return bdtr(heads, tosses, 0.5)


def _is_significant(p: np.ndarray, alpha: float, rounds_so_far: int) -> np.ndarray:
    """Tell which p values pass both Benjamini-Hochberg over the columns and Bonferroni over the rounds."""
    ordered = np.sort(p)
    ranks = np.arange(1, len(p) + 1)
    below_their_limits = ordered[ordered <= alpha * ranks / len(p)]
    benjamini_hochberg_limit = below_their_limits.max(initial=-1)  # No p value is at most −1.
    bonferroni_limit = alpha / rounds_so_far
    return p <= min(benjamini_hochberg_limit, bonferroni_limit)
