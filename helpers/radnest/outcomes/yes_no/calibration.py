"""Turning out-of-fold scores into probabilities, and choosing the threshold between yes and no."""

from dataclasses import replace

import numpy as np
from scipy.special import erfcx

from radnest.fitted.links import LogisticLink
from radnest.stats.logistic import fit_logistic
from radnest.stats.thresholds import youden_threshold

_PRIOR_SD = 1.5
"""The slope's prior, in log-odds per standard deviation of the score. An AUC of 0.8 has a slope near 1.4."""


def fit_logistic_link(
    y: np.ndarray,
    score: np.ndarray,
    patients: np.ndarray,
    bounded: bool,
    min_sensitivity: float = 0,
    min_specificity: float = 0,
) -> LogisticLink:
    """Fit the calibration line and choose the threshold, both on the same out-of-fold scores.

    The threshold is the cut in the score with the highest Youden index (sensitivity + specificity − 1),
    among the cuts above the least sensitivity and specificity that were asked for. The line is increasing,
    so that cut is then stated as a probability without moving any patient across it.
    """
    link = _fit_line(y, score, patients, bounded)
    cut_in_score = youden_threshold(y, score, min_sensitivity, min_specificity)
    cut_in_probability = float(link.predict(np.array(cut_in_score)))
    return replace(link, threshold=cut_in_probability)


def _fit_line(y: np.ndarray, score: np.ndarray, patients: np.ndarray, bounded: bool) -> LogisticLink:
    """Fit log-odds = intercept + slope × score.

    The slope is positive, and near 0 without evidence. The intercept then makes the mean probability equal
    the prevalence. Scores that are not `bounded` get a `reach` of twice the upper quartile of their sizes.
    """
    reach = None
    upper_quartile = float(np.quantile(np.abs(score), 0.75))
    if not bounded and upper_quartile > 0:
        reach = 2 * upper_quartile
    score = LogisticLink(intercept=0, slope=1, reach=reach).linear_predictor(score)

    centre = score.mean()
    spread = 1.0
    if np.ptp(score) > 1e-9:
        spread = score.std()
    standardised = (score - centre) / spread

    slope = _positive_slope(y, standardised, patients)
    (intercept,), _ = fit_logistic(np.ones((len(y), 1)), y, offset=slope * standardised)
    return LogisticLink(float(intercept - slope * centre / spread), float(slope / spread), reach)


def _positive_slope(y: np.ndarray, standardised: np.ndarray, patients: np.ndarray) -> float:
    """Give the slope's posterior mean under a half-normal prior.

    Under the whole normal prior the posterior is close to normal. The half-normal prior cuts that off at 0,
    and the mean of a normal distribution that is cut off there is mode + sd × φ(mode/sd) / Φ(mode/sd).
    """
    row_weight = len(np.unique(patients)) / len(y)  # The evidence is that of the patients, not of the rows.
    design = np.column_stack([np.ones(len(y)), standardised])
    (_, mode), hessian = fit_logistic(design, y, row_weight, np.array([0, _PRIOR_SD**-2]))
    sd = np.sqrt(np.linalg.inv(hessian)[1, 1])
    # With erfcx, the ratio φ/Φ stays exact far below 0, where both of its parts would round to 0.
    return mode + sd * np.sqrt(2 / np.pi) / erfcx(-mode / sd / np.sqrt(2))
