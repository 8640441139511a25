"""Whether a cohort's statistics lie too close to known ones for it to be another sample of patients.

Two samples from one population differ by chance, and samples from two populations differ by more. Only the
same patients differ by much less. So this is a test in the lower tail of a distance.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

_RESAMPLES = 300
_SEED = 0
_LEAST_SPREAD = 1e-9
_BOUND_PARAMETERS = np.geomspace(1e-2, 1e4, 200)
"""Chernoff's bound holds for any positive parameter. The best of these is taken."""


def centred_ranks(values: np.ndarray) -> np.ndarray:
    """Give each value's rank within its column, on a scale from −1 to 1. A missing value gets 0."""
    is_known = np.isfinite(values)
    ranks = pd.DataFrame(np.where(is_known, values, np.nan)).rank().to_numpy()
    known_counts = np.maximum(is_known.sum(axis=0), 1)
    return np.where(is_known, (2 * ranks - 1) / known_counts - 1, 0)


def correlation_matrix(values: np.ndarray) -> np.ndarray:
    """Give Pearson's correlations between the columns, with 0 for a column that does not vary."""
    centred = values - values.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    scaled = centred / np.where(lengths > _LEAST_SPREAD, lengths, np.inf)
    return scaled.T @ scaled


def unrelated_columns(numbers: pd.DataFrame, most: int, highest_correlation: float) -> list[str]:
    """Choose up to `most` columns, of which no two have a rank correlation above the limit.

    Columns with many different values come first. Among them, those with a wide spread come first, since they
    lose least when a sheet is rounded.
    """
    spread = numbers.quantile(0.75) - numbers.quantile(0.25)
    distinct = numbers.nunique()
    merits = pd.DataFrame({"distinct": distinct.clip(upper=len(numbers) // 2), "spread": spread})
    merits = merits[distinct > 1].sort_values(["distinct", "spread"], ascending=False)
    ranks = centred_ranks(numbers[merits.index].to_numpy(float))

    chosen: list[int] = []
    for candidate in range(len(merits)):
        with_the_chosen = correlation_matrix(ranks[:, [candidate, *chosen]])[0, 1:]
        if np.all(np.abs(with_the_chosen) <= highest_correlation):
            chosen.append(candidate)
        if len(chosen) == most:
            break
    return list(merits.index[chosen])


def chance_of_being_so_close(
    statistics_of: Callable[[np.ndarray], np.ndarray],
    values: np.ndarray,
    patients: np.ndarray,
    known: np.ndarray,
    known_rows: int,
) -> float:
    """Give an upper bound on the chance that other patients would come this close to the known statistics.

    `values` has the new cohort's rows, and `patients` numbers each row's patient. `known` is what
    `statistics_of` gave for the earlier cohort, which had `known_rows` rows.

    The distance is the sum of the squared differences, each in units of its standard error. Between two
    samples of one population it is a sum of χ² variables, weighted by the eigenvalues of the statistics'
    correlation matrix. Both that matrix and the standard errors come from resampling the new patients.
    """
    resampled = _resample(statistics_of, values, patients)
    spread = resampled.std(axis=0)
    varies = spread > _LEAST_SPREAD
    if not varies.any():
        return 1.0
    standard_errors = spread[varies] * np.sqrt(1 + len(values) / known_rows)
    differences = (statistics_of(values) - known)[varies]
    distance = np.sum((differences / standard_errors) ** 2)

    # Counts can be equal by chance. So no statistic is taken to be closer than one patient's part in it.
    distance += varies.sum() / len(np.unique(patients))

    weights = np.linalg.eigvalsh(correlation_matrix(resampled[:, varies])).clip(min=0)
    # Chernoff's bound: P(distance ≤ d) ≤ exp(s d) / √∏(1 + 2 s weight), for every s > 0.
    log_products = np.log1p(2 * np.outer(_BOUND_PARAMETERS, weights)).sum(axis=1)
    log_bounds = _BOUND_PARAMETERS * distance - log_products / 2
    return float(np.exp(min(log_bounds.min(), 0)))


def _resample(
    statistics_of: Callable[[np.ndarray], np.ndarray], values: np.ndarray, patients: np.ndarray
) -> np.ndarray:
    """Give the statistics of bootstrap samples of the patients, with a row for each sample."""
    random = np.random.default_rng(_SEED)
    distinct, patient_of_row = np.unique(patients, return_inverse=True)
    equal_chances = np.full(len(distinct), 1 / len(distinct))
    samples = []
    for times_drawn in random.multinomial(len(distinct), equal_chances, size=_RESAMPLES):
        samples.append(statistics_of(np.repeat(values, times_drawn[patient_of_row], axis=0)))
    return np.array(samples)
