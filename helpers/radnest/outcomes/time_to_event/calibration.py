"""Turning out-of-fold scores into risks by the horizon, and into a curve of risk over time."""

from dataclasses import replace

import numpy as np

from radnest.fitted.links import HazardLink
from radnest.outcomes.slopes import ScoreScale, mean_above_zero, weight_of_a_row
from radnest.stats.censoring import cumulative_incidence
from radnest.stats.cox import CoxLoss, fit_cox

_PRIOR_SD = 1.0
"""The slope's prior, in log hazard per standard deviation of the score. A C of 0.73 has a slope near 1."""
_STEPS_TO_THE_HORIZON = 12
_MOST_STEPS = 120
_LEAST_HAZARD = 1e-3
"""This stands in if a fold's training rows have no event by the horizon."""


def fit_hazard_link(
    y: np.ndarray, score: np.ndarray, patients: np.ndarray, bounded: bool, horizon: float, until: float
) -> HazardLink:
    """Regress the times on the score, and take the baseline hazard from that regression, up to `until`.

    It is Fine and Gray's regression, so a risk is a cumulative incidence. Without competing events that is
    Cox's. The threshold between the two risk groups is the median of these rows' risks.
    """
    months, status = y.T
    scale = ScoreScale.of(score, bounded)
    loss = CoxLoss(months, status, fine_gray=True)
    weight = weight_of_a_row(patients)
    fit = fit_cox(scale.standardised[None], loss, penalty=1 / (weight * _PRIOR_SD**2))
    assert fit is not None  # With a penalty there always is a minimum.
    precision = weight * fit.information.item() + _PRIOR_SD**-2
    slope = mean_above_zero(fit.coefficients.item(), precision**-0.5)

    steps = min(int(_STEPS_TO_THE_HORIZON * until / horizon + 1e-9), _MOST_STEPS)
    times = horizon * (np.arange(steps + 1) / _STEPS_TO_THE_HORIZON)
    baseline = loss.baseline_hazard(slope * scale.standardised, times)
    by_the_horizon = max(baseline[_STEPS_TO_THE_HORIZON], _LEAST_HAZARD)
    link = HazardLink(
        *scale.line(np.log(by_the_horizon), slope),
        months=times,
        relative_hazard=baseline / by_the_horizon,
        cohort_risk=cumulative_incidence(months, status, times).round(3),
    )
    return replace(link, threshold=float(np.median(link.predict(score))))
