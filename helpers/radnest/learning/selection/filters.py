"""Scores of single columns, and the three filters that come before the vote."""

import numpy as np

from radnest.protocol.selection import SelectionSettings
from radnest.stats.auc import auc_by_column

DIGITS = 10
"""Scores are compared at this many decimals, so that a machine's rounding never breaks a tie."""
ROUNDING_ERROR = 10.0**-DIGITS
"""Two scores that differ by less than this are taken to be equal."""

_LEAST_UNEXPLAINED = 1e-12
"""This keeps the F statistic finite for a column that equals the outcome."""
_COLUMNS_AT_ONCE = 256
"""Correlations are computed for this many columns at a time, so that a wide table needs little memory."""


def best_first(scores: np.ndarray) -> np.ndarray:
    """Give the indices of the scores from the highest to the lowest. Ties keep their order."""
    return np.argsort(-np.round(scores, DIGITS), kind="stable")


def smallest_first(p: np.ndarray) -> np.ndarray:
    """Give the indices of the p values from the smallest to the largest. Ties keep their order.

    Their logarithms are compared, so that rounding does not make all very small p values equal.
    """
    above_zero = np.maximum(p, np.finfo(float).tiny)
    return best_first(-np.log(above_zero))


def balanced_weights(y: np.ndarray) -> np.ndarray:
    """Give weights for the rows that add up to one half in each class."""
    class_sizes = np.bincount(y)
    return 0.5 / class_sizes[y]


def auc_distance(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Give how far each column's own AUC lies from 0.5, on either side."""
    return np.round(np.abs(auc_by_column(y, x) - 0.5), DIGITS)


def two_valued(x: np.ndarray) -> np.ndarray:
    """Tell for each column whether it has at most two different values."""
    is_an_extreme = (x == x.min(axis=0)) | (x == x.max(axis=0))
    return is_an_extreme.all(axis=0)


def unit_columns(x: np.ndarray) -> np.ndarray:
    """Give the columns centred and scaled to length one, so that the product of two is their Pearson r.

    A constant column becomes all zeros, and so is correlated with nothing.
    """
    centred = x - x.mean(axis=0)
    varies = np.ptp(x, axis=0) > 0
    lengths = np.where(varies, np.linalg.norm(centred, axis=0), np.inf)
    return centred / lengths


def f_statistic(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Give each column's F of a one-way ANOVA between the two classes, which is Student's t squared.

    With r the column's correlation with the outcome, ``F = (n − 2) r² / (1 − r²)``.
    """
    outcome = unit_columns(y[:, None].astype(float))
    r_squared = (unit_columns(x).T @ outcome)[:, 0] ** 2
    return (len(y) - 2) * r_squared / np.maximum(1 - r_squared, _LEAST_UNEXPLAINED)


def drop_correlated(x: np.ndarray, order: np.ndarray, limit: float) -> np.ndarray:
    """Go through the columns in `order`, and keep each unless its |r| with one kept is above `limit`."""
    unit = unit_columns(x[:, order])
    is_kept = np.ones(len(order), dtype=bool)
    for start in range(0, len(order), _COLUMNS_AT_ONCE):
        # These columns against themselves and all that come later.
        correlations = unit[:, start : start + _COLUMNS_AT_ONCE].T @ unit[:, start:]
        too_alike = np.abs(correlations) > limit + ROUNDING_ERROR
        for offset, is_alike in enumerate(too_alike):
            position = start + offset
            if is_kept[position]:
                is_kept[position + 1 :] &= ~is_alike[offset + 1 :]
    return order[is_kept]


def apply_filters(x: np.ndarray, strength: np.ndarray, settings: SelectionSettings) -> np.ndarray:
    """Give the columns that pass the variance, AUC and correlation filters, the strongest first.

    `strength` is ``auc_distance(x, y)``. Of two correlated columns, the stronger is kept.
    """
    varies = x.var(axis=0) >= settings.min_variance
    passes = varies & (strength > settings.auc_margin)
    order = best_first(strength)
    return drop_correlated(x, order[passes[order]], settings.max_correlation)


def quantile_bins(x: np.ndarray, bins: int) -> np.ndarray:
    """Cut each column into equally filled bins, and give the bin numbers as columns by rows.

    A column with no more different values than `bins` gets a bin for each value.
    """
    columns = np.ascontiguousarray(x.T)
    sorted_columns = np.sort(columns, axis=1)
    binned = np.empty(columns.shape, dtype=np.uint8)
    for index, (column, ordered) in enumerate(zip(columns, sorted_columns, strict=True)):
        rises_at = np.flatnonzero(ordered[1:] != ordered[:-1]) + 1
        if len(rises_at) < bins:
            binned[index] = np.searchsorted(ordered[rises_at], column, side="right")
        else:
            # By mid-rank, so that a value shared by most rows does not swallow its neighbours.
            rows_below = np.searchsorted(ordered, column)
            rows_up_to = np.searchsorted(ordered, column, side="right")
            binned[index] = (rows_below + rows_up_to) * bins // (2 * len(column))
    return binned
