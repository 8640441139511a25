"""Gradient boosted trees, fitted by CatBoost (Prokhorenkova et al. 2018)."""

from radnest.classifiers.declaration import Classifier
from radnest.classifiers.sample import Sample
from radnest.classifiers.trees import settings
from radnest.classifiers.trees.pruning import prune_small_leaves
from radnest.classifiers.trees.reading import read_catboost_trees
from radnest.extras import OptionalPackage
from radnest.fitted.scorers import Boosted, Scorer


def fit_catboost(sample: Sample, trees: float, learning_rate: float, max_depth: float) -> Scorer:
    """Fit CatBoost on one thread."""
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
    return Boosted(prune_small_leaves(read_catboost_trees(model), sample))


CLASSIFIER = Classifier(
    name="catboost",
    title="CatBoost",
    fit=fit_catboost,
    # Fewer and shallower trees than the library's default, to save time.
    candidates=({"trees": 200, "learning_rate": 0.03, "max_depth": 3},),
    # Its trees are always full, so each further level doubles their leaves.
    limits={"trees": settings.TREES, "learning_rate": settings.LEARNING_RATE, "max_depth": (1, 10)},
    is_boosted=True,
    package=OptionalPackage("catboost", "catboost"),
    seconds_a_fit=settings.seconds_for_a_library_ensemble,
    is_pruned=True,
)
