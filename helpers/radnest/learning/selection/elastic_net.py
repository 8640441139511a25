"""L1 and elastic-net logistic regression along a path of strengths (Friedman, Hastie and Tibshirani 2010).

The loss is the class-balanced mean log loss. `stats.penalised` has the penalty and the method.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from radnest.learning.selection.filters import ROUNDING_ERROR, balanced_weights
from radnest.stats.penalised import ElasticNet, Loss

LASSO = 1.0
"""The `l1_ratio` at which the whole penalty is L1."""

_RELATIVE_STRENGTHS = np.geomspace(1, 0.01, 21)
_STRENGTHS_WITHOUT_GAIN = 3

_ROUGH_TOLERANCE = 1e-4
"""The largest slope of the objective that counts as zero on the way along the path."""
_LEAST_COEFFICIENT = 1e-6
_LEAST_VARIANCE = 1e-9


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


class PenalisedLogistic(ElasticNet):
    """A penalised logistic regression on some of the rows. Its intercept comes first.

    The other rows have a weight of zero, so they get log-odds but have no say in the fit.
    """

    def __init__(self, design: np.ndarray, y: np.ndarray, is_training: np.ndarray, l1_ratio: float) -> None:
        weights = np.zeros(len(y))
        weights[is_training] = balanced_weights(y[is_training])
        self._log_loss = _LogLoss(y.astype(float), weights)
        super().__init__(design, self._log_loss, l1_ratio, has_intercept=True)

    def losses(self) -> np.ndarray:
        """Give each row's log loss, also for the rows that are held out."""
        return self._log_loss.of_each_row(self.score)


@dataclass(frozen=True, eq=False)
class _LogLoss(Loss):
    """The weighted log loss of scores that are log-odds."""

    y: np.ndarray
    weights: np.ndarray

    def of_each_row(self, score: np.ndarray) -> np.ndarray:
        return np.logaddexp(0, score) - self.y * score

    def value(self, score: np.ndarray) -> float:
        return self.weights @ self.of_each_row(score)

    def slopes(self, score: np.ndarray) -> np.ndarray:
        return self.weights * (expit(score) - self.y)

    def hessian(self, score: np.ndarray, design: np.ndarray) -> np.ndarray:
        probability = expit(score)
        variance = np.maximum(probability * (1 - probability), _LEAST_VARIANCE)
        weighted_design = design * np.sqrt(self.weights * variance)
        return weighted_design @ weighted_design.T
