"""The classifiers whose settings the inner folds tune: every candidate must match scikit-learn."""

import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.naive_bayes import GaussianNB

from radnest.classifiers.registry import fit, quick_score
from radnest.classifiers.sample import Sample
from radnest.protocol.learning import ModelSettings

TUNED = ["naive_bayes", "gaussian_process", "extra_trees", "logistic", "sgd", "ridge"]
CANDIDATES = {name: ModelSettings().candidates[name] for name in TUNED}


def sample_and_new_rows(width=5):
    random = np.random.default_rng(0)
    x = random.normal(size=(100, width))
    y = (x[:80, 0] + random.normal(size=80) > 0.7).astype(int)
    return Sample(x[:80], y, np.arange(80), seed=3), x[80:]


def from_library(classifier, settings, sample, new):
    x, y = sample.x, sample.y
    if classifier == "naive_bayes":
        model = GaussianNB(priors=[0.5, 0.5], var_smoothing=settings["smoothing"]).fit(x, y)
        return np.diff(model.predict_log_proba(new))[:, 0]
    if classifier == "gaussian_process":
        kernel = settings["variance"] * RBF(settings["length"] * x.shape[1] ** 0.5)
        model = GaussianProcessClassifier(kernel, optimizer=None).fit(x, y).base_estimator_
        return kernel(new, x) @ (y - model.pi_)
    if classifier == "sgd":
        model = SGDClassifier("log_loss", penalty="elasticnet", tol=1e-4, random_state=3, **settings)
    else:
        c = settings["c"] if classifier == "logistic" else settings["variance"] / x.shape[1]
        model = LogisticRegression(C=c, solver="newton-cholesky", tol=1e-12)
    return model.set_params(class_weight="balanced").fit(x, y).decision_function(new)


@pytest.mark.parametrize("classifier", sorted(set(CANDIDATES) - {"extra_trees"}))
def test_every_candidate_matches_scikit_learn(classifier):
    sample, new = sample_and_new_rows()
    for candidate in CANDIDATES[classifier]:
        expected = from_library(classifier, candidate, sample, new)
        assert fit(classifier, candidate, sample).score(new) == pytest.approx(expected, abs=1e-6)


def test_a_wide_ridge_reaches_the_same_minimum():
    sample, new = sample_and_new_rows(width=300)
    expected = from_library("ridge", {"variance": 3}, sample, new)
    assert fit("ridge", {"variance": 3}, sample).score(new) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("classifier", CANDIDATES)
def test_the_quick_and_the_narrowed_scorer_are_the_same_model(classifier):
    sample, new = sample_and_new_rows(width=150)
    scorer = fit(classifier, CANDIDATES[classifier][1], sample)
    used, narrowed = scorer.narrowed(150)
    assert np.array_equal(quick_score(scorer, new), scorer.score(new))
    assert narrowed.score(new[:, used]) == pytest.approx(scorer.score(new), abs=1e-12)


def test_every_leaf_holds_five_patients_not_five_rows():
    sample, _ = sample_and_new_rows()
    x, patients = sample.x.repeat(6, axis=0), np.arange(80).repeat(6)
    trees = fit(
        "extra_trees", CANDIDATES["extra_trees"][-1], Sample(x, sample.y.repeat(6), patients, 0)
    ).trees
    sizes = np.bincount(trees.leaves(sample.x).ravel(), minlength=len(trees.feature))
    assert sizes[trees.feature < 0].min() == 5
