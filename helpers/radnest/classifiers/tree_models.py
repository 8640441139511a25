"""Trees, forests and boosting, fitted by their libraries on one thread and then frozen."""

from typing import Any

from sklearn import config_context

from radnest.classifiers import library_trees
from radnest.classifiers.pruning import pruned
from radnest.classifiers.sample import Sample
from radnest.fitted.scorers import Boosted, Forest, Scorer
from radnest.fitted.trees import Trees


def decision_tree(sample: Sample, min_leaf: float, max_depth: float) -> Scorer:
    from sklearn.tree import DecisionTreeClassifier

    model = _fitted(DecisionTreeClassifier(), sample, min_leaf, max_depth)
    return Forest(_private(library_trees.from_sklearn([model]), sample))


def random_forest(sample: Sample, trees: float, min_leaf: float, max_depth: float) -> Scorer:
    from sklearn.ensemble import RandomForestClassifier

    model = _fitted(RandomForestClassifier(int(trees)), sample, min_leaf, max_depth)
    return Forest(_private(library_trees.from_sklearn(model.estimators_), sample))


def xgboost(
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
    import xgboost as library

    settings = {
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
    rows = library.DMatrix(sample.x, sample.y, weight=sample.weights, nthread=1)
    return Boosted(_private(library_trees.from_xgboost(library.train(settings, rows, int(trees))), sample))


def lightgbm(sample: Sample, trees: float, learning_rate: float, leaves: float, min_leaf: float) -> Scorer:
    import lightgbm as library

    settings = {
        "objective": "binary",
        "learning_rate": learning_rate,
        "num_leaves": int(leaves),
        "min_data_in_leaf": int(min_leaf),
        "feature_pre_filter": False,  # With it, a table too small for any split is an error.
        "force_col_wise": True,
        "seed": sample.seed,
        "num_threads": 1,
        "verbosity": -1,
    }
    booster = library.train(settings, library.Dataset(sample.x, sample.y, weight=sample.weights), int(trees))
    return Boosted(_private(library_trees.from_lightgbm(booster), sample))


def catboost(sample: Sample, trees: float, learning_rate: float, max_depth: float) -> Scorer:
    from catboost import CatBoostClassifier

    model = CatBoostClassifier(
        iterations=int(trees),
        learning_rate=learning_rate,
        depth=int(max_depth),
        random_seed=sample.seed,
        thread_count=1,
        logging_level="Silent",
        allow_writing_files=False,
    )
    model.fit(sample.x, sample.y, sample_weight=sample.weights)
    return Boosted(_private(library_trees.from_catboost(model), sample))


def _fitted(model: Any, sample: Sample, min_leaf: float, max_depth: float) -> Any:
    model.set_params(min_samples_leaf=int(min_leaf), max_depth=int(max_depth), random_state=sample.seed)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        return model.fit(sample.x, sample.y, sample_weight=sample.weights)


def _private(trees: Trees, sample: Sample) -> Trees:
    return pruned(trees, sample.x[sample.real], sample.patients[sample.real])
