import numpy as np
import pytest

from radnest.stats.thresholds import youden_threshold


@pytest.mark.parametrize("column", ["score_a", "score_b", "prob"])
def test_youden_matches_proc(from_r, binary, column):
    (expected,) = from_r["youden"][column]
    assert youden_threshold(binary["y"], binary[column]) == pytest.approx(expected["threshold"])


def test_a_constant_score_is_its_own_threshold():
    assert youden_threshold(np.array([0, 1, 1]), np.full(3, 0.2)) == 0.2


def test_a_least_specificity_or_sensitivity_moves_the_cut():
    y, score = np.array([0, 0, 1, 0, 1, 1, 1, 0, 1, 1]), np.arange(10.0)
    assert youden_threshold(y, score) == 3.5
    assert youden_threshold(y, score, min_specificity=0.75) == 7.5
    assert youden_threshold(y, score, min_sensitivity=0.9) == 1.5
    assert youden_threshold(np.array([0, 1, 1, 0]), score[:4], min_specificity=0.75) == 0.5
