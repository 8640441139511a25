"""Tables of invented patients, in which it is known which features are real."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from radnest.columns import record_columns
from radnest.learning.dataset import Dataset
from radnest.outcomes.yes_no.kind import YesNo

_FRACTION_RESPONDING = 0.25
_REAL = "Real"


def fixed_outcomes(patients: int, event_fraction: float) -> np.ndarray:
    """Give outcomes of which the first `event_fraction` are 1, and the rest 0."""
    events = round(event_fraction * patients)
    return (np.arange(patients) < events).astype(int)


def separation_for(auc: float) -> float:
    """Give the standard deviations by which two normal distributions lie apart at this AUC: √2 Φ⁻¹(AUC)."""
    return float(np.sqrt(2) * ndtri(auc))


def invent_cohort(patients: int, noise: int, seed: int, real: int = 0, auc: float = YesNo.chance) -> Dataset:
    """Invent patients of whom a quarter respond, with features that are independent within each class.

    Each of the `real` features has this true `auc`. The `noise` features are only random numbers. At an
    `auc` of 0.5 so are the others, which are then named as further noise.
    """
    y = fixed_outcomes(patients, _FRACTION_RESPONDING)
    x = np.random.default_rng(seed).standard_normal((patients, real + noise))
    x[:, :real] += separation_for(auc) * y[:, None]

    real_names = [f"{_REAL} {number}" for number in range(1, real + 1)]
    noise_names = [f"Noise {number}" for number in range(1, noise + 1)]
    if auc == YesNo.chance:
        real_names = [f"Noise {noise + number}" for number in range(1, real + 1)]
    ids = [f"SYNTHETIC-{number:04}" for number in range(patients)]
    features = pd.DataFrame(x, index=ids, columns=real_names + noise_names)
    records = record_columns(dict.fromkeys(features, "radiomics"))
    return Dataset(features, pd.Series(y, features.index), records)


def is_real(feature: str) -> bool:
    """Say whether a feature of `invent_cohort` has anything to do with the outcome."""
    return feature.startswith(_REAL)
