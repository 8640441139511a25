"""Readable names for what the result files call by technical ones, and numbers as a reader sees them."""

import math

import pandas as pd

from radnest.classifiers.registry import CLASSIFIERS

SPLIT_NAMES = {"nested": "Nested cross-validation", "test": "Held-out test set", "external": "New cohort"}
BASELINE_NAMES = {"clinical": "Clinical-only model", "volume": "Volume-only model"}
DASH = "–"


def classifier_name(classifier: str) -> str:
    if classifier in CLASSIFIERS:
        return capital(CLASSIFIERS[classifier].title)
    return capital({"delivered": "delivered model"}.get(classifier, classifier))


def model_name(model: str) -> str:
    """For a `model` of the fold predictions."""
    return BASELINE_NAMES.get(model) or classifier_name(model)


def feature_set_name(feature_set: str) -> str:
    return f"{feature_set} only" if feature_set in ("clinical", "volume") else feature_set.replace("+", " + ")


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def rounded(value: float, digits: int = 2) -> str:
    return DASH if pd.isna(value) else f"{value:z.{digits}f}".replace("-", "−")


def with_interval(value: float, low: float, high: float) -> str:
    if pd.isna(value) or pd.isna(low):
        return rounded(value)
    return f"{rounded(value)} ({rounded(low)} to {rounded(high)})"


def estimate(row: pd.Series, name: str) -> str:
    """From the columns `name`, `name_low` and `name_high`."""
    return with_interval(row[name], row[f"{name}_low"], row[f"{name}_high"])


def quantity(value: float, size: float) -> str:
    """With the decimals that give a number of that `size` three digits."""
    return rounded(value, min(max(2 - math.floor(math.log10(size)), 0), 6) if 0 < size < math.inf else 0)


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else rounded(p, 3 if p < 0.1 else 2)
