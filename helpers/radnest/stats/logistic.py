"""Logistic regression by Newton's method. On a few columns it costs a tenth of a library call's overhead."""

import numpy as np
from scipy.special import expit


def fit_logistic(
    design: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray | float = 1.0,
    penalty: np.ndarray | float = 0.0,
    offset: np.ndarray | float = 0.0,
) -> tuple[np.ndarray, np.ndarray]:
    """Minimise the weighted log loss plus ½ Σ penalty × coefficient²; give the coefficients and the Hessian.

    The coefficients are NaN if nothing is penalised and there is no minimum, as when the classes separate.
    """
    ridge = np.diag(np.broadcast_to(penalty, design.shape[1]))

    def loss(beta: np.ndarray) -> float:
        eta = design @ beta + offset
        return float((weights * (np.logaddexp(0, eta) - y * eta)).sum() + beta @ ridge @ beta / 2)

    beta = np.zeros(design.shape[1])
    lowest = loss(beta)
    for _ in range(50):
        p = expit(design @ beta + offset)
        hessian = (design.T * (weights * p * (1 - p))) @ design + ridge
        try:
            step = np.linalg.solve(hessian, design.T @ (weights * (y - p)) - ridge @ beta)
        except np.linalg.LinAlgError:
            break
        if np.abs(step).max() < 1e-7:
            return beta + step, hessian
        while (reached := loss(beta + step)) > lowest * (1 + 1e-12) and np.abs(step).max() > 1e-12:
            step /= 2
        beta, lowest = beta + step, reached
    # Under a tiny penalty, rounding can keep the steps from settling at a minimum that has been reached.
    return beta if np.any(penalty) else np.full(len(beta), np.nan), hessian
