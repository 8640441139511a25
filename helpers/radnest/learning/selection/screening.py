"""The steps that judge predictors singly or in pairs: by their p values, and by their correlations."""

import numpy as np
from scipy import special, stats

from radnest.learning.selection.filters import drop_correlated, f_statistic, smallest_first, two_valued
from radnest.learning.selection.table import SelectionTable
from radnest.protocol.selection import PruningStep, ScreeningStep, UnivariateTest


def screen(table: SelectionTable, step: ScreeningStep) -> np.ndarray:
    """Give the columns of the predictors that differ between the classes, the smallest p value first."""
    p = p_values(table, step.method)
    significant_predictors = set(table.blocks[p <= step.max_p])
    count = max(len(significant_predictors), step.at_least)
    return table.whole_predictors(smallest_first(p), count)


def prune(table: SelectionTable, step: PruningStep) -> np.ndarray:
    """Give the columns that are left when, of two correlated ones, that with the larger p value is dropped.

    A categorical predictor stays as long as one of its indicators is not redundant.
    """
    x = table.x
    if step.method == "spearman":
        x = stats.rankdata(x, axis=0)
    order = smallest_first(p_values(table, step.test))
    return table.whole_predictors(drop_correlated(x, order, step.max_correlation))


def p_values(table: SelectionTable, test: UnivariateTest) -> np.ndarray:
    """Give each column's two-sided p value for a difference between the classes, or 1 if there is none.

    Numeric predictors get the named test. A predictor with several columns, or with only two values, is
    categorical: all its columns get the p value of one chi-squared test.
    """
    x = table.x
    y = table.y
    if test == "mann_whitney":
        p = stats.mannwhitneyu(x[y == 1], x[y == 0], method="asymptotic").pvalue
    else:
        # With two classes, Student's t-test and the F-test are the same test.
        p = special.fdtrc(1, len(y) - 2, f_statistic(x, y))

    is_one_of_several = np.bincount(table.blocks)[table.blocks] > 1
    is_categorical = two_valued(x) | is_one_of_several
    for columns in table.predictors(np.flatnonzero(is_categorical)):
        p[columns] = _chi_squared_p_value(x[:, columns], y)
    return np.nan_to_num(p, nan=1)


def _chi_squared_p_value(indicators: np.ndarray, y: np.ndarray) -> float:
    """Test the category that the indicators spell against the outcome, without continuity correction."""
    _, category = np.unique(indicators, axis=0, return_inverse=True)
    counts = stats.contingency.crosstab(category.ravel(), y).count
    return stats.chi2_contingency(counts, correction=False).pvalue
