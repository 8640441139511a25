import numpy as np
import pytest

from radnest.stats.thresholds import youden_threshold


@pytest.mark.parametrize("column", ["score_a", "score_b", "prob"])
def test_youden_matches_proc(from_r, binary, column):
    (expected,) = from_r["youden"][column]
    assert youden_threshold(binary["y"], binary[column]) == pytest.approx(expected["threshold"])


def test_a_constant_score_is_its_own_threshold():
    assert youden_threshold(np.array([0, 1, 1]), np.full(3, 0.2)) == 0.2
