"""A random forest (Breiman 2001)."""

from radnest.classifiers.declaration import Classifier
from radnest.classifiers.sample import Sample
from radnest.classifiers.scikit_learn import fit_estimator
from radnest.classifiers.trees import settings
from radnest.classifiers.trees.pruning import prune_small_leaves
from radnest.classifiers.trees.reading import read_sklearn_trees
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.fitted.scorers import Forest, Scorer


def fit_random_forest(sample: Sample, trees: float, min_leaf: float, max_depth: float) -> Scorer:
    """Fit scikit-learn's RandomForestClassifier on one thread."""
    from sklearn.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(
        int(trees), min_samples_leaf=int(min_leaf), max_depth=int(max_depth), random_state=sample.seed
    )
    fit_estimator(forest, sample)
    return Forest(prune_small_leaves(read_sklearn_trees(forest.estimators_), sample))


CLASSIFIER = Classifier(
    name="random_forest",
    title="random forest",
    fit=fit_random_forest,
    # The library's defaults, but for the size of a leaf and a limit on the depth.
    candidates=({"trees": 100, "min_leaf": FEWEST_PATIENTS, "max_depth": 20},),
    limits={"trees": settings.TREES, "min_leaf": settings.MIN_LEAF, "max_depth": settings.MAX_DEPTH},
    seconds_a_fit=settings.seconds_for_a_library_ensemble,
    short_title="Forest",
    is_pruned=True,
)
