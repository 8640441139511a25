"""Steps that rank the columns and keep the best few predictors."""

from collections.abc import Callable

import numpy as np
from sklearn.feature_selection import mutual_info_classif

from radnest.compiling import random_stream
from radnest.learning.selection.elastic_net import coefficients_at, cross_validated_strength
from radnest.learning.selection.filters import (
    balanced_weights,
    best_first,
    f_statistic,
    quantile_bins,
    two_valued,
)
from radnest.learning.selection.gini import BINS, forest_importance
from radnest.learning.selection.mrmr import mrmr
from radnest.learning.selection.table import SelectionTable
from radnest.protocol.selection import RankingStep
from radnest.stats.logistic import fit_logistic

_LASSO_FOLDS = 5
_TREES = 500
_ELIMINATED_SINGLY = 50


def keep_best(table: SelectionTable, step: RankingStep) -> np.ndarray:
    """A categorical predictor ranks as its best indicator. If a method finds nothing, the best F is kept."""
    spare_indicators = len(table.blocks) - len(set(table.blocks))
    order = _RANKERS[step.method](table, step.keep + spare_indicators)
    return table.whole(order, step.keep) if len(order) else table.whole(_anova(table, 1))


def _anova(table: SelectionTable, count: int) -> np.ndarray:
    return best_first(f_statistic(table.x, table.y))[:count]


def _mrmr(table: SelectionTable, count: int) -> np.ndarray:
    return mrmr(table.x, table.y, count)


def _lasso(table: SelectionTable, count: int) -> np.ndarray:
    """The largest coefficients that are not zero at the cross-validated strength."""
    strength = cross_validated_strength(table.x, table.y, 1.0, table.held_out(_LASSO_FOLDS))
    size = np.abs(coefficients_at(table.x, table.y, 1.0, strength))
    return best_first(size)[: min(count, np.count_nonzero(size))]


def _mutual_information(table: SelectionTable, count: int) -> np.ndarray:
    """Estimated from nearest neighbours, or from counts for columns with two values."""
    discrete = two_valued(table.x)
    x = np.where(discrete, table.x == table.x.max(axis=0), table.x)
    return best_first(mutual_info_classif(x, table.y, discrete_features=discrete, random_state=table.seed))[
        :count
    ]


def _rfe(table: SelectionTable, count: int) -> np.ndarray:
    """Refit a ridge regression without its weakest columns: a fifth at a time, and the last 50 singly."""
    left = np.arange(table.x.shape[1])
    while True:
        left = left[best_first(np.abs(_ridge_coefficients(table.x[:, left], table.y)))]
        if len(left) <= count:
            return left
        fewer = min(max(len(left) * 4 // 5, _ELIMINATED_SINGLY), len(left) - 1)
        left = left[: max(fewer, count)]


def _ridge_coefficients(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Class-balanced and logistic, with a penalty of one. Fitted in the rows' span, so width costs little."""
    span, reduced = np.linalg.qr(x.T)
    design = np.column_stack([np.ones(len(y)), reduced.T])
    penalty = np.minimum(np.arange(design.shape[1]), 1.0)
    return span @ fit_logistic(design, y, len(y) * balanced_weights(y), penalty)[0][1:]


def _random_forest(table: SelectionTable, count: int) -> np.ndarray:
    """Gini importance in fully grown trees, added up over a predictor's columns."""
    codes = quantile_bins(table.x, BINS)
    importance = forest_importance(codes, table.y, _TREES, len(table.y), random_stream(table.seed))
    return best_first(np.bincount(table.blocks, importance)[table.blocks])[:count]


_RANKERS: dict[str, Callable[[SelectionTable, int], np.ndarray]] = {
    "anova": _anova,
    "mrmr": _mrmr,
    "lasso": _lasso,
    "mutual_information": _mutual_information,
    "rfe": _rfe,
    "random_forest": _random_forest,
}
