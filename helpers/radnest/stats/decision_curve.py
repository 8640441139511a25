"""Decision curves, which show what acting on a model's probabilities gains (Vickers and Elkin 2006)."""

import numpy as np

THRESHOLDS = np.arange(1, 100) / 100
"""The probabilities from 1% to 99%, above which one might choose to act."""


def net_benefit(
    y: np.ndarray,
    probability: np.ndarray,
    thresholds: np.ndarray = THRESHOLDS,
    weights: np.ndarray | float = 1.0,
) -> np.ndarray:
    """Give the net benefit at each threshold t, in true positives per patient.

    It is (true positives - false positives × t / (1 - t)) / patients. `probability` may be repeats by rows,
    which gives the mean over the repeats. `weights` are the rows', where follow-up is censored.
    """
    # Thresholds by repeats by rows.
    acted_on = np.atleast_2d(probability)[None] >= thresholds[:, None, None]
    true_positives = (acted_on * (weights * (y == 1))).mean(axis=(1, 2))
    false_positives = (acted_on * (weights * (y == 0))).mean(axis=(1, 2))
    return true_positives - false_positives * thresholds / (1 - thresholds)


def net_benefit_of_all(
    y: np.ndarray, thresholds: np.ndarray = THRESHOLDS, weights: np.ndarray | float = 1.0
) -> np.ndarray:
    """Give the net benefit of acting for every patient. Acting for nobody has a net benefit of 0."""
    return net_benefit(y, np.ones(len(y)), thresholds, weights)
