"""The list of classifiers, and the one way to fit any of them."""

from importlib import import_module

import numpy as np

from radnest.classifiers.declaration import Candidate, Classifier
from radnest.classifiers.sample import Sample
from radnest.fitted.scorers import SCORERS, Forest, Linear, Scorer

# Each is a file of this folder that declares a CLASSIFIER. Add a new one at the end: `protocol.yaml` lists
# the candidates in this order.
_MODULES = (
    "naive_bayes",
    "gaussian_process",
    "extra_trees",
    "logistic",
    "sgd",
    "ridge",
    "ridge_classifier",
    "decision_tree",
    "random_forest",
    "svm",
    "knn",
    "xgboost",
    "lightgbm",
    "catboost",
    "tabpfn",
    "cox_ridge",
    "cox_elastic_net",
    "linear_ridge",
    "linear_elastic_net",
)


def _read_declarations() -> dict[str, Classifier]:
    classifiers = {}
    for module in _MODULES:
        classifier = import_module(f"radnest.classifiers.{module}").CLASSIFIER
        classifiers[classifier.name] = classifier
    return classifiers


CLASSIFIERS = _read_declarations()
"""Every classifier, by its name in a protocol."""


def fit(name: str, candidate: Candidate, sample: Sample) -> Scorer:
    """Fit the named classifier with one choice of its settings.

    A selection may keep no column at all. The model then gives every row a score of 0.
    """
    if sample.x.shape[1] == 0:
        return Linear(np.zeros(0), 0.0)
    return CLASSIFIERS[name].fit(sample, **candidate)


def quick_score(scorer: Scorer, x: np.ndarray) -> np.ndarray:
    """Give exactly ``scorer.score(x)``, with compiled code for trees, where that is faster."""
    if not isinstance(scorer, Forest):
        return scorer.score(x)
    from radnest.classifiers.trees.growing import forest_mean

    return scorer.from_mean(forest_mean(scorer.trees, x))


def work_file_scorers() -> dict[str, type[Scorer]]:
    """Give the types of scorer that a study's work files may hold, by their `kind`.

    They are those of a model file, and those of the classifiers that cannot be final.
    """
    scorers = dict(SCORERS)
    for classifier in CLASSIFIERS.values():
        for scorer in classifier.scorers:
            scorers[scorer.kind] = scorer
    return scorers
