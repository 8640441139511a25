"""A Gaussian process classifier with a Gaussian (radial basis) kernel and a logistic link."""

import numpy as np

from radnest.classifiers.declaration import Classifier
from radnest.classifiers.sample import Sample
from radnest.fitted.scorers import KernelSum, Scorer

_MOST_NEWTON_STEPS = 50
_SETTLED = 1e-4
"""Newton's method stops after a step this small, since the next would be about its square."""
_LEAST_CURVATURE = 1e-10
_ROWS_FITTED_IN_A_SECOND = 3500


def fit_gaussian_process(sample: Sample, length: float, variance: float) -> Scorer:
    """Find the posterior mode of the latent log-odds (Rasmussen and Williams 2006, algorithm 3.1).

    This is Laplace's approximation. The kernel is ``variance × exp(−distance² / (2 × scale²))``. Its scale
    is ``length × √columns``, so that one length suits any number of standardised columns.
    """
    from scipy.linalg import cho_factor, cho_solve
    from scipy.special import expit

    rows, columns = sample.x.shape
    scale = length * columns**0.5
    kernel = variance * np.exp(sample.squared_distances / (-2 * scale**2))
    diagonal = slice(None, None, rows + 1)

    # Each of Newton's steps is a Gaussian process regression on a working response with its own noise.
    latent = np.zeros(rows)
    for _ in range(_MOST_NEWTON_STEPS):
        probability = expit(latent)
        noise = 1 / np.maximum(probability * (1 - probability), _LEAST_CURVATURE)
        working_response = latent + noise * (sample.y - probability)
        covariance = kernel.copy()
        covariance.flat[diagonal] += noise
        # The matrix is symmetric. Its transpose lies in memory as LAPACK wants it, which spares a copy.
        cholesky = cho_factor(covariance.T, lower=True, overwrite_a=True, check_finite=False)
        weights = cho_solve(cholesky, working_response, check_finite=False)
        previous = latent
        latent = kernel @ weights
        if np.abs(latent - previous).max() < _SETTLED:
            break
    return KernelSum(sample.x, variance * weights, scale)


def _seconds_a_fit(rows: int) -> float:
    """Give the time of the Cholesky factorisations, which grows with the cube of the rows."""
    return (rows / _ROWS_FITTED_IN_A_SECOND) ** 3


CLASSIFIER = Classifier(
    name="gaussian_process",
    title="Gaussian process",
    fit=fit_gaussian_process,
    candidates=(
        {"length": 2, "variance": 1},
        {"length": 2, "variance": 9},
        {"length": 1, "variance": 1},
        {"length": 1, "variance": 9},
        {"length": 0.5, "variance": 1},
        {"length": 0.5, "variance": 9},
    ),
    weighs_classes=False,
    holds_patient_rows=True,
    most_rows=8000,
    seconds_a_fit=_seconds_a_fit,
)
