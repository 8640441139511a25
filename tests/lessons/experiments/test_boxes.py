"""The lesson's point, as its text in the notebook makes it."""

from itertools import pairwise

import numpy as np
import pytest

from radnest.lessons.experiments.boxes import ALL_GRIDS, ONE_GRID, BoxesExperiment, ball_dimensions

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_a_ball_has_two_to_five_sizes_of_box_and_its_dimension_follows_its_size():
    balls = [BoxesExperiment(diameter=diameter) for diameter in (7, 10, 24, 60)]
    assert [len(ball.counts) for ball in balls] == [2, 3, 4, 5]
    assert np.isnan(balls[0].dimension)
    by_size = balls[3].dimension - balls[1].dimension
    assert by_size > 0.3 and by_size > abs(BoxesExperiment(lobulation=100).dimension - balls[2].dimension)
    by_hand = {size: len({*map(tuple, np.argwhere(balls[1].mask) // size)}) for size in (1, 2, 4)}
    assert balls[1].counts == by_hand


@pytest.mark.parametrize("lobulation", [0, 60])
def test_every_jump_of_the_dimension_is_explained_by_what_the_counts_did(lobulation):
    tumours = [BoxesExperiment(diameter=diameter, lobulation=lobulation) for diameter in range(5, 35)]
    for smaller, tumour in pairwise(tumours):
        words = " ".join(tumour.sentences())
        jump = tumour.dimension - smaller.dimension
        assert "nan" not in words
        assert (f"At {smaller.diameter} mm" in words) == (abs(jump) >= 0.05)
        if "new point" in words:
            assert len(tumour.counts) > len(smaller.counts)
        elif abs(jump) >= 0.05:
            largest = max(tumour.counts)
            box_growth = tumour.counts[largest] / smaller.counts[largest]
            boxes_outgrew_volume = box_growth > tumour.counts[1] / smaller.counts[1]
            assert ("flattens" in words) == boxes_outgrew_volume == (jump < 0)


def test_the_drop_from_16_to_17_mm_is_put_down_to_the_largest_boxes():
    _, slope, jump = BoxesExperiment(diameter=17).sentences()
    assert "2.34" in slope and "2.68" in jump and "8 mm boxes went from 8 to 20" in jump


def test_a_balls_dimension_is_a_saw_on_one_grid_and_rises_steadily_over_all_grids():
    balls = ball_dimensions()
    assert balls[ONE_GRID].first_valid_index() == 8
    assert list(balls.index[balls[ONE_GRID].diff() < -0.2]) == [9, 17, 33]
    assert balls[ALL_GRIDS].is_monotonic_increasing and balls.max(axis=None) < 3


def test_lobes_mostly_lower_the_dimension_and_can_make_room_for_six_sizes():
    lobed = [BoxesExperiment(diameter=diameter, lobulation=100) for diameter in (12, 24, 36, 52)]
    assert all(one.dimension < ball_dimensions()[ONE_GRID][one.diameter] for one in lobed[:3])
    assert len(lobed[-1].counts) == 6
