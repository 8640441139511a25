"""A single decision tree."""

from radnest.classifiers.declaration import Classifier
from radnest.classifiers.sample import Sample
from radnest.classifiers.scikit_learn import fit_estimator
from radnest.classifiers.trees import settings
from radnest.classifiers.trees.pruning import prune_small_leaves
from radnest.classifiers.trees.reading import read_sklearn_trees
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.fitted.scorers import Forest, Scorer


def fit_decision_tree(sample: Sample, min_leaf: float, max_depth: float) -> Scorer:
    """Fit scikit-learn's DecisionTreeClassifier, and keep it as a forest of one tree."""
    from sklearn.tree import DecisionTreeClassifier

    tree = DecisionTreeClassifier(
        min_samples_leaf=int(min_leaf), max_depth=int(max_depth), random_state=sample.seed
    )
    fit_estimator(tree, sample)
    return Forest(prune_small_leaves(read_sklearn_trees([tree]), sample))


CLASSIFIER = Classifier(
    name="decision_tree",
    title="decision tree",
    fit=fit_decision_tree,
    # The library's defaults, but for the size of a leaf and a limit on the depth.
    candidates=({"min_leaf": FEWEST_PATIENTS, "max_depth": 20},),
    limits={"min_leaf": settings.MIN_LEAF, "max_depth": settings.MAX_DEPTH},
    short_title="Tree",
    is_pruned=True,
)
