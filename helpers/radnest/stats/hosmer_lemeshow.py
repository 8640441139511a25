"""Hosmer and Lemeshow's test of observed against expected events in tenths of predicted risk."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc


@dataclass(frozen=True, eq=False)
class HosmerLemeshow:
    statistic: float
    freedom: int
    groups: pd.DataFrame
    """`patients`, `observed` and `expected`, by rising risk. Equal probabilities share a group."""

    @property
    def p(self) -> float:
        return hosmer_lemeshow_p(self.statistic, self.freedom)


def hosmer_lemeshow(y: np.ndarray, probability: np.ndarray, fitted: bool, groups: int = 10) -> HosmerLemeshow:
    """`fitted` says that the model was fitted on these patients, which costs two degrees of freedom."""
    inner_edges = np.unique(np.quantile(probability, np.arange(1, groups) / groups))
    rows = pd.DataFrame({"patients": 1, "observed": y, "expected": probability})
    table = rows.groupby(inner_edges.searchsorted(probability)).sum().reset_index(drop=True)
    variance = table["expected"] * (1 - table["expected"] / table["patients"])
    statistic = float(((table["observed"] - table["expected"]) ** 2 / variance).sum())
    return HosmerLemeshow(statistic, len(table) - 2 * fitted, table)


def hosmer_lemeshow_p(statistic: float, freedom: int) -> float:
    return float(chdtrc(freedom, statistic)) if freedom > 0 else np.nan
