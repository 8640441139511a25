"""Invented patients, of whom the truth is known."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from radnest.columns import record_columns
from radnest.learning.dataset import Dataset


def outcomes(patients: int, share: float) -> np.ndarray:
    return (np.arange(patients) < round(share * patients)).astype(int)


def separation(auc: float) -> float:
    """How many standard deviations two normal distributions lie apart to give this AUC."""
    return float(np.sqrt(2) * ndtri(auc))


def as_dataset(features: pd.DataFrame, y: np.ndarray) -> Dataset:
    features = features.set_axis([f"SYNTHETIC-{number:04}" for number in range(len(y))])
    return Dataset(
        features, pd.Series(y, features.index), record_columns(dict.fromkeys(features, "radiomics"))
    )


def cohort(patients: int, noise: int, seed: int, real: int = 0, auc: float = 0.5) -> Dataset:
    """A quarter respond. The `real` features each have this AUC; the others are random numbers."""
    y = outcomes(patients, 0.25)
    x = np.random.default_rng(seed).standard_normal((patients, real + noise))
    x[:, :real] += separation(auc) * y[:, None]
    names = [f"{kind} {at + 1}" for kind, count in (("Real", real), ("Noise", noise)) for at in range(count)]
    return as_dataset(pd.DataFrame(x, columns=names), y)


def is_real(feature: str) -> bool:
    return feature.startswith("Real")
