"""Cutting a close-up out of a slice, and putting scores back."""

import numpy as np
import pytest

from radnest.imaging.drawing.boxes import box_on_every_slice
from radnest.imaging.drawing.close_ups import box_in_close_up, close_up, oval_scores, scores_in_box

BOX = box_on_every_slice({0: (10, 20, 49, 29)}, (1, 50, 60))[0]


def test_the_box_is_where_the_network_is_told_that_it_is():
    plane = np.zeros((50, 60))
    plane[20:30, 10:50] = 1
    rows, columns = np.nonzero(close_up(plane, BOX) > 0.5)
    found = (columns.min(), rows.min(), columns.max(), rows.max())
    assert found == pytest.approx(box_in_close_up(1), abs=0.5)


def test_a_pattern_returns_to_its_own_voxels():
    plane = np.random.default_rng(0).random((50, 60)) > 0.5
    assert np.array_equal(scores_in_box(close_up(plane, BOX), BOX) > 0.5, plane[BOX.voxels])


def test_neither_the_unit_nor_air_beside_the_box_changes_the_contrast():
    plane = np.random.default_rng(0).random((50, 60))
    in_hounsfield_units = 80 * plane - 20
    in_hounsfield_units[:18] = -1000
    within_box = np.s_[64:192, 64:192]
    assert close_up(in_hounsfield_units, BOX)[within_box] == pytest.approx(close_up(plane, BOX)[within_box])


@pytest.mark.parametrize("missing", [np.nan, np.inf, -np.inf])
def test_voxels_without_a_value_are_black(missing):
    plane = np.random.default_rng(0).random((50, 60))
    plane[:, :30] = missing
    picture = close_up(plane, BOX)
    assert not picture[:, :128].any()
    assert picture[:, 132:].mean() == pytest.approx(0.5, abs=0.05)
    assert not close_up(np.full((50, 60), missing), BOX).any()


def test_the_oval_fills_a_quarter_of_pi_of_its_box():
    assert np.mean(scores_in_box(oval_scores(64), BOX) > 0) == pytest.approx(np.pi / 4, abs=0.02)
