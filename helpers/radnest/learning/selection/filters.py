"""Scores of single columns, and the three filters that come before the vote."""

import numpy as np
from scipy.stats import rankdata

from radnest.protocol.selection import SelectionSettings

DIGITS = 10
"""Scores are compared at this many decimals, so that a machine's rounding never breaks a tie."""


def best_first(scores: np.ndarray) -> np.ndarray:
    """Indices by falling score; ties keep their order."""
    return np.argsort(-np.round(scores, DIGITS), kind="stable")


def smallest_first(p: np.ndarray) -> np.ndarray:
    """Indices by rising p value, however small; ties keep their order."""
    return best_first(-np.log(np.maximum(p, np.finfo(float).tiny)))


def balanced_weights(y: np.ndarray) -> np.ndarray:
    """Row weights that sum to one half in each class."""
    return 0.5 / np.bincount(y)[y]


def column_auc(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each column's own AUC."""
    ones = y.sum()
    return (rankdata(x, axis=0)[y == 1].sum(axis=0) - ones * (ones + 1) / 2) / (ones * (len(y) - ones))


def auc_distance(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """How far each column's own AUC lies from 0.5."""
    return np.round(np.abs(column_auc(x, y) - 0.5), DIGITS)


def two_valued(x: np.ndarray) -> np.ndarray:
    """Whether each column has at most two values."""
    return ((x == x.min(axis=0)) | (x == x.max(axis=0))).all(axis=0)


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
