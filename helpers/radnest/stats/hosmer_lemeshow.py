"""Hosmer and Lemeshow's test of observed against expected events, in groups of rising predicted risk."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc


@dataclass(frozen=True, eq=False)
class HosmerLemeshow:
    """The test's chi-squared statistic, its degrees of freedom, and the groups that it compared."""

    statistic: float
    freedom: int
    groups: pd.DataFrame
    """The numbers of `patients` and of `observed` and `expected` events, by rising risk."""

    @property
    def p(self) -> float:
        """Give the test's p. A small one means that the probabilities are off."""
        return hosmer_lemeshow_p(self.statistic, self.freedom)


def hosmer_lemeshow(y: np.ndarray, probability: np.ndarray, fitted: bool, groups: int = 10) -> HosmerLemeshow:
    """Cut the patients into groups at quantiles of the probability, and sum (O - E)² / (E × (1 - E / n)).

    Equal probabilities stay in one group, so there may be fewer groups than asked for. `fitted` says that
    the model was fitted on these patients, which costs two degrees of freedom.
    """
    inner_edges = np.unique(np.quantile(probability, np.arange(1, groups) / groups))
    group_of_row = inner_edges.searchsorted(probability)
    rows = pd.DataFrame({"patients": 1, "observed": y, "expected": probability})
    table = rows.groupby(group_of_row).sum().reset_index(drop=True)

    variance = table["expected"] * (1 - table["expected"] / table["patients"])
    statistic = float(((table["observed"] - table["expected"]) ** 2 / variance).sum())
    freedom = len(table)
    if fitted:
        freedom -= 2
    return HosmerLemeshow(statistic, freedom, table)


def hosmer_lemeshow_p(statistic: float, freedom: int) -> float:
    """Give the upper tail of the chi-squared distribution, or NaN if no degree of freedom is left."""
    if freedom <= 0:
        return np.nan
    return float(chdtrc(freedom, statistic))
