"""The step that ranks the columns, by one of six methods, and keeps the best few predictors.

Each method takes a table and a count, and gives the indices of at most so many columns, the best first.
"""

from collections.abc import Callable

import numpy as np
from sklearn.feature_selection import mutual_info_classif

from radnest.compiling import random_stream
from radnest.learning.selection.elastic_net import LASSO, coefficients_at, cross_validated_strength
from radnest.learning.selection.filters import (
    balanced_weights,
    best_first,
    f_statistic,
    quantile_bins,
    two_valued,
)
from radnest.learning.selection.gini_importance import BINS, forest_importance
from radnest.learning.selection.mrmr import mrmr
from radnest.learning.selection.table import SelectionTable
from radnest.protocol.selection import RankingStep
from radnest.stats.logistic import fit_logistic

_LASSO_FOLDS = 5
_FOREST_TREES = 500
_ELIMINATED_SINGLY = 50


def keep_best(table: SelectionTable, step: RankingStep) -> np.ndarray:
    """Give the columns of the best `step.keep` predictors.

    A categorical predictor ranks as its best indicator does. If the method finds nothing, the predictor with
    the best F statistic is kept.
    """
    # So many more columns are asked for that enough predictors remain, even if all indicators rank high.
    further_indicators = len(table.blocks) - len(set(table.blocks))
    order = _METHODS[step.method](table, step.keep + further_indicators)
    if len(order) == 0:
        return table.whole_predictors(_rank_by_anova(table, 1))
    return table.whole_predictors(order, step.keep)


def _rank_by_anova(table: SelectionTable, count: int) -> np.ndarray:
    return best_first(f_statistic(table.x, table.y))[:count]


def _rank_by_mrmr(table: SelectionTable, count: int) -> np.ndarray:
    return mrmr(table.x, table.y, count)


def _rank_by_lasso(table: SelectionTable, count: int) -> np.ndarray:
    """Rank by the size of the coefficient at the cross-validated strength, leaving out those of zero."""
    strength = cross_validated_strength(table.x, table.y, LASSO, table.held_out(_LASSO_FOLDS))
    sizes = np.abs(coefficients_at(table.x, table.y, LASSO, strength))
    return best_first(sizes)[: min(count, np.count_nonzero(sizes))]


def _rank_by_mutual_information(table: SelectionTable, count: int) -> np.ndarray:
    """Estimate the information from nearest neighbours, or from counts for a column with two values."""
    is_discrete = two_valued(table.x)
    has_the_higher_value = table.x == table.x.max(axis=0)
    x = np.where(is_discrete, has_the_higher_value, table.x)
    information = mutual_info_classif(x, table.y, discrete_features=is_discrete, random_state=table.seed)
    return best_first(information)[:count]


def _rank_by_elimination(table: SelectionTable, count: int) -> np.ndarray:
    """Refit a ridge regression without its weakest columns: a fifth at a time, and the last 50 singly."""
    remaining = np.arange(table.x.shape[1])
    while True:
        sizes = np.abs(_ridge_coefficients(table.x[:, remaining], table.y))
        remaining = remaining[best_first(sizes)]
        if len(remaining) <= count:
            return remaining
        if len(remaining) > _ELIMINATED_SINGLY:
            four_fifths = len(remaining) * 4 // 5
            staying = max(four_fifths, _ELIMINATED_SINGLY, count)
        else:
            staying = len(remaining) - 1
        remaining = remaining[:staying]


def _ridge_coefficients(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Give the columns' coefficients in a class-balanced logistic regression with a ridge penalty of one.

    Ridge coefficients lie in the space that the rows span. The fit is made in a basis of that space, so a
    table with far more columns than rows costs little.
    """
    basis, coordinates = np.linalg.qr(x.T)
    design = np.column_stack([np.ones(len(y)), coordinates.T])
    penalties = np.ones(design.shape[1])
    penalties[0] = 0  # The intercept.
    coefficients, _ = fit_logistic(design, y, len(y) * balanced_weights(y), penalties)
    return basis @ coefficients[1:]


def _rank_by_random_forest(table: SelectionTable, count: int) -> np.ndarray:
    """Rank by Gini importance in fully grown trees, added up over each predictor's columns."""
    binned = quantile_bins(table.x, BINS)
    unlimited_depth = len(table.y)
    importance = forest_importance(binned, table.y, _FOREST_TREES, unlimited_depth, random_stream(table.seed))
    predictor_importance = np.bincount(table.blocks, importance)
    return best_first(predictor_importance[table.blocks])[:count]


_METHODS: dict[str, Callable[[SelectionTable, int], np.ndarray]] = {
    "anova": _rank_by_anova,
    "mrmr": _rank_by_mrmr,
    "lasso": _rank_by_lasso,
    "mutual_information": _rank_by_mutual_information,
    "rfe": _rank_by_elimination,
    "random_forest": _rank_by_random_forest,
}
