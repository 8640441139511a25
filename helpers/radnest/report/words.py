"""Readable names for what the result files call by technical ones, and numbers as a reader sees them."""

import math
from collections.abc import Callable

import pandas as pd

from radnest.classifiers.registry import CLASSIFIERS
from radnest.columns import FINAL_MODEL, SMALL_MODEL
from radnest.errors import counted, listing, with_article
from radnest.outcomes.kind import probability_in_words

SPLIT_NAMES = {"nested": "Nested cross-validation", "test": "Held-out test set", "external": "New cohort"}
BASELINE_NAMES = {"clinical": "Clinical-only model", "volume": "Volume-only model"}
DASH = "–"
"""What stands in a table in place of a number that is not known."""
ANOTHER_REASON = "Another reason"
"""What the flow diagram says in place of a reason for leaving someone out that it cannot show."""

_SMALLEST_P = 0.001
_MOST_DECIMALS = 6


def classifier_name(classifier: str) -> str:
    """Give the words for a `classifier` of performance.csv."""
    if classifier == FINAL_MODEL:
        return "Final model"
    if classifier == SMALL_MODEL:
        return "Small model"
    if classifier in CLASSIFIERS:
        return capital(CLASSIFIERS[classifier].title)
    return capital(classifier)


def model_name(model: str) -> str:
    """Give the words for a `model` of fold_predictions.csv, which is a classifier or a baseline."""
    if model in BASELINE_NAMES:
        return BASELINE_NAMES[model]
    return classifier_name(model)


def feature_set_name(feature_set: str) -> str:
    """Give the words for a `feature_set` of performance.csv, such as "radiomics + clinical"."""
    if feature_set in BASELINE_NAMES:
        return f"{feature_set} only"
    return feature_set.replace("+", " + ")


def capital(text: str) -> str:
    """Make the first letter a capital. Unlike `str.capitalize`, this leaves the other letters alone."""
    return text[:1].upper() + text[1:]


def with_true_minus(number: str) -> str:
    """Replace the hyphen in a written number with a minus sign."""
    return number.replace("-", "−")


def rounded(value: float, digits: int = 2) -> str:
    """Write a number with that many decimals. A missing one is a dash, and zero never has a sign."""
    if pd.isna(value):
        return DASH
    return with_true_minus(f"{value:z.{digits}f}")


def with_interval(value: float, low: float, high: float) -> str:
    """Write "0.78 (0.70 to 0.85)", or the value alone if it has no interval."""
    if pd.isna(value) or pd.isna(low):
        return rounded(value)
    return f"{rounded(value)} ({rounded(low)} to {rounded(high)})"


def estimate(row: pd.Series, name: str) -> str:
    """Write a measure with its interval, from the columns `name`, `name_low` and `name_high`."""
    return with_interval(row[name], row[f"{name}_low"], row[f"{name}_high"])


def quantity(value: float, size: float) -> str:
    """Write a value with the decimals that give a number as large as `size` three significant digits.

    All values of one characteristic are given the same `size`, so that they have the same decimals.
    """
    if not 0 < size < math.inf:
        return rounded(value, 0)
    decimals = 2 - math.floor(math.log10(size))
    return rounded(value, min(max(decimals, 0), _MOST_DECIMALS))


def three_digits(value: float) -> str:
    """Write three significant digits, with trailing zeros. A larger number keeps all its whole digits."""
    if pd.isna(value):
        return DASH
    rounds_to_100_or_more = abs(value) >= 99.95
    if rounds_to_100_or_more:
        return with_true_minus(f"{value:,.0f}")
    return with_true_minus(f"{value:z#.3g}")


def approximately(value: float) -> str:
    """Write a measured value to at most three significant digits, such as "0.5" or "12,300"."""
    shortened = float(f"{value:.3g}")
    return f"{shortened:,g}"


def p_value(p: float) -> str:
    """Write a p value with two decimals, or three if it is below 0.1. A missing one is a dash."""
    if p < _SMALLEST_P:
        return f"<{_SMALLEST_P}"
    if p < 0.1:
        return rounded(p, 3)
    return rounded(p, 2)


def three_decimal_p(p: float) -> str:
    """Write a p value as the related papers print theirs, with three decimals. A missing one is empty."""
    if pd.isna(p):
        return ""
    if p < _SMALLEST_P:
        return f"<{_SMALLEST_P}"
    return rounded(p, 3)


def p_statement(p: float) -> str:
    """Write "p = 0.032" or "p < 0.001", with the decimals that a table gives it."""
    if p < _SMALLEST_P:
        return f"p < {_SMALLEST_P}"
    return f"p = {p_value(p)}"


TEMPLATE_FILTERS: dict[str, Callable[..., str]] = {
    "capital": capital,
    "counted": counted,
    "estimate": estimate,
    "listing": listing,
    "number": "{:g}".format,
    "p_statement": p_statement,
    "percent": "{:.0%}".format,
    "probability": probability_in_words,
    "quoted": "“{}”".format,
    "rounded": rounded,
    "three_digits": three_digits,
    "with_article": with_article,
    "thousands": "{:,}".format,
}
"""What every template of the report and its pages can apply to a value, as in ``{{ rate | percent }}``."""
