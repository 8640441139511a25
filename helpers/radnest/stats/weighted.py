"""Measures of risks by a horizon, in which rows have the weights that `censoring.at_horizon` gives.

The AUC is that of Uno et al. (2007). The intervals take the weights as known, which makes them a little too
wide.
"""

import numpy as np

from radnest.stats.auc import Auc
from radnest.stats.intervals import UNKNOWN, Estimate, mean_with_interval


def time_dependent_auc(
    y: np.ndarray, weights: np.ndarray, risk: np.ndarray, patients: np.ndarray
) -> Estimate:
    """Give the chance that a row with the event by the horizon has a higher risk than one without."""
    is_case = y == 1
    is_control = ~is_case & (weights > 0)
    if not is_case.any() or not is_control.any():
        return UNKNOWN
    # Within either group, the weights are made to add up to 1.
    weights = weights / np.where(is_case, weights[is_case].sum(), weights[is_control].sum())
    placement = np.zeros(len(y))
    placement[is_case] = _weight_below(risk[is_case], risk[is_control], weights[is_control])
    placement[is_control] = 1 - _weight_below(risk[is_control], risk[is_case], weights[is_case])
    value = min(float(weights[is_case] @ placement[is_case]), 1.0)

    influence = np.bincount(patients, weights * (placement - value))
    sizes = np.array([len(np.unique(patients[group])) for group in (is_case, is_control)])
    return Auc(value, influence[None], class_size=2 / (1 / sizes).sum()).interval()


def brier_score(y: np.ndarray, weights: np.ndarray, risk: np.ndarray, patients: np.ndarray) -> Estimate:
    """Give the weighted mean squared difference between the risk and what happened (Graf 1999)."""
    return mean_with_interval(weights * (y - risk) ** 2, patients)


def _weight_below(values: np.ndarray, others: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Give, for each value, the weight of the others that are lower. One that is equal counts half."""
    order = np.argsort(others)
    up_to = np.append(0, np.cumsum(weights[order]))
    lower = up_to[others[order].searchsorted(values, "left")]
    lower_or_equal = up_to[others[order].searchsorted(values, "right")]
    return (lower + lower_or_equal) / 2
