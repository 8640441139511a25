"""Logistic regression by Newton's method.

Selection, calibration and the bootstrap fit thousands of small regressions. On a few columns, this costs a
tenth of the overhead of a library's call.
"""

import numpy as np
from scipy.special import expit

_MOST_ITERATIONS = 50
# The fit has converged when no coefficient would move by this much.
_CONVERGED_STEP = 1e-7
_SMALLEST_STEP = 1e-12
# The loss may rise by this fraction through rounding alone.
_LOSS_ROUNDING = 1e-12


def fit_logistic(
    design: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray | float = 1.0,
    penalty: np.ndarray | float = 0.0,
    offset: np.ndarray | float = 0.0,
) -> tuple[np.ndarray, np.ndarray]:
    """Minimise the weighted log loss plus ½ Σ penalty × coefficient²; give the coefficients and the Hessian.

    `design` is rows by columns, and needs a column of ones if an intercept is wanted. `weights` and `offset`
    are by row, and `penalty` is by column. The offset is added to the log odds without a coefficient.

    The coefficients are NaN if nothing is penalised and there is no minimum, as when the classes separate.
    """
    column_count = design.shape[1]
    ridge = np.diag(np.broadcast_to(penalty, column_count))

    def loss_at(coefficients: np.ndarray) -> float:
        log_odds = design @ coefficients + offset
        log_loss = (weights * (np.logaddexp(0, log_odds) - y * log_odds)).sum()
        return float(log_loss + coefficients @ ridge @ coefficients / 2)

    coefficients = np.zeros(column_count)
    loss = loss_at(coefficients)
    for _ in range(_MOST_ITERATIONS):
        probability = expit(design @ coefficients + offset)
        downhill = design.T @ (weights * (y - probability)) - ridge @ coefficients
        hessian = (design.T * (weights * probability * (1 - probability))) @ design + ridge
        try:
            step = np.linalg.solve(hessian, downhill)
        except np.linalg.LinAlgError:
            break
        if np.abs(step).max() < _CONVERGED_STEP:
            return coefficients + step, hessian

        # A step that overshoots is halved until the loss no longer rises.
        new_loss = loss_at(coefficients + step)
        while new_loss > loss * (1 + _LOSS_ROUNDING) and np.abs(step).max() > _SMALLEST_STEP:
            step /= 2
            new_loss = loss_at(coefficients + step)
        coefficients = coefficients + step
        loss = new_loss

    if np.any(penalty):
        # Under a tiny penalty, rounding can keep the steps from settling at a minimum that has been reached.
        return coefficients, hessian
    return np.full(column_count, np.nan), hessian
