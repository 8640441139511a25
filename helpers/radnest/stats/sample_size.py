"""How many patients a study needs: to tell an AUC from chance, and to fit a dependable model."""

import math
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy.special import log_expit, logit, ndtr, ndtri

from radnest.stats.intervals import Z95

_SHRINKAGE = 0.9
_OPTIMISM = 0.05
_MARGIN = 0.05


def patients_against_chance(auc: float, prevalence: float, power: float = 0.9) -> tuple[int, int]:
    """The fewest patients in whom a two-sided test at 5% tells a true `auc` from 0.5 with that power.

    Hanley and McNeil's variance lets one class's scores vary more than the other's. The first answer is for
    the commoner class varying more, and the second, which is larger, for the rarer.
    """
    if not (0.5 < auc < 1 and 0 < prevalence < 1):
        raise ValueError("The AUC must lie between 0.5 and 1, and the prevalence between 0 and 1.")
    ratio = max(prevalence, 1 - prevalence) / min(prevalence, 1 - prevalence)

    def needed(wide: float, narrow: float) -> int:
        rarer = next(n for n in count(2) if _power(auc, n * wide, n * narrow) >= power)
        return rarer + math.ceil(round(rarer * ratio, 6))

    return needed(ratio, 1), needed(1, ratio)


def _power(auc: float, wide: float, narrow: float) -> float:
    return float(ndtr((auc - 0.5 - Z95 * auc_error(0.5, wide, narrow)) / auc_error(auc, wide, narrow)))


def auc_error(auc: float, wide: float, narrow: float) -> float:
    """Hanley and McNeil's standard error. In their paper, `wide` counts the patients with the outcome."""
    pairs = (wide - 1) * (auc / (2 - auc) - auc**2) + (narrow - 1) * (2 * auc**2 / (1 + auc) - auc**2)
    return math.sqrt((auc * (1 - auc) + pairs) / (wide * narrow))


class RileySizes(NamedTuple):
    """Patients needed by each of Riley's criteria. The largest counts."""

    shrinkage: int
    """The coefficients need shrinking by at most 10%."""
    optimism: int
    """Nagelkerke's R² is flattered by at most 0.05."""
    overall_risk: int
    """The share with the event is known to within 0.05."""


def riley_sizes(parameters: int, prevalence: float, r_squared: float) -> RileySizes:
    """For a yes/no outcome. `r_squared` is the Cox-Snell R² that the model is expected to reach."""

    def needed(shrinkage: float) -> int:
        return math.ceil(parameters / ((shrinkage - 1) * math.log(1 - r_squared / shrinkage)))

    highest = 1 - math.exp(2 * _null_log_likelihood(prevalence))
    return RileySizes(
        needed(_SHRINKAGE),
        needed(r_squared / (r_squared + _OPTIMISM * highest)),
        math.ceil((Z95 / _MARGIN) ** 2 * prevalence * (1 - prevalence)),
    )


def cox_snell(auc: float, prevalence: float) -> float:
    """The R² of a model with that AUC whose score is normal, with the same spread, in both classes."""
    gap = math.sqrt(2) * ndtri(auc)
    points, weights = np.polynomial.hermite_e.hermegauss(60)
    centre, weights = logit(prevalence) + gap * points, weights / weights.sum()
    with_event, without = log_expit(centre + gap**2 / 2), log_expit(gap**2 / 2 - centre)
    fitted = weights @ (prevalence * with_event + (1 - prevalence) * without)
    return 1 - math.exp(2 * (_null_log_likelihood(prevalence) - fitted))


def _null_log_likelihood(prevalence: float) -> float:
    return prevalence * math.log(prevalence) + (1 - prevalence) * math.log(1 - prevalence)
