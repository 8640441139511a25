"""Fitting the calibrator to out-of-fold scores."""

import numpy as np
from scipy.special import erfcx

from radnest.fitted.calibrator import Calibrator
from radnest.stats.logistic import fit_logistic

_PRIOR_SD = 1.5
"""Of the slope, in log-odds per standard deviation of the score. An AUC of 0.8 has a slope of about 1.4."""


def fit_calibrator(y: np.ndarray, score: np.ndarray, patients: np.ndarray, bounded: bool) -> Calibrator:
    """The slope is its posterior mean under a half-normal prior: positive, and near 0 without evidence.

    The intercept then makes the mean probability equal the prevalence. Scores that are not `bounded` are
    tamed beyond twice their usual size.
    """
    reach = None if bounded else 2 * float(np.quantile(np.abs(score), 0.75)) or None
    tamed = Calibrator(0, 1, reach).log_odds(score)
    centre, spread = tamed.mean(), tamed.std() if np.ptp(tamed) > 1e-9 else 1.0
    z, ones = (tamed - centre) / spread, np.ones((len(y), 1))
    weight = len(np.unique(patients)) / len(y)
    (_, mode), hessian = fit_logistic(np.column_stack([ones, z]), y, weight, np.array([0, _PRIOR_SD**-2]))
    error = np.sqrt(np.linalg.inv(hessian)[1, 1])
    slope = mode + error * np.sqrt(2 / np.pi) / erfcx(-mode / error / np.sqrt(2))
    (intercept,), _ = fit_logistic(ones, y, offset=slope * z)
    return Calibrator(float(intercept - slope * centre / spread), float(slope / spread), reach)
