"""Checking boxes, and giving one to each slice between them."""

import numpy as np
import pytest

from radnest.errors import InputError
from radnest.imaging.drawing.boxes import box_on_every_slice, checked_boxes, split_into_lobes

SHAPE = (20, 50, 60)


def test_corners_come_in_any_order_and_are_cut_off_at_the_edge():
    boxes = {np.int64(7): np.array([70, 9.6, 30, -4]), 2: (5, 6, 5, 6)}
    assert list(checked_boxes(boxes, SHAPE).items()) == [(2, (5, 6, 5, 6)), (7, (30, 0, 59, 10))]


@pytest.mark.parametrize(
    ("boxes", "words"),
    [
        ({}, "no box yet"),
        ([(1, 2, 3, 4)], "given by slice"),
        ({"3": (1, 2, 3, 4)}, "whole number"),
        ({2.5: (1, 2, 3, 4)}, "whole number"),
        ({-1: (1, 2, 3, 4)}, "from 0 to 19"),
        ({20: (1, 2, 3, 4)}, "from 0 to 19"),
        ({3: (1, 2, 3)}, "four numbers"),
        ({3: None}, "four numbers"),
        ({3: "1234"}, "four numbers"),
        ({3: (1, 2, 3, np.nan)}, "four numbers"),
        ({3: (60, 2, 70, 4)}, "outside the scan"),
        ({3: (1, -9, 3, -1)}, "outside the scan"),
    ],
)
def test_bad_boxes_are_refused(boxes, words):
    with pytest.raises(InputError, match=words):
        checked_boxes(boxes, SHAPE)


def test_drawn_boxes_keep_their_voxels():
    every_box = box_on_every_slice({3: (10, 20, 14, 21), 9: (0, 0, 59, 49)}, SHAPE)
    assert list(every_box) == list(range(3, 10))
    assert every_box[3].voxels == (slice(20, 22), slice(10, 15))
    assert every_box[9].voxels == (slice(0, 50), slice(0, 60))


def test_boxes_between_follow_the_shoulders_of_a_ball():
    boxes = {0: (25, 25, 25, 25), 8: (5, 5, 45, 45), 16: (25, 25, 25, 25)}
    halfway = box_on_every_slice(boxes, SHAPE)[4]
    assert halfway.size == pytest.approx(41 * np.sqrt(0.75), rel=0.01)


def test_boxes_between_stay_within_the_scan():
    every_box = box_on_every_slice({0: (0, 48, 1, 49), 10: (0, 9, 40, 49)}, SHAPE)
    for box in every_box.values():
        rows, columns = box.voxels
        assert 0 <= columns.start < columns.stop <= 60
        assert 0 <= rows.start < rows.stop <= 50


def test_a_box_does_not_slide_between_separate_lobes():
    here, there = (0, 0, 9, 9), (30, 0, 39, 9)
    lobes = split_into_lobes({2: here, 6: there}, spacing=(1, 1, 3))
    assert lobes == [{2: here, 4: here}, {4: there, 6: there}]
    assert split_into_lobes({2: here, 3: there}, spacing=(1, 1, 3)) == [{2: here}, {3: there}]


def test_a_long_slanting_tumour_is_one_lobe():
    boxes = {2: (0, 0, 9, 9), 16: (30, 0, 39, 9)}
    assert split_into_lobes(boxes, spacing=(1, 1, 3)) == [boxes]
