"""Tables that describe patients: everyone, and two groups side by side. No one patient's value shows."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.report.words import DASH, p_value, quantity
from radnest.stats.comparisons import fisher_test

RARE = "rarer values"


def common_levels(column: pd.Series, patients: pd.Series) -> pd.Series:
    """Categories, with those that few patients have joined: a rare one could name somebody.

    `patients` says whose each row is, since one patient's many lesions make nothing common.
    """
    counts = patients[column.index].groupby(column).nunique()
    return column.mask(column.isin(counts.index[counts < FEWEST_PATIENTS]), RARE)


def as_categories(column: pd.Series, patients: pd.Series) -> pd.Series | None:
    """Text, 0 and 1 as no and yes, or a few whole numbers; None for a measurement."""
    if not pd.api.types.is_numeric_dtype(column):
        return common_levels(column.astype(object), patients)
    values = set(column.dropna())
    if values <= {0, 1}:
        return column.map({0: "no", 1: "yes"})
    if len(values) <= 4 and all(value % 1 == 0 for value in values):
        return common_levels(column.map("{:.0f}".format, na_action="ignore"), patients)
    return None


def characteristics(
    columns: Mapping[str, pd.Series],
    groups: Mapping[str, pd.Index],
    patients: pd.Series,
    with_tests: bool = False,
) -> pd.DataFrame:
    """A column for each group of IDs. `with_tests` compares the last two."""
    rows = []
    for name, column in columns.items():
        categories = as_categories(column, patients)
        parts = [(column if categories is None else categories).loc[ids].dropna() for ids in groups.values()]
        if categories is None:
            lines = {name: [_spread(part, patients, column.abs().quantile(0.75)) for part in parts]}
        else:
            levels = sorted(set(categories.dropna()), key=lambda level: (level == RARE, level))
            lines = {
                f"{name}: {level}": [_share(int((part == level).sum()), len(part)) for part in parts]
                for level in (["yes"] if set(levels) <= {"no", "yes"} else levels)
            }
        if column.isna().any():
            lines[f"{name}: not recorded"] = [str(column.loc[ids].isna().sum()) for ids in groups.values()]
        p = p_value(_test(parts[-2], parts[-1], are_numbers=categories is None)) if with_tests else ""
        rows += [[label, *cells, "" if at else p] for at, (label, cells) in enumerate(lines.items())]
    headings = ["Characteristic", *(f"{name} (n = {len(ids)})" for name, ids in groups.items()), "p"]
    table = pd.DataFrame(rows, columns=headings, dtype=object)
    return table if with_tests else table.drop(columns="p")


def _spread(values: pd.Series, patients: pd.Series, size: float) -> str:
    if patients[values.index].nunique() < FEWEST_PATIENTS:
        return DASH
    low, middle, high = values.quantile([0.25, 0.5, 0.75])
    return f"{quantity(middle, size)} ({quantity(low, size)} to {quantity(high, size)})"


def _share(count: int, total: int) -> str:
    return f"{count} ({count / total:.0%})" if total else DASH


def _test(one: pd.Series, other: pd.Series, are_numbers: bool) -> float:
    if one.empty or other.empty or len({*one, *other}) < 2:
        return np.nan
    if are_numbers:
        return float(mannwhitneyu(one, other).pvalue)
    return fisher_test(pd.concat([one.value_counts(), other.value_counts()], axis=1).fillna(0)).p
