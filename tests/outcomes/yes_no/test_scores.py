import numpy as np
import pytest

from radnest.outcomes.yes_no.scores import YesNoPredictions
from radnest.stats.intervals import exact_interval

Y, FOLDS = np.arange(200) % 2, np.arange(200)[None] % 5
PROBABILITY = (np.random.default_rng(0).random((1, 200)) + 0.4 * Y) / 1.4


def specificity(split, thresholds):
    return YesNoPredictions(
        split, Y, np.arange(200), PROBABILITY, np.array(thresholds)[FOLDS], FOLDS
    ).metrics()["specificity"]


def test_a_test_set_gets_the_exact_interval_and_nested_folds_a_wider_one():
    test, nested = specificity("test", [0.5] * 5), specificity("nested", [0.5] * 5)
    assert test == pytest.approx(exact_interval((PROBABILITY[0, Y == 0] < 0.5).sum(), 100))
    assert nested.high - nested.low == pytest.approx(1.25 * (test.high - test.low))


def test_an_unsteady_threshold_widens_the_interval():
    steady, unsteady = specificity("nested", [0.5] * 5), specificity("nested", [0.4, 0.45, 0.5, 0.55, 0.6])
    assert unsteady.high - unsteady.low > 1.5 * (steady.high - steady.low)
