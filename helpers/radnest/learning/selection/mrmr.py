"""Minimum redundancy, maximum relevance (Ding and Peng 2005), in its quotient form."""

from collections.abc import Callable

import numpy as np
from scipy.special import entr

from radnest.learning.selection.filters import DIGITS, f_statistic, quantile_bins, unit_columns

_LEAST_REDUNDANCY = 0.001


def mrmr(x: np.ndarray, y: np.ndarray, count: int) -> np.ndarray:
    """Up to `count` columns in the order picked: the best F over mean |r| with the earlier picks."""
    unit = unit_columns(x)
    return _pick(f_statistic(x, y), lambda column: np.abs(unit[:, column] @ unit), count)


def information_mrmr(x: np.ndarray, y: np.ndarray, count: int, bins: int) -> np.ndarray:
    """The same, with normalised mutual information between binned columns as relevance and redundancy."""
    codes = quantile_bins(x, bins)
    cells = codes * np.int64(bins) + np.arange(len(codes))[:, None] * bins**2

    def information(other: np.ndarray) -> np.ndarray:
        counts = np.bincount((cells + other).ravel(), minlength=len(codes) * bins**2)
        return _normalised_information(counts.reshape(-1, bins, bins) / len(y))

    return _pick(information(y), lambda column: information(codes[column]), count)


def _normalised_information(joint: np.ndarray) -> np.ndarray:
    """Mutual information over the mean of the two entropies, for a stack of joint distributions."""
    separate = entr(joint.sum(axis=1)).sum(axis=1) + entr(joint.sum(axis=2)).sum(axis=1)
    return 2 * (separate - entr(joint).sum(axis=(1, 2))) / np.maximum(separate, 1e-6)


def _pick(relevance: np.ndarray, redundancy_with: Callable[[int], np.ndarray], count: int) -> np.ndarray:
    available = np.round(relevance, DIGITS) > 0
    picked: list[int] = []
    redundancy = np.zeros(len(relevance))
    for _ in range(min(count, int(available.sum()))):
        score = relevance
        if picked:
            redundancy += np.maximum(redundancy_with(picked[-1]), _LEAST_REDUNDANCY)
            mean = redundancy / len(picked)
            score = np.where(np.round(mean, DIGITS) < 1, relevance / mean, 0)  # A mere copy adds nothing.
        score = np.where(available, score, -1)
        picked.append(int(np.argmax(score >= score.max() * (1 - 10.0**-DIGITS))))
        available[picked[-1]] = False
    return np.array(picked, dtype=np.int64)
