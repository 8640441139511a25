"""The values that the report's logistic regressions and its nomogram are made of.

A final model that is a stack is a logistic regression on other models' scores and on clinical predictors.
Those are its terms. Of any other final model, the terms are just its clinical predictors.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd

from radnest.report.evidence import Evidence
from radnest.report.tables.characteristics import common_levels
from radnest.report.words import capital


def final_model_terms(evidence: Evidence) -> pd.DataFrame:
    """Give the development set's values of the final model's clinical predictors, and of a stack's scores."""
    clinical = clinical_terms(evidence, evidence.model.predictor.columns)
    scores = stack_scores(evidence, evidence.ids_in("development"))
    return pd.concat([clinical, scores], axis=1)


def stack_scores(evidence: Evidence, ids: pd.Index) -> pd.DataFrame:
    """Give these rows' scores, in the order of the stack's members. In the development set, out of fold.

    The table has no columns if the final model is not a stack.
    """
    scores = evidence.read("scores")
    if scores is None:
        return pd.DataFrame(index=ids)
    scores = scores.set_index("id").drop(columns="split")
    return scores.loc[ids].rename(columns=capital)


def clinical_terms(evidence: Evidence, among: Collection[str]) -> pd.DataFrame:
    """Give the development set's values of those of these columns that are clinical, ready for a regression.

    0 and 1 become no and yes, and rare categories are joined. An infinite value counts as missing, and a
    predictor without any value is left out.
    """
    features = evidence.development.features
    terms = {}
    for name in evidence.clinical:
        if name not in among:
            continue
        values = features[name]
        if is_zero_or_one(values):
            values = values.map({0: "no", 1: "yes"})
        values = values.replace([np.inf, -np.inf], np.nan)
        if values.isna().all():
            continue
        if not pd.api.types.is_any_real_numeric_dtype(values):
            values = common_levels(values.astype(object), evidence.patients)
        terms[name] = values
    return pd.DataFrame(terms, index=features.index)


def is_zero_or_one(values: pd.Series) -> bool:
    """Tell whether a predictor is a no or a yes that is written as 0 or 1. Both must occur."""
    return pd.api.types.is_numeric_dtype(values) and set(values.dropna()) == {0, 1}
