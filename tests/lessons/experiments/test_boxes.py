"""The lesson's point, as its text in the notebook makes it."""

import numpy as np
import pytest

from radnest.lessons.experiments.boxes import BoxesExperiment

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_a_tumour_has_three_to_five_sizes_of_box_and_a_balls_dimension_follows_its_size():
    balls = [BoxesExperiment(diameter=diameter) for diameter in (7, 10, 24, 60)]
    assert [len(ball.counts) for ball in balls] == [2, 3, 4, 5]
    assert np.isnan(balls[0].dimension)
    by_size = balls[3].dimension - balls[1].dimension
    assert by_size > 0.3 and by_size > abs(BoxesExperiment(lobulation=100).dimension - balls[2].dimension)
    by_hand = {size: len({*map(tuple, np.argwhere(balls[1].mask) // size)}) for size in (1, 2, 4)}
    assert balls[1].counts == by_hand
