"""Tests of whether groups of patients differ, in a measurement or in a table of counts."""

import warnings
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

_NORMALITY_LEVEL = 0.05
_RANDOM_TABLES = 20_000
# Tables whose log probabilities differ by less than this are equally likely.
_ROUNDING = 1e-9


class Comparison(NamedTuple):
    """The name of the test that was used, with its statistic and its two-sided p."""

    test: str
    statistic: float
    p: float


UNTESTED = Comparison("", np.nan, np.nan)
"""The result when there is nothing to compare: fewer than two groups, or no variation."""


def compare_samples(columns: Iterable[ArrayLike]) -> Comparison:
    """Compare one measurement between groups. Empty groups are left out.

    If every group looks normal, the test is Welch's for two groups and ANOVA for more. Otherwise it is Mann
    and Whitney's for two groups and Kruskal and Wallis's for more.
    """
    arrays = [np.asarray(column, float) for column in columns]
    samples = [array for array in arrays if len(array) > 0]
    if len(samples) < 2 or np.ptp(np.concatenate(samples)) == 0:
        return UNTESTED

    # SciPy remarks on very large and on nearly equal samples.
    with warnings.catch_warnings(action="ignore"):
        all_normal = all(_looks_normal(sample) for sample in samples)
        if len(samples) == 2 and all_normal:
            first, second = [(sample.mean(), sample.std(ddof=1), len(sample)) for sample in samples]
            return t_test(first, second, pooled=False)
        if len(samples) == 2:
            name = "Mann-Whitney"
            result = stats.mannwhitneyu(*samples)
        elif all_normal:
            name = "ANOVA"
            result = stats.f_oneway(*samples)
        else:
            name = "Kruskal-Wallis"
            result = stats.kruskal(*samples)
    return Comparison(name, float(result.statistic), float(result.pvalue))


def t_test(first: tuple[float, float, int], second: tuple[float, float, int], pooled: bool) -> Comparison:
    """Compare two groups from each one's mean, SD and size: by Student's test if `pooled`, else Welch's."""
    result = stats.ttest_ind_from_stats(*first, *second, equal_var=pooled)
    name = "Welch's t"
    if pooled:
        name = "Student's t"
    return Comparison(name, float(result.statistic), float(result.pvalue))


def chi_squared_test(counts: ArrayLike, corrected: bool = False) -> Comparison:
    """Run Pearson's test on a table of levels by groups. Yates's correction applies only to 2 by 2 tables."""
    table = _without_empty_rows_and_columns(counts)
    if min(table.shape) < 2:
        return UNTESTED
    result = stats.chi2_contingency(table, correction=corrected)
    name = "chi-squared"
    if corrected and result.dof == 1:
        name = "chi-squared with continuity correction"
    return Comparison(name, float(result.statistic), float(result.pvalue))


def fisher_test(counts: ArrayLike) -> Comparison:
    """Run Fisher's exact test on a table of levels by groups.

    Beyond 2 by 2, p is estimated as the fraction of seeded random tables, with the same margins, that are no
    more likely than this one. The table itself counts as one of them, so that p is never 0.
    """
    table = _without_empty_rows_and_columns(counts)
    if min(table.shape) < 2:
        return UNTESTED
    if table.shape == (2, 2):
        return Comparison("Fisher's exact", np.nan, float(stats.fisher_exact(table).pvalue))

    distribution = stats.random_table(table.sum(axis=1), table.sum(axis=0), seed=0)
    log_probabilities = distribution.logpmf(distribution.rvs(_RANDOM_TABLES))
    as_rare = (log_probabilities <= distribution.logpmf(table) + _ROUNDING).sum()
    return Comparison("Fisher's exact (simulated)", np.nan, float((as_rare + 1) / (_RANDOM_TABLES + 1)))


def kruskal_wallis(counts: ArrayLike) -> Comparison:
    """Run Kruskal and Wallis's test on a table of ordered levels by groups."""
    table = _without_empty_rows_and_columns(counts)
    if min(table.shape) < 2:
        return UNTESTED
    level_numbers = np.arange(len(table))
    samples = [np.repeat(level_numbers, group_counts) for group_counts in table.T]
    result = stats.kruskal(*samples)
    return Comparison("Kruskal-Wallis", float(result.statistic), float(result.pvalue))


def _looks_normal(sample: np.ndarray) -> bool:
    """Say whether a sample has more than two distinct values and passes Shapiro and Wilk's test."""
    if len(np.unique(sample)) <= 2:
        return False
    return stats.shapiro(stats.zscore(sample)).pvalue >= _NORMALITY_LEVEL


def _without_empty_rows_and_columns(counts: ArrayLike) -> np.ndarray:
    table = np.asarray(counts, int)
    return table[np.ix_(table.any(axis=1), table.any(axis=0))]
