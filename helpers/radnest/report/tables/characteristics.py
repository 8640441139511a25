"""Tables that describe patients: everyone, and two groups side by side. No one patient's value shows.

Everywhere here, a column is indexed by row ID, and `patients` says whose each row is.
"""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

from radnest.cohort.reading.headers import closing_unit
from radnest.columns import CLINICAL, readable_category
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.report.words import DASH, p_value, quantity
from radnest.stats.comparisons import fisher_test

RARE = "rarer values"
_MOST_NUMBERED_CATEGORIES = 4
_CLINICAL_QUANTITIES = CLINICAL.keys() - {"sex", "hypofractionated"}
_UNIT_IN_A_NAME = re.compile(r"_(mm|cm3|ms|deg|months)$|field_strength_t$|grey_levels$")


def common_levels(column: pd.Series, patients: pd.Series) -> pd.Series:
    """Join the categories that few patients have into one, because a rare one could name somebody.

    Patients are counted and not rows, since one patient's many lesions make nothing common.
    """
    patients_by_level = patients[column.index].groupby(column).nunique()
    rare_levels = patients_by_level.index[patients_by_level < FEWEST_PATIENTS]
    return column.mask(column.isin(rare_levels), RARE)


def is_quantity(name: str) -> bool:
    """Tell whether a column's name shows that it holds a measurement or a count, and never a yes or a no."""
    return name in _CLINICAL_QUANTITIES or bool(closing_unit(name) or _UNIT_IN_A_NAME.search(name))


def as_categories(column: pd.Series, patients: pd.Series) -> pd.Series | None:
    """Give a column as categories in words, or None if it is a measurement.

    Text is categorical, and so are 0 and 1 ("no" and "yes"), and up to four whole numbers, such as grades.
    In a column that is named as a quantity, such as a voxel's side, 0 and 1 are numbers like any others.
    """
    if not pd.api.types.is_numeric_dtype(column):
        return common_levels(column.astype(object), patients)
    values = set(column.dropna())
    if values <= {0, 1} and not is_quantity(str(column.name)):
        return column.map({0: "no", 1: "yes"})
    if len(values) <= _MOST_NUMBERED_CATEGORIES and all(value % 1 == 0 for value in values):
        return common_levels(column.map("{:.0f}".format, na_action="ignore"), patients)
    return None


def characteristics(
    columns: Mapping[str, pd.Series],
    groups: Mapping[str, pd.Index],
    patients: pd.Series,
    with_tests: bool = False,
) -> pd.DataFrame:
    """Describe each named column in each named group of row IDs, as a paper's Table 1 does.

    A measurement gets its median and quartiles, and a category its count and its percentage of the rows in
    which it was recorded. `with_tests` adds a p value for the difference between the last two groups.
    """
    headings = ["Characteristic"]
    headings += [f"{name} (n = {len(ids)})" for name, ids in groups.items()]
    if with_tests:
        headings.append("p")

    rows = []
    for name, column in columns.items():
        categories = as_categories(column, patients)
        if categories is None:
            samples = [column.loc[ids].dropna() for ids in groups.values()]
            lines = [_measurement_line(name, column, samples, patients)]
        else:
            samples = [categories.loc[ids].dropna() for ids in groups.values()]
            lines = _category_lines(name, categories, samples, patients)
        if column.isna().any():
            missing = [str(column.loc[ids].isna().sum()) for ids in groups.values()]
            lines.append([f"{name}: not recorded", *missing])
        if with_tests:
            p = _compare(samples[-2], samples[-1], are_measurements=categories is None)
            lines[0].append(p_value(p))
            for line in lines[1:]:
                line.append("")
        rows.extend(lines)
    return pd.DataFrame(rows, columns=headings, dtype=object)


def _measurement_line(
    name: str, column: pd.Series, samples: Sequence[pd.Series], patients: pd.Series
) -> list[str]:
    """Give each sample's median and quartiles, unless it has so few patients that they would show."""
    size = column.abs().quantile(0.75)
    line = [name]
    for sample in samples:
        if patients[sample.index].nunique() < FEWEST_PATIENTS:
            line.append(DASH)
        else:
            lower, median, upper = sample.quantile([0.25, 0.5, 0.75])
            line.append(f"{quantity(median, size)} ({quantity(lower, size)} to {quantity(upper, size)})")
    return line


def _category_lines(
    name: str, categories: pd.Series, samples: Sequence[pd.Series], patients: pd.Series
) -> list[list[str]]:
    """Give a line for each level, with the rarer values last. Of "no" and "yes", only "yes" gets one.

    The rarer values are not counted if even together they are those of very few patients.
    """
    patients_with_rare_values = patients[categories.index[categories == RARE]].nunique()
    levels = sorted(set(categories.dropna()), key=lambda level: (level == RARE, _in_counting_order(level)))
    if set(levels) <= {"no", "yes"}:
        levels = ["yes"]
    lines = []
    for level in levels:
        cells = [_count_with_percentage(sample, level) for sample in samples]
        if level == RARE and patients_with_rare_values < FEWEST_PATIENTS:
            cells = [DASH] * len(samples)
        lines.append([f"{name}: {readable_category(str(level))}", *cells])
    return lines


def _in_counting_order(level: str) -> str:
    """Give a key by which 70 comes before 100."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), level)


def _count_with_percentage(sample: pd.Series, level: str) -> str:
    if sample.empty:
        return DASH
    count = int((sample == level).sum())
    return f"{count} ({count / len(sample):.0%})"


def _compare(one: pd.Series, other: pd.Series, are_measurements: bool) -> float:
    """Give the p of Mann and Whitney's test, or for categories of Fisher's. It is NaN if nothing varies."""
    distinct_values = set(one) | set(other)
    if one.empty or other.empty or len(distinct_values) < 2:
        return np.nan
    if are_measurements:
        return float(mannwhitneyu(one, other).pvalue)
    counts = pd.concat([one.value_counts(), other.value_counts()], axis=1).fillna(0)
    return fisher_test(counts).p
