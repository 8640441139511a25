"""Turning out-of-fold scores into probabilities, and choosing the threshold between yes and no."""

from dataclasses import replace

import numpy as np

from radnest.fitted.links import LogisticLink
from radnest.outcomes.slopes import ScoreScale, mean_above_zero, weight_of_a_row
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
    """Fit log-odds = intercept + slope × score. The intercept makes the mean probability the prevalence."""
    scale = ScoreScale.of(score, bounded)
    design = np.column_stack([np.ones(len(y)), scale.standardised])
    (_, mode), hessian = fit_logistic(design, y, weight_of_a_row(patients), np.array([0, _PRIOR_SD**-2]))
    slope = mean_above_zero(mode, np.sqrt(np.linalg.inv(hessian)[1, 1]))
    (intercept,), _ = fit_logistic(np.ones((len(y), 1)), y, offset=slope * scale.standardised)
    return LogisticLink(*scale.line(intercept, slope))
