"""Median survival in each group of patients, with the log-rank test."""

from collections.abc import Mapping

import pandas as pd

from radnest.report.words import three_decimal_p
from radnest.stats.intervals import Estimate
from radnest.stats.survival import SurvivalComparison

_HEADINGS = ["Patients", "Group", "Events / patients", "Median, months (95% CI)", "Log-rank p"]


def survival_table(comparisons: Mapping[str, SurvivalComparison]) -> pd.DataFrame:
    """Give a row for each group of each named comparison. The name and the p stand in its first row."""
    rows = []
    for name, comparison in comparisons.items():
        for number, (group, curve) in enumerate(comparison.curves.items()):
            counts = f"{curve.events.sum()} / {len(curve.events)}"
            median = _describe_median(curve.median)
            if number == 0:
                rows.append([name, group, counts, median, three_decimal_p(comparison.p)])
            else:
                rows.append(["", group, counts, median, ""])
    return pd.DataFrame(rows, columns=_HEADINGS)


def _describe_median(median: Estimate) -> str:
    if pd.isna(median.low):
        return _describe_time(median.value)
    return f"{_describe_time(median.value)} ({_describe_time(median.low)} to {_describe_time(median.high)})"


def _describe_time(months: float) -> str:
    if pd.isna(months):
        return "not reached"
    return f"{months:.1f}"
