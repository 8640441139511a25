import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import ExtraTreesClassifier

from radnest.classifiers.trees.growing import forest_mean, grow_extra_trees
from radnest.fitted.trees import LEAF, Trees
from tests.learning.selection.tables import planted


def grow(x, y, weights=None, patients=None, **settings):
    weights = np.ones(len(y)) if weights is None else weights
    patients = np.arange(len(y)) if patients is None else patients
    usual = {"trees": 5, "min_leaf": 5, "max_depth": 1000, "columns_tried": 2, "seed": 0}
    return grow_extra_trees(x, y, weights, patients, **(usual | settings))


@pytest.mark.parametrize(("min_leaf", "depth", "features"), [(5, 1000, 3), (1, 4, 4), (10, 1000, 9)])
def test_probabilities_match_scikit_learn_within_sampling_error(min_leaf, depth, features):
    (x, y), (new, _) = planted(columns=9), planted(columns=9, seed=1)
    x[:, 4], x[:, 5] = x[:, 4] > 0, 1
    weights = len(y) / (2 * np.bincount(y)[y])
    reference = ExtraTreesClassifier(
        600, min_samples_leaf=min_leaf, max_depth=depth, max_features=features, random_state=0
    ).fit(x, y, weights)
    answers = np.array([tree.predict_proba(new)[:, 1] for tree in reference.estimators_])
    trees = grow(x, y, weights, trees=6000, min_leaf=min_leaf, max_depth=depth, columns_tried=features)
    errors = (forest_mean(trees, new) - answers.mean(axis=0)) / (answers.std(axis=0) / np.sqrt(600))
    assert np.sqrt(np.mean(errors**2)) < 1.4
    nodes = np.mean([tree.tree_.node_count for tree in reference.estimators_])
    assert len(trees.feature) / 6000 == pytest.approx(nodes, rel=0.05)


@given(st.integers(0, 1000), st.integers(1, 8), st.integers(10, 60), st.booleans())
def test_leaves_hold_enough_patients_and_no_training_value(seed, min_leaf, patients, grouped):
    random = np.random.default_rng(seed)
    x, y = random.normal(size=(60, 4)).round(1), random.integers(2, size=60)
    weights = random.choice([0.01, 1, 100], size=60)
    groups = np.arange(60) % patients if grouped else np.arange(60)
    trees = grow(x, y, weights, groups, min_leaf=min_leaf, seed=seed)
    assert not np.isin(trees.threshold[trees.feature != LEAF], x).any()
    ends = trees.leaves(x)
    for leaf in np.flatnonzero(trees.feature == LEAF):
        rows = (ends == leaf).any(axis=0)
        assert len(set(groups[rows])) >= min_leaf
        assert trees.value[leaf] == pytest.approx(np.average(y[rows], weights=weights[rows]))
    assert (forest_mean(Trees.from_state(trees.to_state()), x) == trees.mean(x)).all()


def test_one_seed_gives_one_forest():
    x, y = planted()
    first, again, other = (grow(x, y, trees=20, seed=seed).mean(x) for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()


def test_with_nothing_to_split_the_answer_is_the_prevalence():
    for x in np.ones((4, 2)), np.empty((4, 0)), np.eye(4):
        assert grow(x, np.array([0, 0, 0, 1])).mean(x).tolist() == [0.25] * 4


def test_arrays_that_do_not_fit_are_refused():
    x, y = planted()
    with pytest.raises(ValueError, match="missing values"):
        grow(x * np.nan, y)
    with pytest.raises(ValueError, match="rows with weight"):
        grow(x, y, 0 * y)
    with pytest.raises(ValueError, match="columns"):
        forest_mean(grow(x, y), x[:, :2])
