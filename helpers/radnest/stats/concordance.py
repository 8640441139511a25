"""How much a logistic model's C owes to having been fitted on the same patients."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from radnest.stats.auc import auc
from radnest.stats.design import Design
from radnest.stats.logistic import fit_logistic

_NEARLY_NONE = 1e-6
"""A ridge that changes no ranking, but keeps the fit finite when a resample separates or lacks a level."""


class Corrected(NamedTuple):
    apparent: float
    optimism: float
    corrected: float


def corrected_c(
    predictors: pd.DataFrame,
    outcome: ArrayLike,
    resamples: int = 1000,
    seed: int = 0,
    patients: ArrayLike | None = None,
) -> Corrected:
    """Harrell's bootstrap: refit on each resample, and see how much worse that fit does on the original.

    It corrects for fitting these coefficients only. It does not correct for choosing the predictors, or for
    a score that was learned from the same patients. Rows of one of the `patients` are drawn together.
    """
    y = np.asarray(outcome, float)
    design = Design.of(predictors, ~np.isnan(y), None)
    y = y[design.rows]
    if not 0 < y.sum() < len(y):
        return Corrected(np.nan, np.nan, np.nan)
    x = np.column_stack([np.ones(len(y)), design.standardised()[0]])
    owner = np.arange(len(y)) if patients is None else pd.factorize(np.asarray(patients)[design.rows])[0]

    def scores(weights: np.ndarray) -> np.ndarray:
        return (x * fit_logistic(x, y, weights, _NEARLY_NONE)[0]).sum(axis=1)  # Equal rows must tie exactly.

    random, count = np.random.default_rng(seed), owner.max() + 1
    gaps = []
    for _ in range(resamples):
        drawn = np.bincount(random.integers(count, size=count), minlength=count)[owner]
        if 0 < drawn @ y < drawn.sum() and np.isfinite(score := scores(drawn)).all():
            gaps.append(auc(y.repeat(drawn), score.repeat(drawn)) - auc(y, score))
    apparent, optimism = auc(y, scores(np.ones(len(y)))), float(np.mean(gaps)) if gaps else np.nan
    return Corrected(apparent, optimism, apparent - optimism)
