"""Masks on other grids."""

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st

from radnest.errors import InputError
from radnest.imaging.outlines.canvas import Canvas
from radnest.imaging.volumes.grids import affine_of
from radnest.imaging.volumes.scan import Scan
from tests.imaging.scan_files import TILT, array, blob, grey, load_images, placed


@given(
    order=st.permutations([0, 1, 2]),
    flips=st.lists(st.booleans(), min_size=3, max_size=3),
    crop=st.booleans(),
    error=st.floats(-0.02, 0.02),
)
def test_flips_axis_order_cropping_and_rounding_change_nothing(order, flips, crop, error):
    mask = placed(blob(), direction=TILT)
    mask = sitk.Flip(sitk.PermuteAxes(mask[6:20, 5:19, 3:10] if crop else mask, order), flips)
    mask.SetOrigin(np.add(mask.GetOrigin(), error))
    canvas = Canvas(Scan(placed(grey(), direction=TILT)))
    canvas.paint(array(mask), affine_of(mask), "mask")
    assert np.array_equal(canvas.voxels, blob())
    assert canvas.scan.notes == canvas.scan.flags == []


@pytest.mark.parametrize("spacing", [(0.53, 0.47, 0.9), (1.7, 1.3, 3.1)])
def test_mask_on_another_grid_is_resampled_as_itk_would_with_a_note(tmp_path, spacing):
    other = placed(np.zeros((70, 90, 90), np.uint8), spacing, (-8.3, -12.1, 15.2), TILT)
    mask = sitk.Resample(placed(blob()), other, interpolator=sitk.sitkNearestNeighbor)
    case = load_images(tmp_path, grey(), mask, ".nrrd")
    expected = array(sitk.Resample(mask, case.image, interpolator=sitk.sitkNearestNeighbor))
    assert expected.sum() > 600
    assert np.array_equal(array(case.mask), expected)
    assert "resampled" in case.notes[0]


def test_mask_outside_the_scan_is_refused_with_the_distance(tmp_path):
    with pytest.raises(InputError, match=r"mask\.nii\.gz lies 79 mm outside"):
        load_images(tmp_path, grey(), placed(blob(), origin=(-11, 7, 130)))


def test_mask_cut_off_by_the_edge_is_flagged_or_refused_with_the_share(tmp_path):
    case = load_images(tmp_path, grey()[:9], blob())
    assert np.array_equal(array(case.mask), blob()[:9])
    assert f"{blob()[9:].sum() / blob().sum():.1%} of the outline" in case.flags[0]
    with pytest.raises(InputError, match=f"{blob()[6:].sum() / blob().sum():.0%} of the outline"):
        load_images(tmp_path, grey()[:6], blob())
