"""A logistic model's C-index, corrected for having been measured on the patients that it was fitted to."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from radnest.stats.auc import auc
from radnest.stats.design import DesignMatrix
from radnest.stats.logistic import fit_logistic

# A ridge penalty that changes no ranking, but keeps the fit finite if a resample separates or lacks a level.
_TINY_PENALTY = 1e-6


class CorrectedCIndex(NamedTuple):
    """The C-index on the fitted patients, how much that flatters the model, and the difference."""

    apparent: float
    optimism: float
    corrected: float


def corrected_c_index(
    predictors: pd.DataFrame,
    outcome: ArrayLike,
    resamples: int = 1000,
    seed: int = 0,
    patients: ArrayLike | None = None,
) -> CorrectedCIndex:
    """Correct the C-index by Harrell's bootstrap. For a yes/no outcome, the C-index is the AUC.

    The model is refitted on each resample. Its optimism is how much better that fit does on the resample
    than on the original rows, on average. The rows of one of the `patients` are drawn together.

    This corrects for fitting these coefficients only. It does not correct for choosing the predictors, or
    for a score that was learned from the same patients. All is NaN if only one outcome occurs.
    """
    y = np.asarray(outcome, float)
    design = DesignMatrix.from_table(predictors, ~np.isnan(y))
    y = y[design.rows]
    if not 0 < y.sum() < len(y):
        return CorrectedCIndex(np.nan, np.nan, np.nan)
    z_scores, _, _ = design.standardised()
    x = np.column_stack([np.ones(len(y)), z_scores])
    patient_of_row = design.patient_numbers(patients)
    patient_count = patient_of_row.max() + 1

    random = np.random.default_rng(seed)
    optimisms = []
    for _ in range(resamples):
        drawn_patients = random.integers(patient_count, size=patient_count)
        copies = np.bincount(drawn_patients, minlength=patient_count)[patient_of_row]
        has_both_outcomes = 0 < copies @ y < copies.sum()
        if not has_both_outcomes:
            continue
        score = _fit_and_score(x, y, copies)
        if np.isfinite(score).all():
            on_resample = auc(y.repeat(copies), score.repeat(copies))
            optimisms.append(on_resample - auc(y, score))

    apparent = auc(y, _fit_and_score(x, y, np.ones(len(y))))
    if not optimisms:
        return CorrectedCIndex(apparent, np.nan, np.nan)
    optimism = float(np.mean(optimisms))
    return CorrectedCIndex(apparent, optimism, apparent - optimism)


def _fit_and_score(x: np.ndarray, y: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """Fit on that many copies of each row, and give every row's log odds."""
    coefficients, _ = fit_logistic(x, y, copies, _TINY_PENALTY)
    # Equal rows must tie exactly, which a matrix product does not promise.
    return (x * coefficients).sum(axis=1)
