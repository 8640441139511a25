"""Odds ratios from logistic regression without a penalty, on the rows that have no missing value."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import optimize, sparse
from scipy.special import expit, ndtr

from radnest.stats.design import DesignMatrix, identifiable_columns
from radnest.stats.intervals import Z95
from radnest.stats.logistic import fit_logistic

# The notes that say why a term has no figures.
REFERENCE = "reference"
SEPARATES = "cannot be estimated: it separates the outcomes, as when a level has no events"
REDUNDANT = "cannot be estimated: it does not vary, or other predictors repeat it"


@dataclass(frozen=True, eq=False)
class Regression:
    """A fitted logistic regression."""

    table: pd.DataFrame
    """A row for each term: `predictor`, `level`, `patients` and `events` (both count rows), `coefficient`,
    its standard `error`, the odds `ratio` with the 95% interval from `low` to `high`, `p`, and a `note` that
    says why a row has no figures. A numeric predictor's ratio is for one unit."""
    intercept: float
    covariance: np.ndarray
    """The covariance of the free terms' coefficients if rows were independent. VIFs are defined by it."""
    design: DesignMatrix


def fit_odds_ratios(
    predictors: pd.DataFrame,
    outcome: ArrayLike,
    references: Mapping[str, str] | None = None,
    patients: ArrayLike | None = None,
) -> Regression:
    """Fit all predictors in one model, and give their odds ratios with Wald's intervals.

    `references` may name a predictor's reference level. `patients` gives each row's patient, by position. If
    some patient has several rows, the errors, intervals and p values are cluster-robust, as those of
    statsmodels' `Logit.fit(cov_type="cluster")`. The odds ratios themselves are the same either way.

    Rows whose outcome a predictor separates perfectly say nothing about the other coefficients. Those are
    fitted on the remaining rows, which is the limit that R's `glm` approaches. An infinite coefficient is
    left missing.
    """
    y = np.asarray(outcome, float)
    design = DesignMatrix.from_table(predictors, ~np.isnan(y), references)
    y = y[design.rows]
    patient_of_row = design.patient_numbers(patients)
    is_clustered = len(np.unique(patient_of_row)) < len(y)

    z_scores, mean, scale = design.standardised()
    x = np.column_stack([np.ones(len(y)), z_scores])
    informative = ~_separated_rows(x, y)
    fitted, is_identifiable = identifiable_columns(x[informative])

    term_count = x.shape[1]
    coefficients = np.zeros(term_count)
    covariance = np.zeros((term_count, term_count))
    variances = np.zeros(term_count)
    if len(fitted) > 0:
        fitted_x = x[informative][:, fitted]
        coefficients[fitted], hessian = fit_logistic(fitted_x, y[informative])
        inverse_hessian = np.linalg.pinv(hessian)
        covariance[np.ix_(fitted, fitted)] = inverse_hessian
        if is_clustered:
            residuals = y[informative] - expit(fitted_x @ coefficients[fitted])
            gradients = fitted_x * residuals[:, None]
            variances[fitted] = _clustered_variances(gradients, inverse_hessian, patient_of_row[informative])
        else:
            variances[fitted] = np.diag(inverse_hessian)

    # Drop the intercept, and go back from z-scores to units. A scale of NaN blanks what has no estimate.
    has_estimate = is_identifiable[1:] & np.isfinite(coefficients[1:])
    scale = np.where(has_estimate, scale, np.nan)
    slopes = coefficients[1:] / scale
    errors = np.sqrt(variances[1:] / scale**2)
    table = _ratio_table(design, y, slopes, errors)
    intercept = float(coefficients[0] - slopes @ mean)
    return Regression(table, intercept, covariance[1:, 1:] / np.outer(scale, scale), design)


def univariate_odds_ratios(
    predictors: pd.DataFrame,
    outcome: ArrayLike,
    references: Mapping[str, str] | None = None,
    patients: ArrayLike | None = None,
) -> pd.DataFrame:
    """Fit each predictor alone, on all rows that have it. The columns are those of `Regression.table`."""
    tables = [fit_odds_ratios(predictors[[name]], outcome, references, patients).table for name in predictors]
    return pd.concat(tables, ignore_index=True)


def _clustered_variances(
    gradients: np.ndarray, inverse_hessian: np.ndarray, patient_of_row: np.ndarray
) -> np.ndarray:
    """Give the coefficients' sandwich variances, from each row's gradient of the log likelihood.

    They carry the small-sample factor G / (G - 1) × (n - 1) / (n - k), for G patients, n rows and k
    coefficients. They are NaN unless there are more patients than coefficients, since the fit then leaves
    no variation between patients from which to estimate them.
    """
    from statsmodels.stats.sandwich_covariance import cov_cluster

    coefficient_count = gradients.shape[1]
    if len(np.unique(patient_of_row)) <= coefficient_count:
        return np.full(coefficient_count, np.nan)
    return np.diag(cov_cluster((gradients, inverse_hessian), patient_of_row))


def _separated_rows(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Find the rows that some direction of the coefficients fits ever better, while fitting no row worse.

    A linear programme looks for that direction. It gives each row a margin from 0 to 1, no larger than the
    distance by which the row lies on its outcome's side, and maximises their sum. The direction can be
    stretched at will, so every margin ends at 0 or 1.
    """
    row_count, column_count = x.shape
    towards_wrong_side = x * (1 - 2 * y)[:, None]
    # The unknowns are the direction, and then the margins.
    solution = optimize.linprog(
        np.concatenate([np.zeros(column_count), -np.ones(row_count)]),
        A_ub=sparse.hstack([sparse.csr_array(towards_wrong_side), sparse.eye(row_count)]),
        b_ub=np.zeros(row_count),
        bounds=[(None, None)] * column_count + [(0, 1)] * row_count,
    )
    if not solution.success:
        return np.zeros(row_count, bool)
    margins = solution.x[column_count:]
    return margins > 0.5


@np.errstate(over="ignore")
def _ratio_table(design: DesignMatrix, y: np.ndarray, slopes: np.ndarray, errors: np.ndarray) -> pd.DataFrame:
    """Build `Regression.table` from the free terms' coefficients and standard errors."""
    term_count = len(design.terms)
    coefficient = np.zeros(term_count)
    coefficient[design.free] = slopes
    error = np.full(term_count, np.nan)
    error[design.free] = errors

    z_scores, _, _ = design.standardised()
    _, is_identifiable = identifiable_columns(z_scores)
    why_missing = np.where(is_identifiable, SEPARATES, REDUNDANT)
    notes = np.full(term_count, REFERENCE, object)
    notes[design.free] = np.where(np.isnan(slopes), why_missing, "")

    # A numeric predictor counts every row, and a level only its own.
    is_numeric = design.terms["level"].to_numpy() == ""
    counts_for_term = np.where(is_numeric, 1, design.values)
    return design.terms[["predictor", "level"]].assign(
        patients=counts_for_term.sum(axis=0).astype(int),
        events=(y @ counts_for_term).astype(int),
        coefficient=coefficient,
        error=error,
        ratio=np.exp(coefficient),
        low=np.exp(coefficient - Z95 * error),
        high=np.exp(coefficient + Z95 * error),
        p=2 * ndtr(-np.abs(coefficient / error)),
        note=notes,
    )
