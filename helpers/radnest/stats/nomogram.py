"""A regression as a nomogram, in which each predictor gives points and their total gives the prediction."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit

from radnest.errors import InputError, listing
from radnest.stats.design import is_categorical

_WIDEST_SCALE_POINTS = 100
_MOST_STEPS_ON_A_SCALE = 8
_STEPS_OF_THE_TOTAL = 10_000


@dataclass(frozen=True, eq=False)
class Nomogram:
    """The scales of a nomogram. As in R's `rms`, the predictor with the widest effect spans 100 points."""

    scales: dict[str, pd.Series]
    """For each predictor, the points at each of its marks. The marks are rising numbers, or levels."""
    points_per_unit: float
    """The points for one unit of the linear predictor, such as the log odds."""
    at_zero: float
    """The linear predictor of a patient with no points."""
    inverse_link: Callable[[Any], Any] = expit
    """The rising function that turns a linear predictor into the prediction."""

    @classmethod
    def of(
        cls, intercept: float, effects: Mapping[str, pd.Series], inverse_link: Callable[[Any], Any] = expit
    ) -> Self:
        """Build a nomogram from what each mark of each predictor adds to the linear predictor."""
        widest = max((effect.max() - effect.min() for effect in effects.values()), default=0)
        if not widest > 0:
            raise InputError("A nomogram cannot be drawn, because no predictor changes the prediction.")
        scales = {}
        for name, effect in effects.items():
            scales[name] = (effect - effect.min()) * _WIDEST_SCALE_POINTS / widest
        at_zero = intercept + sum(effect.min() for effect in effects.values())
        return cls(scales, _WIDEST_SCALE_POINTS / widest, at_zero, inverse_link)

    @property
    def most_points(self) -> float:
        """Give the highest total that a patient can reach."""
        return float(sum(scale.max() for scale in self.scales.values()))

    def points(self, patient: Mapping[str, Any]) -> dict[str, float]:
        """Give a patient's points for each predictor. A value that is not on its scale is refused."""
        return {name: _read_scale(name, scale, patient[name]) for name, scale in self.scales.items()}

    def prediction(self, total: Any) -> Any:
        """Give the prediction for a total of points, or for an array of totals."""
        return self.inverse_link(self.at_zero + total / self.points_per_unit)

    def total(self, prediction: Any) -> Any:
        """Give the total at which each prediction is reached, or NaN where no patient's total reaches it."""
        totals = np.linspace(0, self.most_points, _STEPS_OF_THE_TOTAL)
        return np.interp(prediction, self.prediction(totals), totals, left=np.nan, right=np.nan)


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
