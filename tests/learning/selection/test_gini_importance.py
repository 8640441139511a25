import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from radnest.compiling import random_stream
from radnest.learning.selection.filters import quantile_bins
from radnest.learning.selection.gini_importance import BINS, _best_split, forest_importance
from tests.learning.selection.tables import planted


@pytest.mark.parametrize("depth", [2, 5, 50])
def test_importances_match_bagged_scikit_learn_trees(depth):
    x, y = planted(columns=16)
    x[:, 1], x[:, 5], x[:, 6] = x[:, 1] > 0, x[:, 5].round(), 0
    random, balance = np.random.default_rng(0), 1 / np.bincount(y)[y]
    expected = [
        DecisionTreeClassifier(max_depth=depth, max_features="sqrt", random_state=seed)
        .fit(x, y, balance * np.bincount(random.integers(len(y), size=len(y)), minlength=len(y)))
        .feature_importances_
        for seed in range(600)
    ]
    found = forest_importance(quantile_bins(x, BINS), y, 10_000, depth, random_stream(0))
    error = np.std(expected, axis=0) / np.sqrt(len(expected))
    assert (np.abs(found - np.mean(expected, axis=0)) <= 4 * error).all()


def test_constant_columns_have_no_importance():
    codes = np.zeros((4, 20), dtype=np.uint8)
    assert not forest_importance(codes, np.arange(20) % 2, 10, 5, random_stream(0)).any()


@pytest.mark.parametrize("rows", [12, 31, 32, 400])
@pytest.mark.parametrize("columns", [3, 4, 9])
def test_the_best_split_is_the_one_that_trying_every_cut_finds(rows, columns):
    random = np.random.default_rng(rows * columns)
    codes = (random.integers(BINS, size=(columns, rows)) // 5 * 5).astype(np.uint8)
    codes[0] = 7
    y, times, balance = np.arange(rows) % 3 == 0, random.integers(1, 4, rows), 1.7
    weights, tally = times * np.where(y, balance, 1), times * np.where(y, 2**32, 1)

    def impurity(side):
        return weights[side & y].sum() * weights[side & ~y].sum() / weights[side].sum()

    def fall(left):
        return (impurity(left | ~left) - impurity(left) - impurity(~left)) / balance**2

    best = max(fall(column <= cut) for column in codes for cut in np.unique(column)[:-1])
    given = (np.arange(rows, dtype=np.uint32), tally, tally.sum(), balance, columns, np.arange(columns))
    feature, cut, gain = _best_split(codes, *given, np.zeros((4, BINS), np.int64), random_stream(0))
    assert gain == pytest.approx(best) == fall(codes[feature] <= cut)
