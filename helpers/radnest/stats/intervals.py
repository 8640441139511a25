"""95% intervals for a share."""

from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

Z95 = 1.959963984540054


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


UNKNOWN = Estimate(np.nan, np.nan, np.nan)


def exact(hits: int, total: int) -> Estimate:
    """Clopper and Pearson's interval."""
    if not total:
        return UNKNOWN
    low = betaincinv(hits, total - hits + 1, 0.025) if hits else 0.0
    high = betaincinv(hits + 1, total - hits, 0.975) if hits < total else 1.0
    return Estimate(hits / total, float(low), float(high))


def wilson(share: float, total: float) -> Estimate:
    """Wilson's score interval. `total` need not be whole."""
    pull = Z95**2 / total
    centre = (share + pull / 2) / (1 + pull)
    half = np.sqrt(share * (1 - share) * pull + pull**2 / 4) / (1 + pull)
    return Estimate(share, float(np.clip(centre - half, 0, share)), float(np.clip(centre + half, share, 1)))
