"""The classifiers that libraries fit: frozen, they must answer as the library does."""

import itertools

import numpy as np
import pytest
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from radnest.classifiers.registry import fit
from radnest.classifiers.sample import Sample
from radnest.fitted.scorers import SCORERS
from radnest.fitted.trees import LEAF
from radnest.learning.transforms.smote import oversample
from radnest.packing import pack, unpack
from radnest.protocol.learning import ModelSettings

TREES = ["decision_tree", "random_forest", "xgboost", "lightgbm", "catboost"]
OTHERS = ["ridge_classifier", "svm", "knn"]
RANDOM = np.random.default_rng(0)
X = np.column_stack([RANDOM.normal(size=(400, 3)), RANDOM.integers(2, size=400)])
Y = (X[:, 0] + X[:, 1] * X[:, 3] + RANDOM.normal(size=400) > 0.9).astype(int)
SAMPLE = oversample(Sample(X[:120], Y[:120], np.arange(120), seed=3))


def frozen(classifier, sample=SAMPLE):
    scorer = fit(classifier, ModelSettings().candidates[classifier][0], sample)
    return SCORERS[scorer.kind].from_state(unpack(pack(scorer.to_state())), sample.x.shape[1])


def library(classifier):
    shape = {"min_samples_leaf": 5, "max_depth": 20, "random_state": 3}
    if classifier == "xgboost":
        from xgboost import XGBClassifier

        return XGBClassifier(tree_method="exact", min_child_weight=1.25, base_score=0.5, n_jobs=1)
    if classifier == "lightgbm":
        from lightgbm import LGBMClassifier

        return LGBMClassifier(verbosity=-1, n_jobs=1)
    if classifier == "catboost":
        from catboost import CatBoostClassifier

        quiet = {"silent": True, "allow_writing_files": False, "thread_count": 1}
        return CatBoostClassifier(200, 0.03, 3, random_seed=3, **quiet)
    return {
        "decision_tree": DecisionTreeClassifier(**shape),
        "random_forest": RandomForestClassifier(**shape),
        "ridge_classifier": RidgeClassifier(),
        "svm": SVC(),
        "knn": KNeighborsClassifier(),
    }[classifier]


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("classifier", TREES + OTHERS)
def test_a_frozen_classifier_matches_its_library(classifier, monkeypatch):
    if classifier in TREES:
        monkeypatch.setattr(f"radnest.classifiers.{classifier}.prune_small_leaves", lambda trees, _: trees)
    scorer, rows = frozen(classifier), X
    weights = {} if classifier == "knn" else {"sample_weight": SAMPLE.weights}
    model = library(classifier).fit(SAMPLE.x, SAMPLE.y, **weights)
    if classifier in TREES:  # Also a hair to each side of thresholds, where single precision decides.
        cuts = np.flatnonzero(scorer.trees.feature != LEAF)[:100].repeat(2)
        edges = X[: len(cuts)].copy()
        edges[np.arange(len(cuts)), scorer.trees.feature[cuts]] = scorer.trees.threshold[cuts] * np.resize(
            [1 - 1e-12, 1 + 1e-12], len(cuts)
        )
        rows = np.vstack([X, edges])
    score = scorer.score(rows)
    if classifier in ("ridge_classifier", "svm"):
        assert score == pytest.approx(model.decision_function(rows), abs=1e-6)
    else:
        probability = expit(score) if scorer.kind == "boosted" else score / 4 + 0.5
        assert probability == pytest.approx(model.predict_proba(rows)[:, 1], abs=1e-6)


@pytest.mark.parametrize("classifier", [*TREES, "extra_trees"])
def test_a_leaf_holds_five_real_patients_despite_smote_and_second_lesions(classifier):
    patients = np.arange(200) // 2
    x = X[patients] + RANDOM.normal(size=(200, 4)) * [0.01, 0.01, 0.01, 0]
    trees = frozen(classifier, oversample(Sample(x, Y[patients], patients, 0))).trees
    ends = trees.leaves(x)
    sizes = [len(set(patients[(ends == leaf).any(axis=0)])) for leaf in np.flatnonzero(trees.feature == LEAF)]
    assert min(sizes) >= 5 and len(sizes) > len(trees.roots)
    assert not np.isin(trees.threshold[trees.feature != LEAF], x).any()


def test_sampled_shap_values_come_close_to_those_of_the_definition():
    scorer, background, row = frozen("knn"), X[200:206], X[300]
    everyone = np.array(list(itertools.product(*background.T)))
    worth = {
        known: scorer.score(np.where(known, row, everyone)).mean()
        for known in itertools.product([False, True], repeat=4)
    }
    expected = np.zeros(4)
    for order in itertools.permutations(range(4)):
        path = [worth[tuple(np.isin(range(4), order[:count]).tolist())] for count in range(5)]
        expected[list(order)] += np.diff(path) / 24
    assert np.abs(expected).max() > 0.5
    assert scorer.shap_values(row[None], background)[0] == pytest.approx(expected, abs=0.12)


@pytest.mark.parametrize("classifier", TREES + OTHERS)
def test_the_smallest_training_fold_can_be_fitted(classifier):
    scorer = frozen(classifier, oversample(Sample(X[:9, :1], np.arange(9) % 2, np.arange(9), 0)))
    used, narrowed = scorer.narrowed(1)
    assert np.isfinite(narrowed.score(X[:, used])).all()
    assert np.isfinite(narrowed.shap_values(X[:2, used], X[:20, used])).all()
