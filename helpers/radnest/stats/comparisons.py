"""Tests of whether groups of patients differ."""

import warnings
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

_DRAWS = 20_000


class Comparison(NamedTuple):
    test: str
    statistic: float
    p: float


UNTESTED = Comparison("", np.nan, np.nan)


def compare_samples(columns: Iterable[ArrayLike]) -> Comparison:
    """One measurement in several groups: by ranks, unless every group passes Shapiro and Wilk's test."""
    samples = [sample for column in columns if len(sample := np.asarray(column, float))]
    with warnings.catch_warnings(action="ignore"):  # SciPy remarks on very large and on nearly equal samples.
        normal = all(
            len(np.unique(one)) > 2 and stats.shapiro(stats.zscore(one))[1] >= 0.05 for one in samples
        )
        return _test_numbers(samples, normal)


def chi_squared(counts: ArrayLike, corrected: bool = False) -> Comparison:
    """Pearson's test on levels by groups; with Yates's correction only if asked, and the table is 2 by 2."""
    table = _occupied(counts)
    if min(table.shape) < 2:
        return UNTESTED
    result = stats.chi2_contingency(table, correction=corrected)
    name = "chi-squared with continuity correction" if corrected and result.dof == 1 else "chi-squared"
    return Comparison(name, float(result.statistic), float(result.pvalue))


def fisher(counts: ArrayLike) -> Comparison:
    """Fisher's exact test. Beyond 2 by 2, its p is estimated from seeded random tables."""
    table = _occupied(counts)
    if min(table.shape) < 2:
        return UNTESTED
    if table.shape == (2, 2):
        return Comparison("Fisher's exact", np.nan, float(stats.fisher_exact(table).pvalue))
    tables = stats.random_table(table.sum(axis=1), table.sum(axis=0), seed=0)
    as_rare = (tables.logpmf(tables.rvs(_DRAWS)) <= tables.logpmf(table) + 1e-9).sum()
    return Comparison("Fisher's exact (simulated)", np.nan, float((as_rare + 1) / (_DRAWS + 1)))


def kruskal_wallis(counts: ArrayLike) -> Comparison:
    """On ordered levels by groups."""
    table = _occupied(counts)
    if min(table.shape) < 2:
        return UNTESTED
    result = stats.kruskal(*(np.repeat(np.arange(len(table)), group) for group in table.T))
    return Comparison("Kruskal-Wallis", float(result.statistic), float(result.pvalue))


def t_test(first: tuple[float, float, int], second: tuple[float, float, int], pooled: bool) -> Comparison:
    """From each group's mean, SD and size: Student's test if `pooled`, else Welch's."""
    result = stats.ttest_ind_from_stats(*first, *second, equal_var=pooled)
    return Comparison("Student's t" if pooled else "Welch's t", float(result.statistic), float(result.pvalue))


def _occupied(counts: ArrayLike) -> np.ndarray:
    table = np.asarray(counts, int)
    return table[np.ix_(table.any(axis=1), table.any(axis=0))]


def _test_numbers(samples: list[np.ndarray], normal: bool) -> Comparison:
    if len(samples) < 2 or not np.ptp(np.concatenate(samples)):
        return UNTESTED
    if len(samples) == 2 and normal:
        first, second = ((one.mean(), one.std(ddof=1), len(one)) for one in samples)
        return t_test(first, second, pooled=False)
    if len(samples) == 2:
        return Comparison("Mann-Whitney", *map(float, stats.mannwhitneyu(*samples)))
    name, test = ("ANOVA", stats.f_oneway) if normal else ("Kruskal-Wallis", stats.kruskal)
    return Comparison(name, *map(float, test(*samples)))
