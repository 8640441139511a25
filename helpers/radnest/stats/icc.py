"""Two-way intraclass correlations of single measurements (Shrout and Fleiss 1979), feature by feature."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import fdtri


@dataclass(frozen=True, eq=False)
class Icc:
    """Each has one entry a feature. NaN where nothing varies, or fewer than two subjects count."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray
    """With `low`, the 95% interval."""
    subjects: np.ndarray
    """How many subjects every reader measured. The others do not count."""


def icc(measurements: np.ndarray, form: Literal["agreement", "consistency"] = "agreement") -> Icc:
    """ICC(2,1) for agreement or ICC(3,1) for consistency, from readers by subjects (by features)."""
    measurements = np.asarray(measurements, dtype=float)
    if measurements.ndim < 2 or len(measurements) < 2:
        raise ValueError("An ICC needs measurements by at least two readers.")
    complete = np.isfinite(measurements).all(axis=0)
    k, n = len(measurements), complete.sum(axis=0)
    with np.errstate(all="ignore"):
        subjects, readers, error = _mean_squares(measurements, complete)
        offset = k * (readers - error) / n if form == "agreement" else 0

        def at(ratio: np.ndarray | float) -> np.ndarray:
            """The ICC if the subjects' mean square were `ratio` times smaller."""
            return (subjects / ratio - error) / (subjects / ratio + (k - 1) * error + offset)

        value, freedom = at(1), (n - 1) * (k - 1)
        if form == "agreement":  # Satterthwaite's degrees of freedom.
            a, b = k * value * readers, (n * (1 + (k - 1) * value) - k * value) * error
            freedom = np.where(a + b != 0, (a + b) ** 2 / (a**2 / (k - 1) + b**2 / freedom), freedom)
        return Icc(value, at(fdtri(n - 1, freedom, 0.975)), at(fdtri(n - 1, freedom, 0.025)), n)


def _mean_squares(measurements: np.ndarray, complete: np.ndarray) -> tuple[np.ndarray, ...]:
    """Between subjects, between readers, and residual."""
    k, n = len(measurements), complete.sum(axis=0)
    lowest = np.where(complete, measurements, np.inf).min(axis=(0, 1), initial=np.inf)
    values = np.where(complete, measurements - lowest, 0)  # A constant feature becomes exactly zero.
    values = complete * (values - values.sum(axis=(0, 1)) / (k * n))
    by_subject, by_reader = values.mean(axis=0), values.sum(axis=1) / n
    residual = complete * (values - by_subject - by_reader[:, None])
    return (
        k * (by_subject**2).sum(axis=0) / (n - 1),
        n * (by_reader**2).sum(axis=0) / (k - 1),
        (residual**2).sum(axis=(0, 1)) / ((n - 1) * (k - 1)),
    )
