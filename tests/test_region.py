import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays

from radnest.region import bounding_box, moved, spanning, whole, widened


@given(arrays(np.int8, array_shapes(min_dims=2, max_dims=3)).filter(np.any))
def test_the_bounding_box_runs_from_the_first_to_the_last_non_zero_voxel(voxels):
    for stored in (voxels, voxels.T, voxels[::-1], voxels != 0, voxels / 2):
        expected = tuple(slice(indices.min(), indices.max() + 1) for indices in np.nonzero(stored))
        assert bounding_box(stored) == expected


@pytest.mark.parametrize("shape", [(3, 4, 5), (0, 0, 0)])
def test_an_empty_mask_has_a_box_only_where_that_is_allowed(shape):
    empty = np.zeros(shape, np.uint8)
    assert empty[bounding_box(empty, allow_empty=True)].shape == (0, 0, 0)
    with pytest.raises(IndexError):
        bounding_box(empty)


def test_boxes_are_widened_joined_and_moved():
    box = np.s_[1:3, 4:6]
    assert widened(box, np.array([1.2, 3]), (10, 8)) == np.s_[0:5, 1:8]
    assert spanning(box, np.s_[2:7, 0:5]) == np.s_[1:7, 0:6]
    assert moved(box, [2, -1]) == np.s_[3:5, 3:5]
    assert whole(np.zeros((2, 3))) == np.s_[0:2, 0:3]
