"""ComBat (Johnson, Li and Rabinovic 2007) with parametric priors, which evens out differences between sites.

The outcome is no covariate: a new patient has none, and a model must treat every patient alike.
"""

import numpy as np
import pandas as pd

from radnest.fitted.harmoniser import Harmoniser
from radnest.fitted.privacy import FEWEST_PATIENTS

_RELATIVE_ROUNDING = 1e-12
_LEAST_PRIOR_VARIANCE = 1e-12
_MOST_ITERATIONS = 200
_SETTLED = 1e-10
"""The iteration ends when no variance changes by this fraction of itself."""


def fit_combat(features: pd.DataFrame, sites: pd.Series, patients: np.ndarray) -> Harmoniser | None:
    """Estimate the stretch and the shift that remove each site's effect on each feature.

    A site takes part if it has five patients, and a feature if it varies at every such site. The result is
    None unless there are two sites, and two features from which to estimate the priors.
    """
    site_names = _large_sites(sites, patients)
    if len(site_names) < 2:
        return None
    x = features.to_numpy(float, na_value=np.nan)
    site_rows = [sites.isin([name]).to_numpy() for name in site_names]
    varies_at_site = [_varies(x[rows], patients[rows]) for rows in site_rows]
    is_usable = np.all(varies_at_site, axis=0)
    if is_usable.sum() < 2:
        return None

    # These arrays are sites by features. Missing values are masked, and so left out.
    site_tables = [np.ma.masked_invalid(x[rows][:, is_usable]) for rows in site_rows]
    counts = np.array([table.count(axis=0) for table in site_tables])
    means = np.array([table.mean(axis=0) for table in site_tables])
    variances = np.array([table.var(axis=0) for table in site_tables])

    grand_mean = np.average(means, axis=0, weights=counts)
    pooled_sd = np.sqrt(np.average(variances, axis=0, weights=counts))
    standardised_means = (means - grand_mean) / pooled_sd
    standardised_variances = variances / pooled_sd**2

    location = np.empty(means.shape)
    variance = np.empty(means.shape)
    for site in range(len(site_names)):
        location[site], variance[site] = _shrunk_site_effect(
            standardised_means[site], standardised_variances[site], counts[site]
        )

    # A value v becomes (v − the site's mean) × stretch + the grand mean, which is v × stretch + shift.
    stretch = variance**-0.5
    site_means = grand_mean + location * pooled_sd
    shift = grand_mean - site_means * stretch
    return Harmoniser(tuple(site_names), tuple(features.columns[is_usable]), stretch, shift)


def _large_sites(sites: pd.Series, patients: np.ndarray) -> list[str]:
    """Give the sorted names of the sites that have five patients. An empty name is no site."""
    patients_at_site = pd.Series(patients).groupby(sites.to_numpy(object)).nunique()
    patients_at_site = patients_at_site.drop("", errors="ignore")
    return sorted(patients_at_site.index[patients_at_site >= FEWEST_PATIENTS])


def _varies(x: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """Tell for each column whether five patients have a value, and the values differ beyond rounding."""
    patient_has_value = pd.DataFrame(np.isfinite(x)).groupby(patients).any()
    patients_measured = patient_has_value.sum().to_numpy()
    values = np.ma.masked_invalid(x)
    spread = values.max(axis=0) - values.min(axis=0)
    differs = spread > _RELATIVE_ROUNDING * np.abs(values).max(axis=0)
    return (patients_measured >= FEWEST_PATIENTS) & differs.filled(False)


def _shrunk_site_effect(
    mean: np.ndarray, variance: np.ndarray, count: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Give one site's location and variance for each feature, drawn towards its usual effect on them all.

    These are the paper's empirical Bayes estimates γ* and δ*². The arguments are the mean, the variance
    (divided by n) and the number n of the site's values of each standardised feature.
    """
    sample_variance = variance * count / (count - 1)

    # The priors, by the method of moments: normal for the location, and inverse gamma for the variance.
    prior_mean = mean.mean()
    prior_variance = mean.var(ddof=1)
    prior_shape = 2 + sample_variance.mean() ** 2 / max(sample_variance.var(ddof=1), _LEAST_PRIOR_VARIANCE)
    prior_scale = sample_variance.mean() * (prior_shape - 1)

    # Each of the two estimates depends on the other, so they are updated in turn.
    shrunk_variance = sample_variance
    for _ in range(_MOST_ITERATIONS):
        own_weight = count * prior_variance
        location = (own_weight * mean + shrunk_variance * prior_mean) / (own_weight + shrunk_variance)
        sum_of_squares = count * (variance + (mean - location) ** 2)
        previous = shrunk_variance
        shrunk_variance = (prior_scale + sum_of_squares / 2) / (count / 2 + prior_shape - 1)
        if np.abs(shrunk_variance / previous - 1).max() < _SETTLED:
            break
    return location, shrunk_variance
