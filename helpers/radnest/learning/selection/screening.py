"""Steps that judge predictors singly or in pairs: by p value and correlation."""

import numpy as np
from scipy import special, stats

from radnest.learning.selection.filters import (
    drop_correlated,
    f_statistic,
    smallest_first,
    two_valued,
)
from radnest.learning.selection.table import SelectionTable
from radnest.protocol.selection import PruningStep, ScreeningStep, UnivariateTest


def screen(table: SelectionTable, step: ScreeningStep) -> np.ndarray:
    p = p_values(table, step.method)
    return table.whole(smallest_first(p), max(len(set(table.blocks[p <= step.max_p])), step.at_least))


def prune(table: SelectionTable, step: PruningStep) -> np.ndarray:
    """A categorical predictor stays as long as one of its indicators is not redundant."""
    x = stats.rankdata(table.x, axis=0) if step.method == "spearman" else table.x
    return table.whole(drop_correlated(x, smallest_first(p_values(table, step.test)), step.max_correlation))


def p_values(table: SelectionTable, test: UnivariateTest) -> np.ndarray:
    """Two-sided, for each column. A predictor with several columns or only two values is categorical."""
    x, y = table.x, table.y
    if test == "mann_whitney":
        p = stats.mannwhitneyu(x[y == 1], x[y == 0], method="asymptotic").pvalue
    else:  # With two classes, Student's t-test and the F-test are the same test.
        p = special.fdtrc(1, len(y) - 2, f_statistic(x, y))
    indicator = np.bincount(table.blocks)[table.blocks] > 1
    for columns in table.predictors(np.flatnonzero(two_valued(x) | indicator)):
        category = np.unique(x[:, columns], axis=0, return_inverse=True)[1].ravel()
        p[columns] = stats.chi2_contingency(
            stats.contingency.crosstab(category, y).count, correction=False
        ).pvalue
    return np.nan_to_num(p, nan=1)
