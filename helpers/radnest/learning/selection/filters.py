"""Scores of single columns, and the three filters that come before the vote."""

import numpy as np
from scipy.stats import rankdata

from radnest.protocol.selection import SelectionSettings

DIGITS = 10
"""Scores are compared at this many decimals, so that a machine's rounding never breaks a tie."""


def checked(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The table as floats and the outcome as integers, which is how every selector takes them."""
    x, y = np.asarray(x, dtype=float), np.asarray(y)
    if x.ndim != 2 or not x.size or y.shape != x.shape[:1] or not np.isfinite(x).all():
        raise ValueError("Selection needs a table without missing values, and an outcome for each row.")
    if set(np.unique(y)) != {0, 1}:
        raise ValueError("Selection needs an outcome with exactly two classes, 0 and 1.")
    return x, y.astype(np.int64)


def best_first(scores: np.ndarray) -> np.ndarray:
    """Indices by falling score; ties keep their order."""
    return np.argsort(-np.round(scores, DIGITS), kind="stable")


def balanced_weights(y: np.ndarray) -> np.ndarray:
    """Row weights that sum to one half in each class."""
    return 0.5 / np.bincount(y)[y]


def auc_distance(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """How far each column's own AUC lies from 0.5."""
    ones = y.sum()
    wins = rankdata(x, axis=0)[y == 1].sum(axis=0) - ones * (ones + 1) / 2
    return np.round(np.abs(wins / (ones * (len(y) - ones)) - 0.5), DIGITS)


def unit_columns(x: np.ndarray) -> np.ndarray:
    """Centred columns of length one, whose products are Pearson's r. A constant column becomes zero."""
    centred = x - x.mean(axis=0)
    return centred / np.where(np.ptp(x, axis=0) > 0, np.linalg.norm(centred, axis=0), np.inf)


def f_statistic(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """One-way ANOVA's F between the two classes, which is Student's t squared."""
    explained = (unit_columns(x).T @ unit_columns(y[:, None].astype(float)))[:, 0] ** 2
    return (len(y) - 2) * explained / np.maximum(1 - explained, 1e-12)


def drop_correlated(x: np.ndarray, order: np.ndarray, limit: float) -> np.ndarray:
    """Go through `order`, keeping each column unless its |r| with one already kept is above `limit`."""
    unit = unit_columns(x[:, order])
    kept = np.ones(len(order), dtype=bool)
    for start in range(0, len(order), 256):
        alike = np.abs(unit[:, start : start + 256].T @ unit[:, start:]) > limit + 10.0**-DIGITS
        for offset, row in enumerate(alike):
            if kept[start + offset]:
                kept[start + offset + 1 :] &= ~row[offset + 1 :]
    return order[kept]


def apply_filters(x: np.ndarray, strength: np.ndarray, settings: SelectionSettings) -> np.ndarray:
    """The columns that pass the variance, AUC and correlation filters, by falling `auc_distance`."""
    order = best_first(strength)
    passes = (x.var(axis=0) >= settings.min_variance) & (strength > settings.auc_margin)
    return drop_correlated(x, order[passes[order]], settings.max_correlation)


def quantile_bins(x: np.ndarray, bins: int) -> np.ndarray:
    """Bin numbers, columns by rows. A column with no more values than `bins` gets a bin for each."""
    columns = np.ascontiguousarray(x.T)
    codes = np.empty(columns.shape, dtype=np.uint8)
    for code, column, ordered in zip(codes, columns, np.sort(columns, axis=1), strict=True):
        steps = np.flatnonzero(ordered[1:] != ordered[:-1]) + 1
        if len(steps) < bins:
            code[:] = np.searchsorted(ordered[steps], column, side="right")
        else:
            # By mid-rank, so that a value shared by most rows does not swallow its neighbours.
            twice_rank = np.searchsorted(ordered, column) + np.searchsorted(ordered, column, side="right")
            code[:] = twice_rank * bins // (2 * len(column))
    return codes
