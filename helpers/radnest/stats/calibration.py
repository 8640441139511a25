"""How far probabilities can be taken at their word."""

import numpy as np
from scipy.special import expit, logit

from radnest.stats.intervals import UNKNOWN, Z95, Estimate
from radnest.stats.logistic import fit_logistic


def calibration_slope(y: np.ndarray, probability: np.ndarray, patients: np.ndarray | None = None) -> Estimate:
    """1 is ideal; below 1, the probabilities are too extreme."""
    log_odds = log_odds_of(probability)
    if not 0 < y.sum() < len(y):
        return UNKNOWN
    events, others = log_odds[y == 1], log_odds[y == 0]
    if events.min() >= others.max() or others.min() >= events.max():
        return UNKNOWN
    return last_coefficient(np.column_stack([np.ones(len(y)), log_odds]), y, 0.0, patients)


def calibration_intercept(
    y: np.ndarray, probability: np.ndarray, patients: np.ndarray | None = None
) -> Estimate:
    """With the slope held at 1. 0 is ideal; below 0, the probabilities are too high."""
    if not 0 < y.sum() < len(y):
        return UNKNOWN
    return last_coefficient(np.ones((len(y), 1)), y, log_odds_of(probability), patients)


def log_odds_of(probability: np.ndarray) -> np.ndarray:
    return logit(np.clip(probability, 1e-12, 1 - 1e-12))


def last_coefficient(
    design: np.ndarray, y: np.ndarray, offset: np.ndarray | float, patients: np.ndarray | None
) -> Estimate:
    """Wald's interval; with the sandwich variance where a patient has several rows."""
    beta, hessian = fit_logistic(design, y, offset=offset)
    if np.isnan(beta).any():
        return UNKNOWN
    last = np.linalg.inv(hessian)[-1]
    variance = last[-1]
    if patients is not None and len(np.unique(patients)) < len(y):
        variance = (np.bincount(patients, design @ last * (y - expit(design @ beta + offset))) ** 2).sum()
    value, half = float(beta[-1]), float(Z95 * np.sqrt(variance))
    return Estimate(value, value - half, value + half)
