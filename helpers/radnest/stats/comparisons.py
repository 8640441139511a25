"""How groups of patients differ, variable by variable: the content of a paper's Table 1."""

import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from radnest.stats.design import is_categorical, levels

_DRAWS = 20_000


class Comparison(NamedTuple):
    test: str
    statistic: float
    p: float


UNTESTED = Comparison("", np.nan, np.nan)


def compare_groups(variables: pd.DataFrame, groups: ArrayLike) -> pd.DataFrame:
    """A row for each variable, level and group.

    `patients` have a value and `missing` do not. A level has its `count`; a number has `mean`, `sd`,
    `median`, `q1`, `q3` and `normal` (no group fails Shapiro and Wilk's test). `test` and `p` belong to the
    variable. An ordered pandas Categorical is compared by ranks.
    """
    labels = pd.Series(groups).reset_index(drop=True)
    members = {group: (labels.astype(str) == group).to_numpy() for group in levels(labels)}
    rows: list[dict[str, object]] = []
    for name, column in variables.items():
        samples = [column[own].dropna() for own in members.values()]
        described, result = _levels(column, samples) if is_categorical(column) else _numbers(samples)
        for level, figures in described.items():
            for (group, own), sample, figure in zip(members.items(), samples, figures, strict=True):
                size = {"patients": len(sample), "missing": own.sum() - len(sample)}
                where = {"variable": name, "level": level, "group": group}
                rows.append(where | size | figure | {"test": result.test, "p": result.p})
    columns = "variable level group patients missing count mean sd median q1 q3 normal test p"
    return pd.DataFrame(rows, columns=columns.split())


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


def _levels(column: pd.Series, samples: list[pd.Series]) -> tuple[dict[str, list[dict]], Comparison]:
    counts = {level: [(sample.astype(str) == level).sum() for sample in samples] for level in levels(column)}
    described = {level: [{"count": count} for count in row] for level, row in counts.items()}
    table = _occupied(np.reshape(list(counts.values()), (-1, len(samples))))
    if min(table.shape) < 2:
        return described, UNTESTED
    if getattr(column.dtype, "ordered", False):
        return described, kruskal_wallis(table)
    return described, fisher(table) if stats.contingency.expected_freq(table).min() < 5 else chi_squared(
        table
    )


def _numbers(columns: list[pd.Series]) -> tuple[dict[str, list[dict]], Comparison]:
    samples = [column.to_numpy(float) for column in columns if len(column)]
    with warnings.catch_warnings(action="ignore"):  # SciPy remarks on very large and on nearly equal samples.
        normal = all(
            len(np.unique(one)) > 2 and stats.shapiro(stats.zscore(one))[1] >= 0.05 for one in samples
        )
        result = _test_numbers(samples, normal)
    figures = [
        {"mean": one.mean(), "sd": one.std(), "normal": normal}
        | dict(zip(("q1", "median", "q3"), one.quantile([0.25, 0.5, 0.75]), strict=True))
        for one in columns
    ]
    return {"": figures}, result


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
