"""Variance inflation factors. A predictor with several levels gets Fox and Monette's generalised one."""

import numpy as np
import pandas as pd

from radnest.stats.design import identifiable
from radnest.stats.odds import Regression


def variance_inflation(regression: Regression) -> pd.DataFrame:
    """By predictor: `freedom`; `vif_glm`, from the fitted model's covariance, as R's `car::vif` gives; and
    `vif_ols`, from the predictors alone, as SPSS and statsmodels give. Infinite for a repeated predictor."""
    design = regression.design
    owners = design.terms["predictor"].to_numpy()[design.free]
    scores = design.standardised()[0]
    kept, unrepeated = identifiable(scores)
    fitted = np.flatnonzero(np.isfinite(np.diag(regression.covariance)))
    covariance = regression.covariance[np.ix_(fitted, fitted)]
    rows = {}
    for name in design.terms["predictor"].unique():
        own = owners == name
        glm = _generalised(covariance, own[fitted])
        ols = _generalised(scores[:, kept].T @ scores[:, kept], own[kept])
        rows[name] = (own.sum(), glm, ols) if unrepeated[own].all() else (own.sum(), np.inf, np.inf)
    return pd.DataFrame.from_dict(rows, orient="index", columns=["freedom", "vif_glm", "vif_ols"])


def _generalised(covariance: np.ndarray, own: np.ndarray) -> float:
    if not own.any():
        return np.nan
    spread = np.sqrt(np.diag(covariance))
    correlation = covariance / np.outer(spread, spread)
    inside, outside = (np.linalg.slogdet(correlation[np.ix_(part, part)])[1] for part in (own, ~own))
    return float(np.exp(inside + outside - np.linalg.slogdet(correlation)[1]))
