"""Predictors that all but equal the outcome. They stop the run; they are never dropped unasked."""

import math

import numpy as np
import pandas as pd

from radnest.errors import InputError, listing

_AUC_OF_MEASUREMENTS = 0.99
_AUC_OF_CATEGORIES = 0.95
_FALSE_ALARMS = 1e-3


def refuse_giveaways(predictors: pd.DataFrame, outcome: pd.Series, label: str) -> None:
    known = outcome.notna().to_numpy()
    event = outcome.to_numpy()[known] == 1
    found = [
        f"'{name}'"
        for name, column in predictors.items()
        if _gives_away(column.to_numpy()[known], event, predictors.shape[1])
    ]
    if found:
        raise InputError(
            f"In {label}, {listing(found)} all but {'equals' if len(found) == 1 else 'equal'} the outcome. "
            "A column like that was usually filled in after treatment, and would make the model look far "
            "better than it is. List it in table.leave_out, or, if it truly was known before, "
            "in table.known_before_treatment."
        )


def _gives_away(values: np.ndarray, event: np.ndarray, columns: int) -> bool:
    present = ~pd.isna(values)
    if not present.all() and _separates(present, event, columns, _AUC_OF_CATEGORIES):
        return True
    values, event = values[present], event[present]
    codes, levels = pd.factorize(values)
    if len(levels) <= max(2, min(len(values) // 10, 5 if values.dtype != object else 20)):
        rates = np.bincount(codes, event) / np.bincount(codes)
        return _separates(rates[codes], event, columns, _AUC_OF_CATEGORIES)
    return values.dtype != object and _separates(values, event, columns, _AUC_OF_MEASUREMENTS)


def _separates(scores: np.ndarray, event: np.ndarray, columns: int, least_auc: float) -> bool:
    events, others = scores[event], np.sort(scores[~event])
    if not len(events) or not len(others):
        return False
    below = np.searchsorted(others, events, "left") + np.searchsorted(others, events, "right")
    auc = below.mean() / 2 / len(others)
    # Among very few patients, one of many columns separates the classes by chance.
    return max(auc, 1 - auc) >= least_auc and math.comb(len(scores), len(events)) > columns / _FALSE_ALARMS
