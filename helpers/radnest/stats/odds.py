"""Odds ratios from unpenalised logistic regression, on the patients with no missing value."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import optimize, sparse

from radnest.stats.design import Design, identifiable
from radnest.stats.logistic import fit_logistic


@dataclass(frozen=True, eq=False)
class Regression:
    table: pd.DataFrame
    """`predictor`, `level`, `patients`, `events`, `coefficient`, `error`, `ratio`, `low`, `high`, `p`, and
    a `note` that says why a row has no figures."""
    intercept: float
    covariance: np.ndarray
    """Of the coefficients of the design's free terms."""
    design: Design


def regress(
    predictors: pd.DataFrame, outcome: ArrayLike, references: Mapping[str, str] | None = None
) -> Regression:
    """All predictors in one model.

    Patients whom a predictor separates perfectly say nothing about the other coefficients. Those are fitted
    on the rest, which is the limit that R's `glm` approaches. An infinite coefficient is left missing.
    """
    y = np.asarray(outcome, float)
    design = Design.of(predictors, ~np.isnan(y), references)
    y = y[design.rows]
    scores, mean, scale = design.standardised()
    x = np.column_stack([np.ones(len(y)), scores])
    mixed = ~_separated(x, y)
    kept, estimable = identifiable(x[mixed])
    beta, covariance = np.zeros(x.shape[1]), np.zeros((x.shape[1], x.shape[1]))
    if len(kept):
        beta[kept], hessian = fit_logistic(x[mixed][:, kept], y[mixed])
        covariance[np.ix_(kept, kept)] = np.linalg.pinv(hessian)
    unit = np.where(estimable[1:] & np.isfinite(beta[1:]), scale, np.nan)
    slopes, covariance = beta[1:] / unit, covariance[1:, 1:] / np.outer(unit, unit)
    table = design.ratios(y, slopes, np.sqrt(np.diag(covariance)))
    return Regression(table, float(beta[0] - slopes @ mean), covariance, design)


def univariate_odds_ratios(
    predictors: pd.DataFrame, outcome: ArrayLike, references: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """Each predictor alone, on all the patients who have it. The columns are those of `Regression.table`."""
    tables = [regress(predictors[[name]], outcome, references).table for name in predictors]
    return pd.concat(tables, ignore_index=True)


def _separated(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The rows that some direction of the coefficients fits ever better, while fitting no row worse."""
    rows, columns = x.shape
    margins = optimize.linprog(
        np.r_[np.zeros(columns), -np.ones(rows)],
        A_ub=sparse.hstack([sparse.csr_array(x * (1 - 2 * y)[:, None]), sparse.eye(rows)]),
        b_ub=np.zeros(rows),
        bounds=[(None, None)] * columns + [(0, 1)] * rows,
    )
    return margins.x[columns:] > 0.5 if margins.success else np.zeros(rows, bool)
