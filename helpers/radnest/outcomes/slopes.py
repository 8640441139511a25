"""The slope that turns a model's out-of-fold scores into predictions, for any kind of outcome.

It is positive, so that no two patients change places, and near 0 unless the patients give evidence for more.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import erfcx

from radnest.fitted.links import LogisticLink


class ScoreScale(NamedTuple):
    """How a link tames the scores, and their mean and standard deviation after that."""

    reach: float | None
    centre: float
    spread: float
    standardised: np.ndarray

    @classmethod
    def of(cls, score: np.ndarray, bounded: bool) -> Self:
        """Scores that are not `bounded` get a `reach` of twice the upper quartile of their sizes."""
        reach = None
        upper_quartile = float(np.quantile(np.abs(score), 0.75))
        if not bounded and upper_quartile > 0:
            reach = 2 * upper_quartile
        score = LogisticLink(intercept=0, slope=1, reach=reach).linear_predictor(score)

        centre = score.mean()
        spread = 1.0
        if np.ptp(score) > 1e-9:
            spread = score.std()
        return cls(reach, centre, spread, (score - centre) / spread)

    def line(self, intercept: float, slope: float) -> tuple[float, float, float | None]:
        """Turn a line through the standardised scores into a link's intercept, slope and reach."""
        return float(intercept - slope * self.centre / self.spread), float(slope / self.spread), self.reach


def weight_of_a_row(patients: np.ndarray) -> float:
    """Give the weight under which the evidence is that of the patients, and not of their rows."""
    return len(np.unique(patients)) / len(patients)


def mean_above_zero(mode: float, sd: float) -> float:
    """Give a slope's posterior mean under a half-normal prior.

    Under the whole normal prior the posterior is close to normal, with this mode and SD. The half-normal
    prior cuts that off at 0, and the mean of what is left is mode + sd × φ(mode/sd) / Φ(mode/sd).
    """
    # With erfcx, the ratio φ/Φ stays exact far below 0, where both of its parts would round to 0.
    return mode + sd * np.sqrt(2 / np.pi) / erfcx(-mode / sd / np.sqrt(2))
