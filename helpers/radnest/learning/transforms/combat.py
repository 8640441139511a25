"""ComBat (Johnson, Li and Rabinovic 2007) with parametric priors.

The outcome is no covariate: a new patient has none, and a model must treat every patient alike.
"""

import numpy as np
import pandas as pd

from radnest.fitted.harmoniser import Harmoniser
from radnest.fitted.privacy import FEWEST_PATIENTS


def fit_combat(features: pd.DataFrame, sites: pd.Series, patients: np.ndarray) -> Harmoniser | None:
    """None unless two sites have five patients each, and two features vary at all of those sites."""
    sizes = pd.Series(patients).groupby(sites.to_numpy(object)).nunique().drop("", errors="ignore")
    names = sorted(sizes.index[sizes >= FEWEST_PATIENTS])
    if len(names) < 2:
        return None
    x = features.to_numpy(float, na_value=np.nan)
    members = [sites.isin([name]).to_numpy() for name in names]
    usable = np.all([_varies(x[rows], patients[rows]) for rows in members], axis=0)
    if usable.sum() < 2:
        return None
    parts = [np.ma.masked_invalid(x[rows][:, usable]) for rows in members]
    counts = np.array([part.count(axis=0) for part in parts])
    means = np.array([part.mean(axis=0) for part in parts])
    variances = np.array([part.var(axis=0) for part in parts])
    centre = np.average(means, 0, counts)
    spread = np.sqrt(np.average(variances, 0, counts))
    effects = map(_shrunk, (means - centre) / spread, variances / spread**2, counts)
    location, variance = np.swapaxes(list(effects), 0, 1)
    stretch = variance**-0.5
    shift = centre - (centre + location * spread) * stretch
    return Harmoniser(tuple(names), tuple(features.columns[usable]), stretch, shift)


def _varies(x: np.ndarray, patients: np.ndarray) -> np.ndarray:
    values = np.ma.masked_invalid(x)
    measured = pd.DataFrame(np.isfinite(x)).groupby(patients).any().sum().to_numpy()
    differs = values.max(axis=0) - values.min(axis=0) > 1e-12 * np.abs(values).max(axis=0)
    return (measured >= FEWEST_PATIENTS) & differs.filled(False)


def _shrunk(mean: np.ndarray, variance: np.ndarray, count: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One site's effect on each standardised feature, drawn towards its usual effect on all of them."""
    unbiased = variance * count / (count - 1)
    usual, between = mean.mean(), mean.var(ddof=1)
    shape = 2 + unbiased.mean() ** 2 / max(unbiased.var(ddof=1), 1e-12)  # Of the inverse gamma prior.
    scale = unbiased.mean() * (shape - 1)
    current = unbiased
    for _ in range(200):
        location = (count * between * mean + current * usual) / (count * between + current)
        squares = count * (variance + (mean - location) ** 2)
        current, before = (scale + squares / 2) / (count / 2 + shape - 1), current
        if np.abs(current / before - 1).max() < 1e-10:
            break
    return location, current
