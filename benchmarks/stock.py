"""The main paper's work on one training set, done with stock libraries, as a yardstick."""

import time
import warnings

import numpy as np
import pandas as pd
from boruta import BorutaPy
from mrmr import mrmr_classif
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV, SGDClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from radnest.learning.selection.filters import apply_filters, auc_distance
from radnest.protocol import Protocol


def one_training_set(x: np.ndarray, y: np.ndarray) -> float:
    """CPU seconds for four selectors, once, and six candidates of five classifiers.

    The filters and the second mRMR are not timed, which favours the stock libraries.
    """
    x = StandardScaler().fit_transform(x)
    x = x[:, apply_filters(x, auc_distance(x, y), Protocol().selection)]
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        start = time.process_time()
        kept = x[:, mrmr_classif(pd.DataFrame(x), pd.Series(y), 20, n_jobs=1, show_progress=False)[:10]]
        BorutaPy(RandomForestClassifier(max_depth=5, class_weight="balanced"), "auto", random_state=0).fit(
            x, y
        )
        for share in (1, 0.5):
            options = {"penalty": "elasticnet", "l1_ratios": [share], "solver": "saga", "max_iter": 2000}
            LogisticRegressionCV(class_weight="balanced", scoring="neg_log_loss", **options).fit(x, y)
        for size in np.geomspace(0.01, 3, 6):
            for model in (
                GaussianNB(var_smoothing=size),
                GaussianProcessClassifier(RBF(size), optimizer=None),
                ExtraTreesClassifier(min_samples_leaf=5),
                LogisticRegression(C=size),
                SGDClassifier("log_loss", alpha=size),
            ):
                model.fit(kept, y).predict_proba(kept)
        return time.process_time() - start
