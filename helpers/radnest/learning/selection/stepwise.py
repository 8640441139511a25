"""Stepwise logistic regression by likelihood-ratio tests."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import orth
from scipy.special import chdtrc

from radnest.learning.selection.filters import smallest_first
from radnest.learning.selection.table import SelectionTable, join_columns
from radnest.protocol.selection import StepwiseStep
from radnest.stats.logistic import fit_logistic

_PENALTY = 1e-4
"""Too small to move a p value, and enough to keep a fit finite when a predictor separates the classes."""
_LEAST_SINGULAR_VALUE = 1e-9
"""A direction of the design that is smaller than this, relative to the largest, is only rounding."""


def select_stepwise(table: SelectionTable, step: StepwiseStep) -> np.ndarray:
    """Give the columns of the predictors that enter the regression and stay, in the order of their entry.

    In each turn the worst predictor leaves if it is no longer significant, and otherwise the best one outside
    enters if it is. The search ends when a turn changes nothing, or leads back to an earlier model.
    """
    predictors = table.predictors()
    tests = _LikelihoodRatioTests(table, predictors)
    inside: list[int] = []
    models_seen = set()
    while frozenset(inside) not in models_seen:
        model = frozenset(inside)
        models_seen.add(model)

        if len(inside) > step.at_least:
            p = tests.p_values(model, inside)
            if p.max() > step.leave_p:
                worst = smallest_first(p)[-1]
                inside.pop(worst)
                continue

        outside = [predictor for predictor in range(len(predictors)) if predictor not in model]
        if outside:
            p = tests.p_values(model, outside)
            if p.min() < step.enter_p or len(inside) < step.at_least:
                best = smallest_first(p)[0]
                inside.append(outside[best])
    return join_columns([predictors[predictor] for predictor in inside])


class _RegressionFit(NamedTuple):
    deviance: float
    parameters: int
    """The rank of the design, with its intercept."""


class _LikelihoodRatioTests:
    """Compares regressions on sets of predictors, and fits each set only once."""

    def __init__(self, table: SelectionTable, predictors: list[np.ndarray]) -> None:
        self._table = table
        self._predictors = predictors
        self._fits: dict[frozenset[int], _RegressionFit] = {}

    def p_values(self, model: frozenset[int], tested: list[int]) -> np.ndarray:
        """Give, for each tested predictor, the p value of the model with it against the model without it.

        A categorical predictor is tested as a whole, on its degrees of freedom. One that adds no degree of
        freedom, such as a copy of a predictor in the model, gets a p value of 1.
        """
        p = np.ones(len(tested))
        for position, predictor in enumerate(tested):
            smaller = self._fit(model - {predictor})
            larger = self._fit(model | {predictor})
            degrees_of_freedom = larger.parameters - smaller.parameters
            if degrees_of_freedom > 0:
                chi_squared = max(smaller.deviance - larger.deviance, 0)
                p[position] = chdtrc(degrees_of_freedom, chi_squared)
        return p

    def _fit(self, model: frozenset[int]) -> _RegressionFit:
        if model not in self._fits:
            columns = join_columns([self._predictors[predictor] for predictor in sorted(model)])
            self._fits[model] = _fit_regression(self._table.x[:, columns], self._table.y)
        return self._fits[model]


def _fit_regression(x: np.ndarray, y: np.ndarray) -> _RegressionFit:
    """Fit on an orthogonal basis, so that a full set of indicators or a copied column does no harm."""
    design = np.column_stack([np.ones(len(y)), x])
    basis = orth(design, rcond=_LEAST_SINGULAR_VALUE) * np.sqrt(len(y))
    # An event's row with its signs turned round is a non-event with the same likelihood. With no event
    # left, the loss of a near-perfect fit is not lost in a subtraction.
    mirrored = basis * (1 - 2 * y[:, None])
    coefficients, _ = fit_logistic(mirrored, np.zeros_like(y), penalty=_PENALTY)
    losses = np.logaddexp(0, mirrored @ coefficients)
    return _RegressionFit(deviance=2 * float(losses.sum()), parameters=basis.shape[1])
