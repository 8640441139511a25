"""Minimum redundancy, maximum relevance (mRMR; Ding and Peng 2005), in its quotient form.

Columns are picked one by one. The first is the one most relevant to the outcome. Each later one has the best
ratio of its relevance to its mean redundancy with those picked before it.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import entr

from radnest.learning.selection.filters import (
    DIGITS,
    ROUNDING_ERROR,
    f_statistic,
    quantile_bins,
    unit_columns,
)

_LEAST_REDUNDANCY = 0.001
"""This keeps the ratio finite for a column that is unrelated to all those picked."""
_LEAST_ENTROPY = 1e-6
"""This keeps the normalised information of two constant columns at 0."""


def mrmr(x: np.ndarray, y: np.ndarray, count: int) -> np.ndarray:
    """Give up to `count` columns in the order picked. Relevance is the F statistic, and redundancy |r|."""
    unit = unit_columns(x)

    def correlation_with(column: int) -> np.ndarray:
        return np.abs(unit[:, column] @ unit)

    return _pick(f_statistic(x, y), correlation_with, count)


def information_mrmr(x: np.ndarray, y: np.ndarray, count: int, bins: int) -> np.ndarray:
    """Give up to `count` columns in the order picked, judged by normalised mutual information.

    It measures both relevance and redundancy, after each column is cut into so many equally filled `bins`.
    """
    binned = quantile_bins(x, bins)
    columns = len(binned)
    # Each column has a cross-table of bins by bins. All their cells are numbered in one sequence, so that
    # one count fills them all: a value's bin picks the line, and the other variable's bin is added to that.
    table_starts = np.arange(columns)[:, None] * bins**2
    line_starts = binned * np.int64(bins) + table_starts

    def information_with(other_bins: np.ndarray) -> np.ndarray:
        counts = np.bincount((line_starts + other_bins).ravel(), minlength=columns * bins**2)
        return _normalised_information(counts.reshape(columns, bins, bins) / len(y))

    def information_with_column(column: int) -> np.ndarray:
        return information_with(binned[column])

    return _pick(information_with(y), information_with_column, count)


def _normalised_information(joint: np.ndarray) -> np.ndarray:
    """Give the mutual information over the mean of the two entropies, for a stack of joint distributions."""
    first_entropy = entr(joint.sum(axis=1)).sum(axis=1)
    second_entropy = entr(joint.sum(axis=2)).sum(axis=1)
    joint_entropy = entr(joint).sum(axis=(1, 2))
    both_entropies = first_entropy + second_entropy
    information = both_entropies - joint_entropy
    return 2 * information / np.maximum(both_entropies, _LEAST_ENTROPY)


def _pick(relevance: np.ndarray, redundancy_with: Callable[[int], np.ndarray], count: int) -> np.ndarray:
    """Pick up to `count` columns, and never one without relevance.

    `redundancy_with` gives every column's redundancy, from 0 to 1, with the column that it is given.
    """
    is_available = np.round(relevance, DIGITS) > 0
    picks = min(count, int(is_available.sum()))
    picked: list[int] = []
    total_redundancy = np.zeros(len(relevance))
    while len(picked) < picks:
        score = relevance
        if picked:
            total_redundancy += np.maximum(redundancy_with(picked[-1]), _LEAST_REDUNDANCY)
            mean_redundancy = total_redundancy / len(picked)
            is_no_copy = np.round(mean_redundancy, DIGITS) < 1  # A mere copy adds nothing.
            score = np.where(is_no_copy, relevance / mean_redundancy, 0)
        score = np.where(is_available, score, -1)
        is_among_the_best = score >= score.max() * (1 - ROUNDING_ERROR)
        first_of_the_best = int(np.argmax(is_among_the_best))
        picked.append(first_of_the_best)
        is_available[first_of_the_best] = False
    return np.array(picked, dtype=np.int64)
