"""Extremely randomised trees (Geurts, Ernst and Wehenkel 2006)."""

from radnest.classifiers.declaration import Classifier
from radnest.classifiers.sample import Sample
from radnest.classifiers.trees import settings
from radnest.classifiers.trees.pruning import prune_small_leaves
from radnest.fitted.scorers import Forest, Scorer


def fit_extra_trees(
    sample: Sample, trees: float, min_leaf: float, max_depth: float, feature_power: float
) -> Scorer:
    """Grow a forest whose every leaf holds at least `min_leaf` patients.

    At each node, ``columns ** feature_power`` columns are tried, so 0.5 gives the usual square root.
    """
    from radnest.classifiers.trees.growing import grow_extra_trees

    columns_tried = max(round(sample.x.shape[1] ** feature_power), 1)
    grown = grow_extra_trees(
        sample.x,
        sample.y,
        sample.weights,
        sample.patients,
        trees=int(trees),
        min_leaf=int(min_leaf),
        max_depth=int(max_depth),
        columns_tried=columns_tried,
        seed=sample.seed,
    )
    if sample.synthetic:  # While the trees grew, a synthetic row passed for its patient.
        grown = prune_small_leaves(grown, sample)
    return Forest(grown)


CLASSIFIER = Classifier(
    name="extra_trees",
    title="ExtraTrees",
    fit=fit_extra_trees,
    candidates=(
        {"trees": 100, "min_leaf": 10, "max_depth": 2, "feature_power": 0.5},
        {"trees": 100, "min_leaf": 10, "max_depth": 2, "feature_power": 0.8},
        {"trees": 100, "min_leaf": 10, "max_depth": 8, "feature_power": 0.5},
        {"trees": 100, "min_leaf": 10, "max_depth": 8, "feature_power": 0.8},
        {"trees": 100, "min_leaf": 5, "max_depth": 8, "feature_power": 0.5},
        {"trees": 100, "min_leaf": 5, "max_depth": 8, "feature_power": 0.8},
    ),
    limits={
        "trees": settings.TREES,
        "min_leaf": settings.MIN_LEAF,
        "max_depth": settings.MAX_DEPTH,
        "feature_power": (0, 1),
    },
    steadying=1 / 3,
    methods_sentence="ExtraTrees are extremely randomised trees (Geurts 2006).",
)
