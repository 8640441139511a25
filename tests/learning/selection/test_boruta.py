import numpy as np
import pytest
from boruta import BorutaPy
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier

from radnest.learning.selection import boruta as module
from radnest.learning.selection.boruta import boruta
from tests.learning.selection.tables import PLANTED, overlap, planted


def test_the_planted_columns_are_confirmed():
    assert set(boruta(*planted(rows=300), 5, 100, 0.05, 0)) == PLANTED


def test_nearly_all_noise_is_rejected():
    confirmed = [len(boruta(*planted(seed=seed, effect=0), 5, 100, 0.05, seed)) for seed in range(10)]
    assert np.mean(confirmed) / 30 < 0.05


class Scripted(BaseEstimator):
    """Stands in for a forest: a column beats the shadows in the rounds that the script says."""

    def __init__(self, script=None, random_state=None, n_estimators=1):
        self.script, self.random_state, self.n_estimators = script, random_state, n_estimators

    def fit(self, x, y):
        self.feature_importances_ = scripted_importance(self.script, x.T)
        return self


def scripted_importance(script, columns):
    """Column j holds j + 1 ones, which tells it from the others; shadows follow the real columns."""
    names = columns.sum(axis=1).astype(int) - 1
    real = len(set(names))
    return np.concatenate([next(script)[names[:real]] * 1.0, np.full(len(names) - real, 0.5)])


@pytest.mark.parametrize("seed", range(8))
def test_given_the_same_hits_it_decides_exactly_as_borutapy(monkeypatch, seed):
    hits = np.random.default_rng(seed).random((100, 30)) < np.linspace(0.1, 0.95, 30)
    x, y = (np.arange(40)[:, None] <= np.arange(30)) * 1.0, np.arange(40) % 2
    expected = BorutaPy(Scripted(iter(hits)), n_estimators=1, max_iter=101).fit(x, y).support_
    script = iter(hits)
    monkeypatch.setattr(module, "forest_importance", lambda codes, *_: scripted_importance(script, codes))
    assert boruta(x, y, 5, 100, 0.05, 0).tolist() == np.flatnonzero(expected).tolist()


@pytest.mark.slow
def test_it_agrees_with_borutapy_about_as_well_as_borutapy_with_itself():
    x, y = planted(columns=14, effect=1)
    x[:, 3:7] += x[:, :1] * [0.4, 0.8, 1.6, 3]
    forest = RandomForestClassifier(max_depth=5, class_weight="balanced")
    theirs = [
        np.flatnonzero(
            BorutaPy(forest, n_estimators="auto", max_iter=26, random_state=seed).fit(x, y).support_
        )
        for seed in range(3)
    ]
    ours = [boruta(x, y, 5, 25, 0.05, seed) for seed in range(10)]
    with_itself = np.mean([overlap(theirs[one], theirs[one - 1]) for one in range(3)])
    assert min(map(len, theirs)) >= 3
    assert np.mean([overlap(a, b) for a in ours for b in theirs]) >= with_itself - 0.1
