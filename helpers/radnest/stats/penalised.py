"""Regression with an elastic-net or a ridge penalty, for any smooth loss.

The elastic net's objective is the loss plus a penalty on the coefficients b:

    strength × (l1_ratio × Σ|b| + (1 − l1_ratio) × Σb² / 2)

As in glmnet (Friedman, Hastie and Tibshirani 2010), Newton's method replaces the loss by a quadratic, and
coordinate descent minimises that. A `design` is terms by rows, and a row's `score` is its linear predictor.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from radnest.compiling import kernel

FINE_TOLERANCE = 1e-8
"""The largest slope of the objective that counts as zero, unless a rougher fit will do."""
_HARMLESS_RISE = 1e-12
_MOST_NEWTON_STEPS = 100
_MOST_SWEEPS = 10_000
_MOST_HALVINGS = 20


class Loss(ABC):
    """How badly the rows' scores fit their outcomes."""

    @abstractmethod
    def value(self, score: np.ndarray) -> float:
        """Give the loss."""

    @abstractmethod
    def slopes(self, score: np.ndarray) -> np.ndarray:
        """Give the loss's derivative with respect to each row's score."""

    @abstractmethod
    def hessian(self, score: np.ndarray, design: np.ndarray) -> np.ndarray:
        """Give its second derivatives with respect to the coefficients of these terms."""


@dataclass(frozen=True, eq=False)
class SquaredLoss(Loss):
    """Half the sum of the squared differences between the scores and the outcomes `y`."""

    y: np.ndarray

    def value(self, score: np.ndarray) -> float:
        return float(((score - self.y) ** 2).sum() / 2)

    def slopes(self, score: np.ndarray) -> np.ndarray:
        return score - self.y

    def hessian(self, score: np.ndarray, design: np.ndarray) -> np.ndarray:
        return design @ design.T


def ridge_coefficients(design: np.ndarray, loss: Loss, prior_variance: float) -> np.ndarray:
    """Minimise the loss plus Σb² / (2 × prior_variance), by L-BFGS, which suits any number of terms."""
    from scipy.optimize import minimize

    def objective_and_slope(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        score = coefficients @ design
        objective = loss.value(score) + coefficients @ coefficients / (2 * prior_variance)
        return objective, design @ loss.slopes(score) + coefficients / prior_variance

    start = np.zeros(len(design))
    return minimize(objective_and_slope, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-11}).x


class ElasticNet:
    """An elastic-net regression. Each fit starts from the coefficients of the last one."""

    def __init__(self, design: np.ndarray, loss: Loss, l1_ratio: float, has_intercept: bool = False) -> None:
        """With `has_intercept`, the first term is not penalised."""
        self._design = design
        self._loss = loss
        self._l1_ratio = l1_ratio
        self._is_penalised = np.arange(len(design)) >= has_intercept
        self.coefficients = np.zeros(len(design))
        """One for each term."""
        self.score = np.zeros(design.shape[1])
        """One for each row."""

    def fit(self, strength: float, tolerance: float = FINE_TOLERANCE) -> None:
        """Take Newton steps until no term breaks the conditions for a minimum by more than `tolerance`."""
        l1 = strength * self._l1_ratio * self._is_penalised
        l2 = strength * (1 - self._l1_ratio) * self._is_penalised
        for _ in range(_MOST_NEWTON_STEPS):
            slope = self._design @ self._loss.slopes(self.score) + l2 * self.coefficients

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
            hessian = self._loss.hessian(self.score, active_design)
            diagonal = slice(None, None, len(active) + 1)
            hessian.flat[diagonal] += l2[active]

            # Far from the minimum, the quadratic is not worth solving exactly.
            descent_tolerance = max(worst_violation / 100, tolerance / 10)
            target = self.coefficients[active]
            _coordinate_descent(hessian, slope[active], l1[active], target, descent_tolerance)
            self._move_towards(target, active, active_design, l1[active], l2[active])

    def _move_towards(
        self, target: np.ndarray, active: np.ndarray, design: np.ndarray, l1: np.ndarray, l2: np.ndarray
    ) -> None:
        """Set the `active` coefficients to `target`, halving the step for as long as it overshoots.

        The design and the penalties are those of the active terms.
        """

        def objective(coefficients: np.ndarray) -> float:
            return self._loss.value(self.score) + l1 @ np.abs(coefficients) + l2 @ coefficients**2 / 2

        start = self.coefficients[active]
        objective_before = objective(start)
        for _ in range(_MOST_HALVINGS):
            self.coefficients[active] = target
            self.score = target @ design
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
