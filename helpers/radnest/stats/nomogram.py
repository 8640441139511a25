"""A logistic model as points, scaled as R's `rms` does: the predictor with the widest effect spans 100."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from radnest.errors import InputError, listing
from radnest.stats.design import is_categorical


@dataclass(frozen=True, eq=False)
class Nomogram:
    scales: dict[str, pd.Series]
    """For each predictor, the points at its marks: rising numbers, or levels."""
    points_per_log_odds: float
    log_odds_at_zero: float

    @classmethod
    def of(cls, intercept: float, effects: Mapping[str, pd.Series]) -> Self:
        """`effects` gives what each mark of each predictor adds to the log odds."""
        widest = max((effect.max() - effect.min() for effect in effects.values()), default=0)
        if not widest > 0:
            raise InputError("A nomogram cannot be drawn, because no predictor changes the prediction.")
        scales = {name: (effect - effect.min()) * 100 / widest for name, effect in effects.items()}
        return cls(scales, 100 / widest, intercept + sum(effect.min() for effect in effects.values()))

    @property
    def most_points(self) -> float:
        return float(sum(scale.max() for scale in self.scales.values()))

    def points(self, patient: Mapping[str, Any]) -> dict[str, float]:
        return {name: _points(name, scale, patient[name]) for name, scale in self.scales.items()}

    def risk(self, total: Any) -> Any:
        return expit(self.log_odds_at_zero + total / self.points_per_log_odds)

    def total(self, risk: Any) -> Any:
        return (logit(risk) - self.log_odds_at_zero) * self.points_per_log_odds


def _points(name: str, scale: pd.Series, value: Any) -> float:
    if is_categorical(scale.index.to_series()):
        if str(value) not in scale:
            raise InputError(f"The nomogram has no {name} “{value}”. It has {listing(scale.index)}.")
        return float(scale[str(value)])
    low, high = scale.index[[0, -1]]
    if not low <= value <= high:
        raise InputError(f"The nomogram covers {name} from {low:g} to {high:g}, not {value:g}.")
    return float(np.interp(value, scale.index, scale))


def round_marks(values: np.ndarray) -> np.ndarray:
    from matplotlib.ticker import MaxNLocator

    locator = MaxNLocator(8, steps=[1, 2, 5, 10], integer=bool((values == values.round()).all()))
    marks = np.asarray(locator.tick_values(values.min(), values.max()))
    return np.array([float(f"{mark:.12g}") for mark in marks])
