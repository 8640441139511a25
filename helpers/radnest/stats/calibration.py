"""The calibration slope and intercept, which say how far predicted probabilities match observed rates."""

import numpy as np
from scipy.special import expit, logit

from radnest.stats.intervals import UNKNOWN, Z95, Estimate
from radnest.stats.logistic import fit_logistic

# Probabilities are kept this far from 0 and 1, whose log odds are infinite.
_SMALLEST_PROBABILITY = 1e-12


def calibration_slope(
    y: np.ndarray,
    probability: np.ndarray,
    patients: np.ndarray | None = None,
    weights: np.ndarray | None = None,
) -> Estimate:
    """Give the slope of a logistic regression of the outcome on the predicted log odds.

    1 is ideal; below 1, the probabilities are too extreme. The slope is unknown if only one outcome occurs,
    or if the probabilities separate the outcomes completely. `patients` numbers the patients from 0, and
    `weights`, which must be positive, are the rows'.
    """
    if not 0 < y.sum() < len(y):
        return UNKNOWN
    log_odds = log_odds_of(probability)
    with_event = log_odds[y == 1]
    without_event = log_odds[y == 0]
    if with_event.min() >= without_event.max() or without_event.min() >= with_event.max():
        return UNKNOWN
    design = np.column_stack([np.ones(len(y)), log_odds])
    return last_coefficient(design, y, 0.0, patients, weights)


def calibration_intercept(
    y: np.ndarray,
    probability: np.ndarray,
    patients: np.ndarray | None = None,
    weights: np.ndarray | None = None,
) -> Estimate:
    """Give the intercept of the same regression as `calibration_slope`, with the slope held at 1.

    0 is ideal; below 0, the probabilities are too high. It is unknown if only one outcome occurs.
    """
    if not 0 < y.sum() < len(y):
        return UNKNOWN
    intercept_only = np.ones((len(y), 1))
    return last_coefficient(intercept_only, y, log_odds_of(probability), patients, weights)


def log_odds_of(probability: np.ndarray) -> np.ndarray:
    """Give log(p / (1 - p)), which is kept finite for probabilities of 0 and 1."""
    return logit(np.clip(probability, _SMALLEST_PROBABILITY, 1 - _SMALLEST_PROBABILITY))


def last_coefficient(
    design: np.ndarray,
    y: np.ndarray,
    offset: np.ndarray | float,
    patients: np.ndarray | None,
    weights: np.ndarray | None = None,
) -> Estimate:
    """Fit a logistic regression, and give the coefficient of the last column with Wald's interval.

    If some patient has several rows, or the rows have weights, the variance is the sandwich estimate,
    clustered by patient.
    """
    row_weights = 1.0 if weights is None else weights
    coefficients, hessian = fit_logistic(design, y, row_weights, offset=offset)
    if np.isnan(coefficients).any():
        return UNKNOWN

    covariance_with_last = np.linalg.inv(hessian)[-1]
    if patients is not None and (weights is not None or len(np.unique(patients)) < len(y)):
        residuals = row_weights * (y - expit(design @ coefficients + offset))
        influence_by_row = design @ covariance_with_last * residuals
        variance = (np.bincount(patients, influence_by_row) ** 2).sum()
    else:
        variance = covariance_with_last[-1]

    value = float(coefficients[-1])
    margin = float(Z95 * np.sqrt(variance))
    return Estimate(value, value - margin, value + margin)
