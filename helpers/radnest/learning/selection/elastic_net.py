"""L1 and elastic-net logistic regression along a path of strengths (Friedman, Hastie and Tibshirani 2010).

The loss is the class-balanced mean log loss plus
``strength * (l1_ratio * |b|₁ + (1 - l1_ratio) * |b|² / 2)``.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from radnest.compiling import kernel
from radnest.learning.selection.filters import DIGITS, balanced_weights

_PATH = np.geomspace(1, 0.01, 21)
_PATIENCE = 3
_ROUGH, _FINE = 1e-4, 1e-8
_MOST_STEPS, _MOST_SWEEPS, _MOST_HALVINGS = 100, 10_000, 20


class PenalisedLogistic:
    """A fit on some of the rows, which each new strength starts from."""

    def __init__(self, design: np.ndarray, y: np.ndarray, training: np.ndarray, l1_ratio: float) -> None:
        self._design, self._y, self._l1_ratio = design, y.astype(float), l1_ratio
        self._weights = np.zeros(len(y))
        self._weights[training] = balanced_weights(y[training])
        self._penalised = np.arange(len(design)) > 0
        self.coefficients = np.zeros(len(design))
        """The intercept comes first."""
        self.log_odds = np.zeros(len(y))

    def fit(self, strength: float, tolerance: float = _FINE) -> None:
        """Take Newton steps on the columns that are or should be in, until no slope exceeds `tolerance`."""
        l1, l2 = (
            strength * self._l1_ratio * self._penalised,
            strength * (1 - self._l1_ratio) * self._penalised,
        )
        for _ in range(_MOST_STEPS):
            probability = expit(self.log_odds)
            slope = self._design @ (self._weights * (probability - self._y)) + l2 * self.coefficients
            inside = (self.coefficients != 0) | ~self._penalised
            excess = np.where(inside, np.abs(slope + l1 * np.sign(self.coefficients)), np.abs(slope) - l1)
            worst = excess.max()
            if worst <= tolerance:
                return
            active = np.flatnonzero(inside | (excess > 0))
            columns = self._design[active]
            scaled = columns * np.sqrt(self._weights * np.maximum(probability * (1 - probability), 1e-9))
            curvature = scaled @ scaled.T
            curvature.flat[:: len(active) + 1] += l2[active]
            target = self.coefficients[active]
            _descend(curvature, slope[active], l1[active], target, max(worst / 100, tolerance / 10))
            self._approach(active, columns, target, l1[active], l2[active])

    def losses(self) -> np.ndarray:
        """Each row's log loss."""
        return np.logaddexp(0, self.log_odds) - self._y * self.log_odds

    def _approach(
        self, active: np.ndarray, columns: np.ndarray, target: np.ndarray, l1: np.ndarray, l2: np.ndarray
    ) -> None:
        """Move to `target`, or a fraction of the way if the whole step overshoots."""

        def objective(values: np.ndarray) -> float:
            return self._weights @ self.losses() + l1 @ np.abs(values) + l2 @ values**2 / 2

        start = self.coefficients[active]
        before = objective(start)
        for _ in range(_MOST_HALVINGS):
            self.coefficients[active], self.log_odds = target, target @ columns
            if objective(target) <= before + 1e-12:
                return
            target = (target + start) / 2


def with_intercept(x: np.ndarray) -> np.ndarray:
    """The design that `PenalisedLogistic` takes: a row of ones, then a row for each column of `x`."""
    return np.ascontiguousarray(np.vstack([np.ones(len(x)), x.T]))


def strengths(x: np.ndarray, y: np.ndarray, l1_ratio: float) -> np.ndarray:
    """From the weakest penalty that keeps no column down to a hundredth of it, ten steps a decade."""
    return _PATH * np.abs((balanced_weights(y) * (y - 0.5)) @ x).max(initial=0) / l1_ratio


def cross_validated_strength(
    x: np.ndarray, y: np.ndarray, l1_ratio: float, folds: Sequence[np.ndarray]
) -> float:
    """The strength with the least held-out log loss. The search ends after three steps without a gain."""
    design, weights, path = with_intercept(x), balanced_weights(y), strengths(x, y, l1_ratio)
    fits = [(PenalisedLogistic(design, y, ~held_out, l1_ratio), weights * held_out) for held_out in folds]
    best, least = 0, np.inf
    for step, strength in enumerate(path):
        loss = 0.0
        for model, held_out_weights in fits:
            model.fit(strength, _ROUGH)
            loss += held_out_weights @ model.losses()
        if loss < least - 10.0**-DIGITS:
            best, least = step, loss
        if step - best >= _PATIENCE:
            break
    return path[best]


def coefficients_at(x: np.ndarray, y: np.ndarray, l1_ratio: float, strength: float) -> np.ndarray:
    """The columns' coefficients when fitted on all rows. Those within rounding of zero are zero."""
    model = PenalisedLogistic(with_intercept(x), y, np.ones(len(y), dtype=bool), l1_ratio)
    for stronger in strengths(x, y, l1_ratio):
        if stronger > strength:
            model.fit(stronger, _ROUGH)
    model.fit(strength)
    return np.where(np.abs(model.coefficients) > 1e-6, model.coefficients, 0)[1:]


def elastic_net(x: np.ndarray, y: np.ndarray, l1_ratio: float, folds: Sequence[np.ndarray]) -> np.ndarray:
    """The columns that have a coefficient at the cross-validated strength."""
    return np.flatnonzero(coefficients_at(x, y, l1_ratio, cross_validated_strength(x, y, l1_ratio, folds)))


@kernel
def _descend(
    curvature: np.ndarray, slope: np.ndarray, l1: np.ndarray, values: np.ndarray, tolerance: float
) -> None:
    """Minimise a quadratic with an L1 penalty by coordinate descent, updating `values` and `slope`."""
    for _ in range(_MOST_SWEEPS):
        settled = True
        for one in range(len(values)):
            own = curvature[one, one]
            if own <= 0:
                continue
            pull = own * values[one] - slope[one]
            value = (pull - l1[one] if pull > l1[one] else pull + l1[one] if pull < -l1[one] else 0.0) / own
            change = value - values[one]
            if change != 0:
                values[one] = value
                for other in range(len(values)):
                    slope[other] += change * curvature[one, other]
                settled &= -tolerance < change * own < tolerance
        if settled:
            return
