"""Hazard ratios from Cox's model, on the patients with no missing value."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import optimize

from radnest.errors import InputError
from radnest.stats.design import Design, identifiable
from radnest.stats.survival import follow_up

_UNBOUNDED = 50
"""A standard error per SD beyond this marks a coefficient on its way to infinity."""


def hazard_ratios(
    predictors: pd.DataFrame,
    time: ArrayLike,
    event: ArrayLike,
    references: Mapping[str, str] | None = None,
    ties: Literal["efron", "breslow"] = "efron",
) -> pd.DataFrame:
    """All predictors in one model. The columns are those of `odds.Regression.table`."""
    times, events, known = follow_up(time, event)
    design = Design.of(predictors, known, references)
    times, events = times[design.rows], events[design.rows]
    if not events.any():
        raise InputError("Hazard ratios need events, and no patient with all these predictors has had one.")
    scores, _, scale = design.standardised()
    kept, estimable = identifiable(scores)
    beta, error = np.full((2, len(scale)), np.nan)
    if len(kept):
        beta[kept], error[kept] = _fit(scores[:, kept], times, events, ties)
    unit = np.where(estimable & (error < _UNBOUNDED), scale, np.nan)
    return design.ratios(events.astype(float), beta / unit, error / unit)


def _fit(x: np.ndarray, times: np.ndarray, events: np.ndarray, ties: str) -> tuple[np.ndarray, np.ndarray]:
    from statsmodels.duration.hazard_regression import PHReg

    model = PHReg(times, x, events.astype(int), ties=ties)
    with np.errstate(all="ignore"):
        # `model.fit` takes whole Newton steps, which overshoot when a rare level has a strong effect.
        best = optimize.minimize(
            lambda beta: -model.loglike(beta),
            np.zeros(x.shape[1]),
            jac=lambda beta: -model.score(beta),
            method="BFGS",
            options={"gtol": 1e-8},
        )
        information = -model.hessian(best.x) + 1e-10 * np.eye(x.shape[1])
        return best.x, np.sqrt(np.diag(np.linalg.inv(information)))
