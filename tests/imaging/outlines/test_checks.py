import numpy as np
import pytest
import SimpleITK as sitk

from radnest.errors import InputError
from tests.imaging.scan_files import array, blob, grey, load_images, placed


@pytest.mark.parametrize(("count", "words"), [(0, "0 voxels"), (2, "2 voxels")])
def test_tiny_mask_is_refused_with_its_count(tmp_path, count, words):
    mask = blob() * 0
    mask[4 : 4 + count, 5, 5] = 1
    with pytest.raises(InputError, match=words):
        load_images(tmp_path, grey(), mask)


def test_one_slice_needs_a_flat_protocol(tmp_path):
    mask = blob()
    mask[4:] = 0
    with pytest.raises(InputError, match=r"one slice \(126 voxels\)"):
        load_images(tmp_path, grey(), mask)
    assert np.array_equal(array(load_images(tmp_path, grey(), mask, allow_flat=True).mask), mask)


def test_two_dimensional_files_become_one_slice(tmp_path):
    scan, mask = sitk.GetImageFromArray(grey()[4]), sitk.GetImageFromArray(blob()[4])
    case = load_images(tmp_path, scan, mask, ".nrrd", allow_flat=True)
    assert np.array_equal(array(case.mask), blob()[4:5])
    assert case.flags == []


@pytest.mark.parametrize("suffix", [".nii.gz", ".nrrd"])
def test_nan_is_refused_inside_the_outline_and_zero_outside(tmp_path, suffix):
    scan = grey().astype(np.float32)
    scan[0, 0, :4], scan[4, 6, 7] = np.nan, 0
    assert np.array_equal(array(load_images(tmp_path, scan, blob(), suffix).image), np.nan_to_num(scan))
    scan[5, 6, 7:10] = np.nan, np.nan, np.inf
    with pytest.raises(InputError, match=rf"NaN or infinity\) in 3 of the outline's {blob().sum()} voxels"):
        load_images(tmp_path, scan, blob(), suffix)


def test_thick_slices_are_flagged(tmp_path):
    case = load_images(tmp_path, placed(grey(), (1, 1, 6.5)), placed(blob(), (1, 1, 6.5)))
    assert "6.5 mm apart, with the outline on 7" in case.flags[0]


def test_large_pixels_are_not_called_thick_slices(tmp_path):
    case = load_images(tmp_path, placed(grey(), (5.5, 5.5, 3)), placed(blob(), (5.5, 5.5, 3)))
    assert "The pixels are large for this outline: 5.5 mm wide" in case.flags[0]


def test_outline_at_the_edge_is_flagged(tmp_path):
    assert "edge of the scan" in load_images(tmp_path, grey()[:6], blob()[:6]).flags[0]
