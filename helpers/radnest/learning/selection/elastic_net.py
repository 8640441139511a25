"""L1 and elastic-net logistic regression along a path of strengths (Friedman, Hastie and Tibshirani 2010).

The objective is the class-balanced mean log loss plus a penalty on the coefficients b:

    strength × (l1_ratio × Σ|b| + (1 − l1_ratio) × Σb² / 2)

As in glmnet, Newton's method replaces the loss by a quadratic, and coordinate descent minimises that.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from radnest.compiling import kernel
from radnest.learning.selection.filters import ROUNDING_ERROR, balanced_weights

LASSO = 1.0
"""The `l1_ratio` at which the whole penalty is L1."""

_RELATIVE_STRENGTHS = np.geomspace(1, 0.01, 21)
_STRENGTHS_WITHOUT_GAIN = 3

# The largest slope of the objective that counts as zero: on the way along the path, and in a final fit.
_ROUGH_TOLERANCE = 1e-4
_FINE_TOLERANCE = 1e-8
_LEAST_COEFFICIENT = 1e-6
_LEAST_VARIANCE = 1e-9
_HARMLESS_RISE = 1e-12

_MOST_NEWTON_STEPS = 100
_MOST_SWEEPS = 10_000
_MOST_HALVINGS = 20


def elastic_net(x: np.ndarray, y: np.ndarray, l1_ratio: float, folds: Sequence[np.ndarray]) -> np.ndarray:
    """Give the indices of the columns that have a coefficient at the cross-validated strength.

    Each of `folds` tells for each row whether that fold holds it out.
    """
    strength = cross_validated_strength(x, y, l1_ratio, folds)
    return np.flatnonzero(coefficients_at(x, y, l1_ratio, strength))


def strengths(x: np.ndarray, y: np.ndarray, l1_ratio: float) -> np.ndarray:
    """Give the path: from the weakest penalty that keeps no column to a hundredth of it, ten steps a decade.

    Without columns every probability is ½. A column enters once its slope there exceeds the L1 penalty.
    """
    slopes = (balanced_weights(y) * (y - 0.5)) @ x
    steepest = np.abs(slopes).max(initial=0)
    return _RELATIVE_STRENGTHS * steepest / l1_ratio


def cross_validated_strength(
    x: np.ndarray, y: np.ndarray, l1_ratio: float, folds: Sequence[np.ndarray]
) -> float:
    """Give the strength with the least held-out log loss. The search ends after three without a gain."""
    design = with_intercept(x)
    weights = balanced_weights(y)
    models = [PenalisedLogistic(design, y, ~is_held_out, l1_ratio) for is_held_out in folds]
    held_out_weights = [weights * is_held_out for is_held_out in folds]

    path = strengths(x, y, l1_ratio)
    best_step = 0
    least_loss = np.inf
    for step, strength in enumerate(path):
        loss = 0.0
        for model, fold_weights in zip(models, held_out_weights, strict=True):
            model.fit(strength, _ROUGH_TOLERANCE)
            loss += fold_weights @ model.losses()
        if loss < least_loss - ROUNDING_ERROR:
            best_step = step
            least_loss = loss
        if step - best_step >= _STRENGTHS_WITHOUT_GAIN:
            break
    return path[best_step]


def coefficients_at(x: np.ndarray, y: np.ndarray, l1_ratio: float, strength: float) -> np.ndarray:
    """Give the columns' coefficients when fitted to all rows. Those within rounding of zero are zero."""
    everyone = np.ones(len(y), dtype=bool)
    model = PenalisedLogistic(with_intercept(x), y, everyone, l1_ratio)
    # Coming down the path, with each fit starting from the last, is faster than one fit from nothing.
    for stronger in strengths(x, y, l1_ratio):
        if stronger > strength:
            model.fit(stronger, _ROUGH_TOLERANCE)
    model.fit(strength)
    coefficients = model.coefficients[1:]
    return np.where(np.abs(coefficients) > _LEAST_COEFFICIENT, coefficients, 0)


def with_intercept(x: np.ndarray) -> np.ndarray:
    """Give the design that `PenalisedLogistic` takes, as terms by rows: ones, and then each column of `x`."""
    return np.ascontiguousarray(np.vstack([np.ones(len(x)), x.T]))


class PenalisedLogistic:
    """A penalised regression on some of the rows. Each fit starts from the coefficients of the last one.

    The other rows have a weight of zero, so they get log-odds but have no say in the fit.
    """

    def __init__(self, design: np.ndarray, y: np.ndarray, is_training: np.ndarray, l1_ratio: float) -> None:
        self._design = design
        self._y = y.astype(float)
        self._l1_ratio = l1_ratio
        self._weights = np.zeros(len(y))
        self._weights[is_training] = balanced_weights(y[is_training])
        self._is_penalised = np.arange(len(design)) > 0
        self.coefficients = np.zeros(len(design))
        """One for each term. The intercept comes first, and is not penalised."""
        self.log_odds = np.zeros(len(y))
        """One for each row."""

    def fit(self, strength: float, tolerance: float = _FINE_TOLERANCE) -> None:
        """Take Newton steps until no term breaks the conditions for a minimum by more than `tolerance`."""
        l1 = strength * self._l1_ratio * self._is_penalised
        l2 = strength * (1 - self._l1_ratio) * self._is_penalised
        for _ in range(_MOST_NEWTON_STEPS):
            probability = expit(self.log_odds)
            slope = self._design @ (self._weights * (probability - self._y)) + l2 * self.coefficients

            # At the minimum, the slope of a term in the model is cancelled by that of its L1 penalty, and
            # the slope of a term outside is too small to overcome that penalty (the KKT conditions).
            is_in_model = (self.coefficients != 0) | ~self._is_penalised
            violation_inside = np.abs(slope + l1 * np.sign(self.coefficients))
            violation_outside = np.abs(slope) - l1
            violation = np.where(is_in_model, violation_inside, violation_outside)
            worst_violation = violation.max()
            if worst_violation <= tolerance:
                return

            # Only the terms that are in the model, or should be, take part in the step.
            active = np.flatnonzero(is_in_model | (violation > 0))
            active_design = self._design[active]
            variance = np.maximum(probability * (1 - probability), _LEAST_VARIANCE)
            weighted_design = active_design * np.sqrt(self._weights * variance)
            hessian = weighted_design @ weighted_design.T
            diagonal = slice(None, None, len(active) + 1)
            hessian.flat[diagonal] += l2[active]

            # Far from the minimum, the quadratic is not worth solving exactly.
            descent_tolerance = max(worst_violation / 100, tolerance / 10)
            target = self.coefficients[active]
            _coordinate_descent(hessian, slope[active], l1[active], target, descent_tolerance)
            self._move_towards(target, active, active_design, l1[active], l2[active])

    def losses(self) -> np.ndarray:
        """Give each row's log loss, also for the rows that are held out."""
        return np.logaddexp(0, self.log_odds) - self._y * self.log_odds

    def _move_towards(
        self, target: np.ndarray, active: np.ndarray, design: np.ndarray, l1: np.ndarray, l2: np.ndarray
    ) -> None:
        """Set the `active` coefficients to `target`, halving the step for as long as it overshoots.

        The design and the penalties are those of the active terms.
        """

        def objective(coefficients: np.ndarray) -> float:
            return self._weights @ self.losses() + l1 @ np.abs(coefficients) + l2 @ coefficients**2 / 2

        start = self.coefficients[active]
        objective_before = objective(start)
        for _ in range(_MOST_HALVINGS):
            self.coefficients[active] = target
            self.log_odds = target @ design
            if objective(target) <= objective_before + _HARMLESS_RISE:
                return
            target = (target + start) / 2


@kernel
def _coordinate_descent(
    hessian: np.ndarray, slope: np.ndarray, l1: np.ndarray, coefficients: np.ndarray, tolerance: float
) -> None:
    """Minimise a quadratic plus an L1 penalty, one term at a time, changing `coefficients` and `slope`.

    The quadratic has this `slope` at the given coefficients. The sweeps end when no term's slope has changed
    by as much as `tolerance` through its own move.
    """
    for _ in range(_MOST_SWEEPS):
        is_settled = True
        for term in range(len(coefficients)):
            curvature = hessian[term, term]
            if curvature <= 0:
                continue

            # Soft thresholding: the L1 penalty draws the term's unpenalised minimum towards zero.
            unpenalised = curvature * coefficients[term] - slope[term]
            if unpenalised > l1[term]:
                shrunk = unpenalised - l1[term]
            elif unpenalised < -l1[term]:
                shrunk = unpenalised + l1[term]
            else:
                shrunk = 0.0
            best = shrunk / curvature

            change = best - coefficients[term]
            if change != 0:
                coefficients[term] = best
                for other in range(len(coefficients)):
                    slope[other] += change * hessian[term, other]
                is_settled &= -tolerance < change * curvature < tolerance
        if is_settled:
            return
