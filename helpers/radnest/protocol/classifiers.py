"""The classifiers, their settings, and what may be done with each."""

from typing import Literal

from radnest.fitted.privacy import FEWEST_PATIENTS

Classifier = Literal[
    "naive_bayes", "gaussian_process", "extra_trees", "logistic", "sgd", "ridge", "ridge_classifier",
    "decision_tree", "random_forest", "svm", "knn", "xgboost", "lightgbm", "catboost", "tabpfn",
]  # fmt: skip
Candidate = dict[str, float]
"""One choice of a classifier's settings."""

CLASSIFIER_NAMES = {
    "naive_bayes": "Gaussian naive Bayes",
    "gaussian_process": "Gaussian process",
    "extra_trees": "ExtraTrees",
    "logistic": "logistic regression",
    "sgd": "logistic regression by SGD",
    "ridge": "ridge logistic regression",
    "ridge_classifier": "ridge classifier",
    "decision_tree": "decision tree",
    "random_forest": "random forest",
    "svm": "support vector machine",
    "knn": "k-nearest neighbours",
    "xgboost": "XGBoost",
    "lightgbm": "LightGBM",
    "catboost": "CatBoost",
    "tabpfn": "TabPFN",
}


MADE_OF_ROWS: frozenset[Classifier] = frozenset({"gaussian_process", "svm", "knn"})
BOOSTED: frozenset[Classifier] = frozenset({"xgboost", "lightgbm", "catboost"})
"""Each is an optional package of the same name."""
COMPARED_ONLY: frozenset[Classifier] = frozenset({"tabpfn"})
"""A pretrained network cannot be frozen into plain arrays, and may not be there to run at all."""

# Strongest smoothing first, since the first wins a tie. The first also names every setting there is.
# A single candidate is the library's default, but for the size of a leaf and CatBoost's budget.
CANDIDATES: dict[Classifier, tuple[Candidate, ...]] = {
    "naive_bayes": tuple({"smoothing": value} for value in (3, 1, 0.3, 0.1, 0.01, 1e-9)),
    "gaussian_process": tuple(
        {"length": length, "variance": size} for length in (2, 1, 0.5) for size in (1, 9)
    ),
    "extra_trees": tuple(
        {"trees": 100, "min_leaf": leaf, "max_depth": depth, "feature_power": power}
        for leaf, depth in ((10, 2), (10, 8), (5, 8))
        for power in (0.5, 0.8)
    ),
    "logistic": tuple({"c": value} for value in (0.003, 0.01, 0.03, 0.1, 1, 10)),
    "sgd": tuple({"alpha": alpha, "l1_ratio": share} for alpha in (0.3, 0.03, 0.003) for share in (0, 0.15)),
    "ridge": tuple({"variance": value} for value in (0.3, 1, 3, 10)),
    "ridge_classifier": ({"alpha": 1},),
    "decision_tree": ({"min_leaf": FEWEST_PATIENTS, "max_depth": 20},),
    "random_forest": ({"trees": 100, "min_leaf": FEWEST_PATIENTS, "max_depth": 20},),
    "svm": ({"c": 1},),
    "knn": ({"neighbours": 5},),
    "xgboost": (
        {
            "trees": 100,
            "learning_rate": 0.3,
            "max_depth": 6,
            "min_child_weight": FEWEST_PATIENTS / 4,
            "gamma": 0,
            "l1": 0,
            "row_share": 1,
            "column_share": 1,
        },
    ),
    "lightgbm": ({"trees": 100, "learning_rate": 0.1, "leaves": 31, "min_leaf": 20},),
    "catboost": ({"trees": 200, "learning_rate": 0.03, "max_depth": 3},),
    "tabpfn": ({"members": 8},),
}
_LIMITS = {
    "trees": (1, 5000),
    "min_leaf": (FEWEST_PATIENTS, 10_000),
    "max_depth": (1, 20),
    "feature_power": (0, 1),
    "l1_ratio": (0, 1),
    "neighbours": (1, 1000),
    "learning_rate": (1e-6, 1),
    "gamma": (0, 1e6),
    "l1": (0, 1e6),
    "row_share": (0.01, 1),
    "column_share": (0.001, 1),
    "leaves": (2, 10_000),
    "members": (1, 32),
}
_OWN_LIMITS = {("catboost", "max_depth"): (1, 10)}


def completed(classifier: Classifier, candidates: tuple[Candidate, ...]) -> tuple[Candidate, ...]:
    """With the settings that each leaves out. Raises ValueError for an unknown or impossible one."""
    usual = CANDIDATES[classifier][0]
    for candidate in candidates:
        for name, value in candidate.items():
            low, high = _OWN_LIMITS.get((classifier, name), _LIMITS.get(name, (1e-12, 1e6)))
            if name not in usual:
                raise ValueError(f"{classifier} has no setting {name}, only {', '.join(usual)}")
            if not low <= value <= high:
                raise ValueError(f"{name} of {classifier} must lie between {low:g} and {high:g}")
    return tuple({name: float(given.get(name, usual[name])) for name in usual} for given in candidates)
