"""Gradient boosted trees, fitted by LightGBM (Ke et al. 2017)."""

from radnest.classifiers.declaration import Classifier
from radnest.classifiers.sample import Sample
from radnest.classifiers.trees import settings
from radnest.classifiers.trees.pruning import prune_small_leaves
from radnest.classifiers.trees.reading import read_lightgbm_trees
from radnest.extras import OptionalPackage
from radnest.fitted.scorers import Boosted, Scorer


def fit_lightgbm(
    sample: Sample, trees: float, learning_rate: float, leaves: float, min_leaf: float
) -> Scorer:
    """Fit LightGBM on one thread. It gives fewer trees than were asked for once no tree would split."""
    import lightgbm

    parameters = {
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
    rows = lightgbm.Dataset(sample.x, sample.y, weight=sample.weights)
    booster = lightgbm.train(parameters, rows, int(trees))
    return Boosted(prune_small_leaves(read_lightgbm_trees(booster), sample))


CLASSIFIER = Classifier(
    name="lightgbm",
    title="LightGBM",
    fit=fit_lightgbm,
    # The library's defaults.
    candidates=({"trees": 100, "learning_rate": 0.1, "leaves": 31, "min_leaf": 20},),
    limits={
        "trees": settings.TREES,
        "learning_rate": settings.LEARNING_RATE,
        "leaves": (2, 10_000),
        "min_leaf": settings.MIN_LEAF,
    },
    is_boosted=True,
    package=OptionalPackage("lightgbm", "lightgbm"),
    seconds_a_fit=settings.seconds_for_a_library_ensemble,
    is_pruned=True,
)
