"""Variance inflation factors (VIF), which say how far the other predictors of a regression repeat one."""

import numpy as np
import pandas as pd

from radnest.stats.design import identifiable_columns
from radnest.stats.odds import Regression


def variance_inflation(regression: Regression) -> pd.DataFrame:
    """Give a table of VIFs with a row for each predictor.

    - `freedom` is the predictor's number of coefficients.
    - `vif_glm` comes from the fitted model's covariance, as in R's `car::vif`.
    - `vif_ols` comes from the predictors alone, as in SPSS and statsmodels.

    Both are infinite for a predictor that the others repeat exactly. A predictor with several levels gets
    the generalised VIF.
    """
    design = regression.design
    predictor_of_term = design.terms["predictor"].to_numpy()[design.free]

    z_scores, _, _ = design.standardised()
    spanning, is_identifiable = identifiable_columns(z_scores)
    cross_products = z_scores[:, spanning].T @ z_scores[:, spanning]

    estimated = np.flatnonzero(np.isfinite(np.diag(regression.covariance)))
    covariance = regression.covariance[np.ix_(estimated, estimated)]

    rows = {}
    for name in design.terms["predictor"].unique():
        is_own = predictor_of_term == name
        if is_identifiable[is_own].all():
            from_model = _generalised_vif(covariance, is_own[estimated])
            from_predictors = _generalised_vif(cross_products, is_own[spanning])
            rows[name] = (is_own.sum(), from_model, from_predictors)
        else:
            rows[name] = (is_own.sum(), np.inf, np.inf)
    return pd.DataFrame.from_dict(rows, orient="index", columns=["freedom", "vif_glm", "vif_ols"])


def _generalised_vif(covariance: np.ndarray, is_own: np.ndarray) -> float:
    """Give det(R own) × det(R others) / det(R), where R is the correlation matrix (Fox and Monette 1992)."""
    if not is_own.any():
        return np.nan
    deviations = np.sqrt(np.diag(covariance))
    correlation = covariance / np.outer(deviations, deviations)
    log_own = np.linalg.slogdet(correlation[np.ix_(is_own, is_own)]).logabsdet
    log_others = np.linalg.slogdet(correlation[np.ix_(~is_own, ~is_own)]).logabsdet
    log_whole = np.linalg.slogdet(correlation).logabsdet
    return float(np.exp(log_own + log_others - log_whole))
