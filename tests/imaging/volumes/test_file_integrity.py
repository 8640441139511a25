import gzip

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given, settings
from hypothesis import strategies as st

from radnest.errors import InputError
from radnest.imaging.volumes import file_integrity
from radnest.imaging.volumes.reading import read_volume
from tests.imaging.scan_files import TILT, array


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    kind=st.sampled_from(["u1", "i1", "i2", "u2", "i4", "u4", "i8", "f4"]),
    order=st.sampled_from("<<<>"),
    scaling=st.sampled_from(
        [(1, 0), (1, 0), (0, 0), (np.nan, np.nan), (1, -3), (0, 5), (1.000001, 0), (2, 1)]
    ),
    forms=st.sampled_from([(1, 1), (1, 0), (0, 2), (0, 0)]),
    flips=st.tuples(*[st.sampled_from([1, -1])] * 3),
    negative_side=st.booleans(),
    unit=st.sampled_from(["mm", "meter", "unknown"]),
    padding=st.sampled_from([0, 64]),
    shape=st.sampled_from([(5, 4, 3), (5, 4, 1), (1, 4, 3), (5, 4, 3, 1)]),
    suffix=st.sampled_from([".nii", ".nii.gz"]),
)
def test_a_nifti_is_exactly_what_itk_reads(
    tmp_path_factory, kind, order, scaling, forms, flips, negative_side, unit, padding, shape, suffix
):
    voxels = np.random.default_rng(0).integers(120, size=shape).astype(order + kind)
    affine = nibabel.affines.from_matvec(np.reshape(TILT, (3, 3)) * flips * (0.8, 1, 2), (11, -7, 30))
    header = nibabel.Nifti1Header(endianness=order)
    header.set_data_dtype(voxels.dtype)
    header.set_data_shape(shape)
    header.set_qform(affine, forms[0])
    header.set_sform(affine, forms[1])
    header.set_xyzt_units(unit)
    header["pixdim"][1] *= -1 if negative_side else 1
    header["vox_offset"] = 352 + padding
    header["scl_slope"], header["scl_inter"] = scaling
    content = header.binaryblock + bytes(4 + padding) + voxels.tobytes("F")
    path = tmp_path_factory.mktemp("nifti") / f"scan{suffix}"
    path.write_bytes(gzip.compress(content) if suffix == ".nii.gz" else content)
    ours, itks = read_volume(path, path.name)[0], sitk.ReadImage(path)
    for fact in ("GetPixelID", "GetSize", "GetOrigin", "GetSpacing", "GetDirection"):
        assert getattr(ours, fact)() == getattr(itks, fact)()
    assert np.array_equal(array(ours), array(itks))


@pytest.mark.parametrize("suffix", [".nii.gz", ".nrrd", ".mha"])
def test_a_large_and_nearly_blank_mask_is_whole(tmp_path, suffix):
    voxels = np.zeros((61, 301, 299), np.uint8)
    voxels[0, 0, 0] = voxels[30, 5:9, 7:20] = voxels[-1, -1, -1] = 1
    sitk.WriteImage(sitk.GetImageFromArray(voxels), tmp_path / f"mask{suffix}", useCompression=True)
    assert np.array_equal(array(read_volume(tmp_path / f"mask{suffix}", "mask")[0]), voxels)


def test_a_nifti_that_was_cut_before_it_was_compressed_is_refused(tmp_path):
    sitk.WriteImage(sitk.GetImageFromArray(np.ones((9, 30, 30), np.int16)), tmp_path / "scan.nii")
    (tmp_path / "cut.nii.gz").write_bytes(gzip.compress((tmp_path / "scan.nii").read_bytes()[:-2]))
    with pytest.raises(InputError, match="cut short"):
        read_volume(tmp_path / "cut.nii.gz", "cut.nii.gz")


@pytest.mark.parametrize("kind", ["i2", "f4"])
def test_an_unpacked_namesake_lends_no_voxels(tmp_path, kind):
    files = {"T1.nii.gz": 100, "T1.nii": 500}
    for name, value in files.items():
        nibabel.Nifti1Image(np.full((4, 5, 6), value, kind), np.eye(4)).to_filename(tmp_path / name)
    assert {name: array(read_volume(tmp_path / name, name)[0]).mean() for name in files} == files


@pytest.mark.parametrize("slab_bytes", [1, 2 * 60, 3 * 60, 7 * 60])
def test_a_nifti_is_the_same_in_slabs_of_any_size(tmp_path, monkeypatch, slab_bytes):
    monkeypatch.setattr(file_integrity, "_SLAB_BYTES", slab_bytes)
    voxels = np.arange(7 * 5 * 6, dtype=np.int16).reshape(7, 5, 6)
    sitk.WriteImage(sitk.GetImageFromArray(voxels), tmp_path / "scan.nii.gz")
    assert np.array_equal(array(read_volume(tmp_path / "scan.nii.gz", "scan")[0]), voxels)
