"""An estimate with its 95% interval, and the standard intervals for a proportion.

statsmodels is slow to import, so it is imported only when an interval is asked for.
"""

from typing import NamedTuple

import numpy as np

Z95 = 1.959963984540054
"""A 95% interval of the normal distribution reaches this many standard errors to either side."""


class Estimate(NamedTuple):
    """A value with the ends of its 95% interval."""

    value: float
    low: float
    high: float


UNKNOWN = Estimate(np.nan, np.nan, np.nan)


def exact_interval(hits: int, total: int) -> Estimate:
    """Give the proportion `hits / total` with Clopper and Pearson's interval. It is unknown for 0 of 0."""
    from statsmodels.stats.proportion import proportion_confint

    if total == 0:
        return UNKNOWN
    low, high = proportion_confint(hits, total, method="beta")
    return Estimate(hits / total, float(low), float(high))


def wilson_interval(proportion: float, total: float) -> Estimate:
    """Give a proportion with Wilson's score interval. `total` need not be a whole number."""
    from statsmodels.stats.proportion import proportion_confint

    low, high = proportion_confint(proportion * total, total, method="wilson")
    # At a proportion of 0 or 1, rounding can put an end just on the wrong side of it.
    return Estimate(proportion, float(np.clip(low, 0, proportion)), float(np.clip(high, proportion, 1)))


def mean_with_interval(values: np.ndarray, patients: np.ndarray) -> Estimate:
    """Give the mean of the rows' values, with an interval that takes each patient's rows as one."""
    mean = float(values.mean())
    influence = np.bincount(patients, values - mean) / len(values)
    margin = t_quantile(len(influence)) * standard_error(influence)
    return Estimate(mean, mean - margin, mean + margin)


def standard_error(influence: np.ndarray) -> float:
    """Give an estimate's standard error from each patient's influence on it, along the last axis.

    Repeats, along a first axis, reuse the same patients, so they do not make it smaller.
    """
    count = influence.shape[-1]
    return float(np.sqrt(np.mean((influence**2).sum(axis=-1)) * count / max(count - 1, 1)))


def t_quantile(patients: int) -> float:
    """Give how many standard errors a 95% interval reaches to either side, by Student's t."""
    from scipy.special import stdtrit

    return float(stdtrit(max(patients - 1, 1), 0.975))
