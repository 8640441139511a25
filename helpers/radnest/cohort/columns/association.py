"""This module measures how closely one column follows a yes/no outcome."""

import numpy as np


def event_rates(codes: np.ndarray, event: np.ndarray) -> np.ndarray:
    """Give, for each row, the fraction of events among the rows of its category."""
    rates = np.bincount(codes, event) / np.maximum(np.bincount(codes), 1)
    return rates[codes]


def auc_either_way(scores: np.ndarray, event: np.ndarray) -> float:
    """Give the AUC, or one minus it if that is larger."""
    with_event = np.sort(scores[event])
    without = np.sort(scores[~event])
    lower = np.searchsorted(without, with_event, "left")
    lower_or_equal = np.searchsorted(without, with_event, "right")
    auc = float((lower + lower_or_equal).mean() / 2 / len(without))
    return max(auc, 1 - auc)


def p_of_independence(codes: np.ndarray, event: np.ndarray, rows_a_patient: float) -> float:
    """Give the p value of Pearson's χ² test, counting each patient once.

    Yates' correction keeps it from being too small where a category has few rows.
    """
    from scipy.special import chdtrc

    rows = np.bincount(codes) / rows_a_patient
    events = np.bincount(codes, event) / rows_a_patient
    if len(rows) < 2:
        return 1.0
    rate = event.mean()
    excess = np.maximum(np.abs(events - rows * rate) - 0.5, 0)
    statistic = (excess**2 / (rows * rate * (1 - rate))).sum()
    return float(chdtrc(len(rows) - 1, statistic))
