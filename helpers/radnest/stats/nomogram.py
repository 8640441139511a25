"""A logistic model as a nomogram, in which each predictor gives points and their total gives the risk."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from radnest.errors import InputError, listing
from radnest.stats.design import is_categorical

_WIDEST_SCALE_POINTS = 100
_MOST_STEPS_ON_A_SCALE = 8


@dataclass(frozen=True, eq=False)
class Nomogram:
    """The scales of a nomogram. As in R's `rms`, the predictor with the widest effect spans 100 points."""

    scales: dict[str, pd.Series]
    """For each predictor, the points at each of its marks. The marks are rising numbers, or levels."""
    points_per_log_odds: float
    log_odds_at_zero: float
    """The log odds of a patient with no points."""

    @classmethod
    def of(cls, intercept: float, effects: Mapping[str, pd.Series]) -> Self:
        """Build a nomogram from what each mark of each predictor adds to the log odds."""
        widest = max((effect.max() - effect.min() for effect in effects.values()), default=0)
        if not widest > 0:
            raise InputError("A nomogram cannot be drawn, because no predictor changes the prediction.")
        scales = {}
        for name, effect in effects.items():
            scales[name] = (effect - effect.min()) * _WIDEST_SCALE_POINTS / widest
        lowest_log_odds = intercept + sum(effect.min() for effect in effects.values())
        return cls(scales, _WIDEST_SCALE_POINTS / widest, lowest_log_odds)

    @property
    def most_points(self) -> float:
        """Give the highest total that a patient can reach."""
        return float(sum(scale.max() for scale in self.scales.values()))

    def points(self, patient: Mapping[str, Any]) -> dict[str, float]:
        """Give a patient's points for each predictor. A value that is not on its scale is refused."""
        return {name: _read_scale(name, scale, patient[name]) for name, scale in self.scales.items()}

    def risk(self, total: Any) -> Any:
        """Give the probability of the event for a total of points, or for an array of totals."""
        return expit(self.log_odds_at_zero + total / self.points_per_log_odds)

    def total(self, risk: Any) -> Any:
        """Give the total of points at which the event has this probability, or these probabilities."""
        return (logit(risk) - self.log_odds_at_zero) * self.points_per_log_odds


def round_marks(values: np.ndarray) -> np.ndarray:
    """Choose round numbers that cover the values, as marks for a scale. Whole values get whole marks."""
    from matplotlib.ticker import MaxNLocator

    are_whole = bool((values == values.round()).all())
    locator = MaxNLocator(_MOST_STEPS_ON_A_SCALE, steps=[1, 2, 5, 10], integer=are_whole)
    marks = np.asarray(locator.tick_values(values.min(), values.max()))
    # Twelve digits turn 0.30000000000000004 into 0.3.
    return np.array([float(f"{mark:.12g}") for mark in marks])


def _read_scale(name: str, scale: pd.Series, value: Any) -> float:
    """Give the points of a level, or of a number, which is interpolated between the marks."""
    if is_categorical(scale.index.to_series()):
        if str(value) not in scale:
            raise InputError(f"The nomogram has no {name} “{value}”. It has {listing(scale.index)}.")
        return float(scale[str(value)])
    low = scale.index[0]
    high = scale.index[-1]
    if not low <= value <= high:
        raise InputError(f"The nomogram covers {name} from {low:g} to {high:g}, not {value:g}.")
    return float(np.interp(value, scale.index, scale))
