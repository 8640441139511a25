"""Other libraries' answers: mrmr-selection, and scikit-learn tightly converged."""

import warnings

import numpy as np
import pandas as pd
import sklearn
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.fixes import parse_version


def penalised_logistic(x, y, l1_ratio, strength):
    named = {"penalty": "elasticnet"} if parse_version(sklearn.__version__) < parse_version("1.8") else {}
    model = LogisticRegression(
        C=1 / (strength * len(y)),
        l1_ratio=l1_ratio,
        solver="saga",
        tol=1e-9,
        max_iter=10**5,
        random_state=0,
        **named,
    )
    return model.fit(x, y, compute_sample_weight("balanced", y))


def held_out_loss(x, y, l1_ratio, strength, folds):
    probability = np.empty(len(y))
    for mask in folds:
        probability[mask] = penalised_logistic(x[~mask], y[~mask], l1_ratio, strength).predict_proba(x[mask])[
            :, 1
        ]
    return log_loss(y, probability, sample_weight=compute_sample_weight("balanced", y))


def reference_mrmr(x, y, count):
    with warnings.catch_warnings():  # Importing it silences all warnings.
        from mrmr import mrmr_classif

        return mrmr_classif(pd.DataFrame(x), pd.Series(y), count, n_jobs=1, show_progress=False)
