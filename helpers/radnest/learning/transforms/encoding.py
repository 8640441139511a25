"""Learning how to impute, code and scale the columns, without storing any one patient's value.

A *term* is one column of the coded table: a numeric column, or the indicator of one category.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from radnest.fitted.encoder import Encoder, Term, expand
from radnest.fitted.privacy import FEWEST_PATIENTS

_KNOTS = 20
"""How many quantiles describe a term. They lie at 2.5%, 7.5% and so on to 97.5%."""
_RELATIVE_ROUNDING = 1e-12
_FEWEST_KNOWN_VALUES = FEWEST_PATIENTS + 2
"""A quantile is the mean of five values, and neither the lowest nor the highest may be among them."""


def fit_encoder(frame: pd.DataFrame, patients: np.ndarray) -> tuple[Encoder, np.ndarray]:
    """Give a z-scoring encoder for these rows, and the rows as `expand` codes them for it.

    A category that fewer than five patients have counts as missing, and a term in which fewer than five
    patients differ from the rest is left out. A missing number becomes the median, and a missing category
    the mean of each indicator. A patient with several rows counts once for all of that.
    """
    categories = _common_categories(frame, patients)
    terms = _list_terms(frame, categories)
    expanded = expand(frame, terms, categories)
    ordered = _sorted_patient_values(expanded, patients)
    known_counts = np.isfinite(ordered).sum(axis=0)

    usable = np.flatnonzero(_varies(ordered, known_counts))
    terms = [terms[index] for index in usable]
    expanded = expanded[:, usable]
    ordered = ordered[:, usable]
    known_counts = known_counts[usable]

    is_indicator = np.array([category is not None for _, category in terms], dtype=bool)
    means = np.nansum(ordered, axis=0) / known_counts
    medians = _smoothed_quantiles(ordered, known_counts, np.array([0.5]))[:, 0]
    unscaled = Encoder(
        terms=tuple(terms),
        categories=categories,
        fill=np.where(is_indicator, means, medians),
        knots=_knots(ordered, known_counts, is_indicator),
        scaling="z",
        centre=np.zeros(len(terms)),
        scale=np.ones(len(terms)),
    )
    return standardised(unscaled, expanded, "z"), expanded


def standardised(encoder: Encoder, expanded: np.ndarray, scaling: str) -> Encoder:
    """Give the encoder with this kind of scaling, set to give these rows a mean of 0 and a variance of 1.

    A term that is constant after clipping or ranking is only centred.
    """
    unscaled = replace(
        encoder, scaling=scaling, centre=np.zeros_like(encoder.centre), scale=np.ones_like(encoder.scale)
    )
    x = unscaled.scaled(expanded)
    varies = np.ptp(x, axis=0) > 0
    return replace(unscaled, centre=x.mean(axis=0), scale=np.where(varies, x.std(axis=0), 1.0))


def _common_categories(frame: pd.DataFrame, patients: np.ndarray) -> dict[str, list[str]]:
    """Give, for each column that is not numeric, the sorted categories that five or more patients have."""
    categories = {}
    for column in frame.select_dtypes(exclude=["number", "bool"]):
        patients_with = pd.Series(patients).groupby(frame[column].to_numpy(object)).nunique()
        categories[column] = sorted(patients_with.index[patients_with >= FEWEST_PATIENTS])
    return categories


def _list_terms(frame: pd.DataFrame, categories: dict[str, list[str]]) -> list[Term]:
    """Give a term for each numeric column and each category. Two categories need just one indicator."""
    terms: list[Term] = []
    for column in frame:
        if column not in categories:
            terms.append((column, None))
            continue
        indicated = categories[column]
        if len(indicated) == 2:
            indicated = indicated[1:]
        for category in indicated:
            terms.append((column, category))
    return terms


def _sorted_patient_values(expanded: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """Give each patient's first known value of each term. Each column is sorted, with missing values last."""
    values = expanded
    if len(np.unique(patients)) < len(expanded):
        values = pd.DataFrame(expanded).groupby(patients).first().to_numpy()
    return np.sort(values, axis=0)


def _varies(ordered: np.ndarray, known_counts: np.ndarray) -> np.ndarray:
    """Tell for each term whether enough values are known, and five differ from the middle one."""
    middle_row = np.maximum(known_counts - 1, 0) // 2
    middle = ordered[middle_row, np.arange(ordered.shape[1])]
    differs = np.abs(ordered - middle) > _RELATIVE_ROUNDING * np.abs(middle)
    return (differs.sum(axis=0) >= FEWEST_PATIENTS) & (known_counts >= _FEWEST_KNOWN_VALUES)


def _knots(ordered: np.ndarray, known_counts: np.ndarray, is_indicator: np.ndarray) -> np.ndarray:
    """Give the quantiles that describe each term's distribution, as terms by knots."""
    levels = (np.arange(_KNOTS) + 0.5) / _KNOTS
    knots = _smoothed_quantiles(ordered, known_counts, levels)

    # Where nearly everyone has one value, all knots are equal. The end knots then reach out for the others.
    is_flat = knots[:, 0] == knots[:, -1]
    outermost = _smoothed_quantiles(ordered[:, is_flat], known_counts[is_flat], np.array([0, 1]))
    knots[is_flat, 0] = outermost[:, 0]
    knots[is_flat, -1] = outermost[:, 1]

    # An indicator's knots are 0 or 1, and it has at least one of each.
    knots[is_indicator] = knots[is_indicator].round()
    knots[is_indicator, 0] = 0
    knots[is_indicator, -1] = 1
    return knots


def _smoothed_quantiles(ordered: np.ndarray, known_counts: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Give each term's quantiles at these levels from 0 to 1, as terms by levels.

    So that no patient's own value is stored, each is the mean of the five values around that place in the
    order. The lowest and the highest value are never among the five.
    """
    last_row = known_counts - 1
    centre_row = np.rint(levels[:, None] * last_row).astype(int)  # Levels by terms.
    first_row = np.clip(centre_row - FEWEST_PATIENTS // 2, 1, last_row - FEWEST_PATIENTS)
    window = np.array(
        [np.take_along_axis(ordered, first_row + offset, axis=0) for offset in range(FEWEST_PATIENTS)]
    )
    # Rounding must neither move the mean of five equal values, nor make a quantile fall below the one before.
    all_equal = window[0] == window[-1]
    means = np.where(all_equal, window[0], window.mean(axis=0))
    return np.maximum.accumulate(means, axis=0).T.copy()
