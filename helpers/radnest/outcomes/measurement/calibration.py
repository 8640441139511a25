"""Turning out-of-fold scores into predicted values, and their errors into a 95% prediction interval."""

from dataclasses import replace

import numpy as np

from radnest.fitted.links import IntervalLink
from radnest.outcomes.slopes import ScoreScale, mean_above_zero, weight_of_a_row
from radnest.stats.intervals import t_quantile

_PRIOR_SD = 0.7
"""The slope's prior, in standard deviations of the outcome per standard deviation of the score."""
_TAIL = 0.025
_ROUNDING = 1e-12


def fit_interval_link(
    y: np.ndarray, score: np.ndarray, patients: np.ndarray, bounded: bool, lowest: float | None
) -> IntervalLink:
    """Fit value = intercept + slope × score, and take the interval from that line's errors."""
    scale = ScoreScale.of(score, bounded)
    z_scores = scale.standardised
    spread = y.std() or 1.0
    correlation = float(np.mean(z_scores * (y - y.mean()) / spread))
    evidence = weight_of_a_row(patients) * (z_scores @ z_scores) / max(1 - correlation**2, _ROUNDING)
    precision = evidence + _PRIOR_SD**-2
    slope = spread * mean_above_zero(correlation * evidence / precision, precision**-0.5)

    predicted = y.mean() + slope * z_scores
    below, above = _reach_of_the_errors(y - predicted, len(np.unique(patients)))
    link = IntervalLink(*scale.line(y.mean(), slope), below=below, above=above, lowest=lowest)
    return replace(link, threshold=float(np.median(predicted)))


def _reach_of_the_errors(errors: np.ndarray, patients: int) -> tuple[float, float]:
    """Give how far below and above its prediction a further patient's value lies, but for 2.5% each way.

    These are the errors' own quantiles, so a skewed outcome gets a lopsided interval. A further error falls
    below the k-th of n with a chance of k / (n + 1), which is Weibull's definition of a quantile. Under 39
    patients cannot show a tail of 2.5%, so the interval is then at least that of a normal distribution.
    """
    low, high = np.quantile(errors, [_TAIL, 1 - _TAIL], method="weibull")
    least = 0.0
    if _TAIL * (patients + 1) < 1:
        least = t_quantile(patients) * errors.std() * np.sqrt((patients + 1) / (patients - 2))
    return float(max(-low, least)), float(max(high, least))
