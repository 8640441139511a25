"""Stepwise logistic regression by likelihood-ratio tests."""

from functools import cache

import numpy as np
from scipy.linalg import orth
from scipy.special import chdtrc

from radnest.learning.selection.filters import smallest_first
from radnest.learning.selection.table import SelectionTable, joined
from radnest.protocol.selection import StepwiseStep
from radnest.stats.logistic import fit_logistic

_PENALTY = 1e-4
"""Too small to move a p value, and enough to keep a fit finite when a predictor separates the classes."""


def select_stepwise(table: SelectionTable, step: StepwiseStep) -> np.ndarray:
    """Predictors in order of entry. A categorical one is tested as a whole, on its degrees of freedom."""
    predictors = table.predictors()

    @cache
    def fit(model: frozenset[int]) -> tuple[float, int]:
        return _deviance_and_rank(table.x[:, joined([predictors[one] for one in sorted(model)])], table.y)

    def p_values(model: frozenset[int], tested: list[int]) -> np.ndarray:
        gain, freedom = np.transpose([np.subtract(fit(model - {one}), fit(model | {one})) for one in tested])
        return np.where(freedom < 0, chdtrc(np.maximum(-freedom, 1), np.maximum(gain, 0)), 1)

    inside: list[int] = []
    visited = set()
    while (model := frozenset(inside)) not in visited:
        visited.add(model)
        if len(inside) > step.at_least and (p := p_values(model, inside)).max() > step.leave_p:
            inside.pop(smallest_first(p)[-1])
        elif outside := [one for one in range(len(predictors)) if one not in model]:
            p = p_values(model, outside)
            if p.min() < step.enter_p or len(inside) < step.at_least:
                inside.append(outside[smallest_first(p)[0]])
    return joined([predictors[one] for one in inside])


def _deviance_and_rank(x: np.ndarray, y: np.ndarray) -> tuple[float, int]:
    """Fitted on an orthogonal basis, so that a full set of indicators or a copied column does no harm."""
    basis = orth(np.column_stack([np.ones(len(y)), x]), rcond=1e-9) * np.sqrt(len(y))
    # With class 1 mirrored, the loss of a near-perfect fit is not lost in a subtraction.
    mirrored = basis * (1 - 2 * y[:, None])
    log_odds = mirrored @ fit_logistic(mirrored, 0 * y, penalty=_PENALTY)[0]
    return 2 * float(np.logaddexp(0, log_odds).sum()), basis.shape[1]
