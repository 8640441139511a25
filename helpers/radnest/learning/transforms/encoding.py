"""Learning how to impute, code and scale, without storing any one patient's value."""

from dataclasses import replace

import numpy as np
import pandas as pd

from radnest.fitted.encoder import Encoder, Term, expand
from radnest.fitted.privacy import FEWEST_PATIENTS

_KNOTS = 20


def fit_encoder(frame: pd.DataFrame, patients: np.ndarray) -> tuple[Encoder, np.ndarray]:
    """A z-scoring encoder, and the rows as `expand` gives them for it.

    Categories that fewer than five patients have count as missing, and a column in which fewer than five
    differ from the rest is left out. A missing number becomes the median; a missing category, the average.
    """
    first = np.unique(patients, return_index=True)[1]
    terms, categories = _terms(frame, patients)
    x = expand(frame, terms, categories)
    ordered = _one_value_a_patient(x, patients, first)
    known = np.isfinite(ordered).sum(axis=0)
    usable = np.flatnonzero(_varies(ordered, known))
    x, ordered, known = x[:, usable], ordered[:, usable], known[usable]
    terms = [terms[at] for at in usable]
    coded = np.array([category is not None for _, category in terms], dtype=bool)
    fill = np.where(
        coded, np.nansum(ordered, axis=0) / known, _quantiles(ordered, known, np.array([0.5]))[:, 0]
    )
    knots = _quantiles(ordered, known, (np.arange(_KNOTS) + 0.5) / _KNOTS)
    level = knots[:, 0] == knots[:, -1]  # Nearly everyone has one value: reach further out for the others.
    knots[np.ix_(level, [0, -1])] = _quantiles(ordered[:, level], known[level], np.array([0, 1]))
    knots[coded] = knots[coded].round()
    knots[coded, 0], knots[coded, -1] = 0, 1
    encoder = Encoder(tuple(terms), categories, fill, knots, "z", np.zeros(len(terms)), np.ones(len(terms)))
    return standardised(encoder, x, "z"), x


def standardised(encoder: Encoder, expanded: np.ndarray, scaling: str) -> Encoder:
    """The encoder with this scaling, giving these rows a mean of 0 and a variance of 1."""
    plain = replace(encoder, scaling=scaling, centre=encoder.centre * 0, scale=np.ones_like(encoder.scale))
    x = plain.scaled(expanded)
    return replace(plain, centre=x.mean(axis=0), scale=np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), 1.0))


def _terms(frame: pd.DataFrame, patients: np.ndarray) -> tuple[list[Term], dict[str, list[str]]]:
    categories = {}
    for column in frame.select_dtypes(exclude=["number", "bool"]):
        counts = pd.Series(patients).groupby(frame[column].to_numpy(object)).nunique()
        categories[column] = sorted(counts.index[counts >= FEWEST_PATIENTS])
    terms: list[Term] = []
    for column in frame:
        levels: list[str | None] = [*categories.get(column, [None])]
        terms += [(column, level) for level in (levels[1:] if len(levels) == 2 else levels)]
    return terms, categories


def _one_value_a_patient(x: np.ndarray, patients: np.ndarray, first: np.ndarray) -> np.ndarray:
    """Each patient's first known value, sorted within each column, NaN last."""
    return np.sort(
        x if len(first) == len(x) else pd.DataFrame(x).groupby(patients).first().to_numpy(), axis=0
    )


def _varies(ordered: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Whether five patients differ, by more than rounding, from the middle value."""
    middle = ordered[np.maximum(known - 1, 0) // 2, np.arange(ordered.shape[1])]
    differing = (np.abs(ordered - middle) > 1e-12 * np.abs(middle)).sum(axis=0)
    return (differing >= FEWEST_PATIENTS) & (known >= FEWEST_PATIENTS + 2)


def _quantiles(ordered: np.ndarray, known: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Columns by levels. Each is the mean of five neighbouring values, never the lowest or the highest."""
    start = np.rint(levels[:, None] * (known - 1)).astype(int) - FEWEST_PATIENTS // 2
    start = np.clip(start, 1, known - 1 - FEWEST_PATIENTS)
    window = np.array([np.take_along_axis(ordered, start + step, 0) for step in range(FEWEST_PATIENTS)])
    means = np.where(window[0] == window[-1], window[0], window.mean(axis=0))
    return np.maximum.accumulate(means, axis=0).T.copy()
