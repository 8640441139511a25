"""Gradient boosted trees, fitted by XGBoost (Chen and Guestrin 2016)."""

import sys

from radnest.classifiers.declaration import Classifier
from radnest.classifiers.sample import Sample
from radnest.classifiers.trees import settings
from radnest.classifiers.trees.pruning import prune_small_leaves
from radnest.classifiers.trees.reading import read_xgboost_trees
from radnest.extras import OptionalPackage
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.fitted.scorers import Boosted, Scorer

_LARGEST_WEIGHT_OF_A_ROW = 1 / 4
"""XGBoost measures a leaf by the sum of its rows' p × (1 − p)."""

if sys.platform == "linux":
    _REQUIREMENT = "xgboost-cpu"  # There, plain xgboost brings a large CUDA library with it.
else:
    _REQUIREMENT = "xgboost"


def fit_xgboost(
    sample: Sample,
    trees: float,
    learning_rate: float,
    max_depth: float,
    min_child_weight: float,
    gamma: float,
    l1: float,
    row_share: float,
    column_share: float,
) -> Scorer:
    """Fit XGBoost on one thread. Each tree sees `row_share` of the rows and `column_share` of the columns."""
    import xgboost

    parameters = {
        "objective": "binary:logistic",
        "tree_method": "exact",  # It cuts between values. A histogram's cuts are patients' own values.
        "base_score": 0.5,
        "learning_rate": learning_rate,
        "max_depth": int(max_depth),
        "min_child_weight": min_child_weight,
        "gamma": gamma,
        "reg_alpha": l1,
        "subsample": row_share,
        "colsample_bytree": column_share,
        "seed": sample.seed,
        "nthread": 1,
        "verbosity": 0,
    }
    rows = xgboost.DMatrix(sample.x, sample.y, weight=sample.weights, nthread=1)
    booster = xgboost.train(parameters, rows, int(trees))
    return Boosted(prune_small_leaves(read_xgboost_trees(booster), sample))


CLASSIFIER = Classifier(
    name="xgboost",
    title="XGBoost",
    fit=fit_xgboost,
    # The library's defaults, but for the size of a leaf.
    candidates=(
        {
            "trees": 100,
            "learning_rate": 0.3,
            "max_depth": 6,
            "min_child_weight": FEWEST_PATIENTS * _LARGEST_WEIGHT_OF_A_ROW,
            "gamma": 0,
            "l1": 0,
            "row_share": 1,
            "column_share": 1,
        },
    ),
    limits={
        "trees": settings.TREES,
        "learning_rate": settings.LEARNING_RATE,
        "max_depth": settings.MAX_DEPTH,
        "gamma": (0, 1e6),
        "l1": (0, 1e6),
        "row_share": (0.01, 1),
        "column_share": (0.001, 1),
    },
    is_boosted=True,
    package=OptionalPackage("xgboost", _REQUIREMENT),
    seconds_a_fit=settings.seconds_for_a_library_ensemble,
    methods_sentence="XGBoost is described by Chen 2016.",
    is_pruned=True,
)
