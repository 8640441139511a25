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
