import numpy as np
import pytest
from sklearn.metrics import r2_score

from radnest.stats.r_squared import RSquared, r_squared


def test_r_squared_is_scikit_learns_and_its_interval_holds_the_truth():
    random = np.random.default_rng(0)
    covered = []
    for _ in range(300):
        prediction = random.normal(size=80)
        y = prediction + random.normal(size=80)
        found = RSquared.of(y, prediction[None], np.arange(80)).interval()
        assert found.value == pytest.approx(r2_score(y, prediction)) and found.high < 1
        covered.append(found.low < 0.5 < found.high)
    assert 0.92 <= np.mean(covered) <= 0.995


def test_an_outcome_that_never_varies_has_none():
    assert np.isnan(r_squared(np.ones(5), np.arange(5.0)))
