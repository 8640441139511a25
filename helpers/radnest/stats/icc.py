"""Two-way intraclass correlations (ICC) of single measurements, feature by feature.

The formulas are those of Shrout and Fleiss (1979), where k readers each measure n subjects.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import fdtri


@dataclass(frozen=True, eq=False)
class Icc:
    """Each feature's ICC with its 95% interval. It is NaN if nothing varies, or under two subjects count."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray
    subjects: np.ndarray
    """How many subjects every reader measured. The others do not count."""


@np.errstate(all="ignore")
def icc(measurements: np.ndarray, form: Literal["agreement", "consistency"] = "agreement") -> Icc:
    """Give ICC(2,1) for agreement, or ICC(3,1) for consistency, which forgives a reader's constant offset.

    `measurements` is readers by subjects, or readers by subjects by features. With the mean squares between
    subjects (MSS), between readers (MSR) and of the residual (MSE):

        consistency = (MSS - MSE) / (MSS + (k - 1) MSE)
        agreement   = (MSS - MSE) / (MSS + (k - 1) MSE + k (MSR - MSE) / n)
    """
    measurements = np.asarray(measurements, dtype=float)
    if measurements.ndim < 2 or len(measurements) < 2:
        raise ValueError("An ICC needs measurements by at least two readers.")
    is_complete = np.isfinite(measurements).all(axis=0)
    k = len(measurements)
    n = is_complete.sum(axis=0)
    between_subjects, between_readers, residual = _mean_squares(measurements, is_complete)

    reader_term = 0
    if form == "agreement":
        reader_term = k * (between_readers - residual) / n

    def icc_for(subjects_mean_square: np.ndarray) -> np.ndarray:
        return (subjects_mean_square - residual) / (subjects_mean_square + (k - 1) * residual + reader_term)

    value = icc_for(between_subjects)
    freedom = (n - 1) * (k - 1)
    if form == "agreement":
        # Satterthwaite's degrees of freedom, for a mixture of the readers' and the residual mean square.
        reader_part = k * value * between_readers
        residual_part = (n * (1 + (k - 1) * value) - k * value) * residual
        mixture = reader_part + residual_part
        mixed_freedom = mixture**2 / (reader_part**2 / (k - 1) + residual_part**2 / freedom)
        freedom = np.where(mixture != 0, mixed_freedom, freedom)

    # The interval's ends come from dividing MSS by quantiles of the F distribution.
    low = icc_for(between_subjects / fdtri(n - 1, freedom, 0.975))
    high = icc_for(between_subjects / fdtri(n - 1, freedom, 0.025))
    return Icc(value, low, high, n)


def _mean_squares(measurements: np.ndarray, is_complete: np.ndarray) -> tuple[np.ndarray, ...]:
    """Give the mean squares between subjects, between readers and of the residual, over complete subjects."""
    k = len(measurements)
    n = is_complete.sum(axis=0)

    # Counting from the lowest value makes a constant feature exactly 0. Incomplete subjects are 0 throughout.
    lowest = np.where(is_complete, measurements, np.inf).min(axis=(0, 1), initial=np.inf)
    values = np.where(is_complete, measurements - lowest, 0)
    grand_mean = values.sum(axis=(0, 1)) / (k * n)
    centred = is_complete * (values - grand_mean)

    subject_effects = centred.mean(axis=0)
    reader_effects = centred.sum(axis=1) / n
    residuals = is_complete * (centred - subject_effects - reader_effects[:, None])
    return (
        k * (subject_effects**2).sum(axis=0) / (n - 1),
        n * (reader_effects**2).sum(axis=0) / (k - 1),
        (residuals**2).sum(axis=(0, 1)) / ((n - 1) * (k - 1)),
    )
