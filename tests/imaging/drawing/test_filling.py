import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis.extra.numpy import arrays

from radnest.imaging.drawing.filling import fill_between_slices, has_a_lone_slice_beside_a_gap
from tests.imaging.scan_files import dice

SPACING = (3.0, 0.5, 1.0)


@pytest.mark.parametrize("axis", range(3))
def test_two_ends_of_a_cone_give_the_cone_on_an_anisotropic_grid(axis):
    z, y, x = np.indices((9, 100, 50)) * np.reshape(SPACING, (3, 1, 1, 1))
    cone = np.hypot(y - 25, x - 25) < 6 + 0.6 * z
    ends = cone.copy()
    ends[1:-1] = False
    spacing = tuple(np.insert(SPACING[1:], axis, SPACING[0]))
    filled = np.moveaxis(fill_between_slices(np.moveaxis(ends, 0, axis), spacing, axis), axis, 0)
    assert min(map(dice, filled, cone)) > 0.97


def test_lesions_that_do_not_lie_over_each_other_are_not_joined():
    mask = np.zeros((9, 20, 20), bool)
    mask[[0, 3], 1:6, 1:6] = True
    mask[[3, 8], 12:18, 12:18] = True
    filled = fill_between_slices(mask, SPACING, 0)
    assert filled[:4, 1:6, 1:6].all() and filled[3:, 12:18, 12:18].all()
    assert filled.sum() == 4 * 25 + 6 * 36


def test_two_whole_lesions_above_each_other_are_not_taken_for_skipped_slices():
    mask = np.zeros((9, 8, 8), bool)
    mask[[0, 1, 5, 6], 2:6, 2:6] = True
    assert not has_a_lone_slice_beside_a_gap(mask, 0)
    mask[1] = False
    assert has_a_lone_slice_beside_a_gap(mask, 0)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(arrays(bool, (7, 6, 5)), arrays(bool, 7))
def test_drawn_slices_never_change_and_no_gap_is_left_to_fill(mask, is_drawn):
    mask = mask & is_drawn[:, None, None]
    filled = fill_between_slices(mask, SPACING, 0)
    drawn = mask.any(axis=(1, 2))
    assert np.array_equal(filled[drawn], mask[drawn])
    assert not has_a_lone_slice_beside_a_gap(filled, 0)
    assert np.array_equal(fill_between_slices(filled, SPACING, 0), filled)
