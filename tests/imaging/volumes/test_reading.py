import gzip
import subprocess
import sys

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk

from radnest.errors import InputError
from radnest.imaging.files import limits
from radnest.imaging.volumes.reading import read_volume
from tests.imaging.scan_files import TILT, array, blob, grey, load, load_images, placed, positions, save


@pytest.mark.parametrize("suffix", [".nii", ".nii.gz", ".nrrd", ".mha"])
def test_formats_keep_voxels_type_and_place(tmp_path, suffix):
    scan = placed(grey(), direction=TILT)
    case = load_images(tmp_path, scan, placed(blob(), direction=TILT), suffix)
    assert case.image.GetPixelID() == sitk.sitkInt16
    assert np.array_equal(array(case.image), grey())
    assert np.array_equal(array(case.mask), blob())
    assert np.allclose(positions(case.mask), positions(scan), atol=1e-4)
    assert case.acquisition == {"voxel_x_mm": 0.8, "voxel_y_mm": 1.0, "voxel_z_mm": 2.0}
    assert case.notes == case.flags == []


@pytest.mark.parametrize("name", ["scan.nii (1).gz", "scan (2).nii.gz", "SCAN.NII.GZ", "Zoë Müller.Nii.gz"])
def test_names_as_uploads_leave_them(tmp_path, name):
    scan = save(grey(), tmp_path / "a.nii.gz").rename(tmp_path / name)
    assert np.array_equal(array(load(scan, save(blob(), tmp_path / "m.nii")).image), grey())


def _nifti(path, voxels, shear=0.0):
    affine = np.diag([-0.8, -1.0, 2.0, 1.0])
    affine[:3, 3], affine[0, 1] = (11, -7, 30), shear
    nibabel.Nifti1Image(voxels, affine).to_filename(path)
    return path


def test_fourth_axis_of_one_is_dropped_and_a_longer_one_refused(tmp_path):
    mask = _nifti(tmp_path / "mask.nii", blob().T[..., None])
    case = load(_nifti(tmp_path / "one.nii", grey().T[..., None]), mask)
    assert np.array_equal(array(case.image), grey())
    assert np.array_equal(array(case.mask), blob())
    with pytest.raises(InputError, match="fourth axis with 3 volumes"):
        load(_nifti(tmp_path / "three.nii", np.stack([grey().T] * 3, axis=-1)), mask)


@pytest.mark.parametrize("kind", ["int16", "float32"])
def test_a_nifti_of_vectors_with_one_value_is_read_as_grey(tmp_path, kind):
    for name, voxels in {"scan.nii.gz": grey().astype(kind), "mask.nii.gz": blob()}.items():
        nifti = nibabel.Nifti1Image(voxels.T[..., None, None], np.eye(4))
        nifti.header.set_intent("vector")
        nibabel.save(nifti, tmp_path / name)
    case = load(tmp_path / "scan.nii.gz", tmp_path / "mask.nii.gz")
    assert np.array_equal(array(case.image), grey())
    assert np.array_equal(array(case.mask), blob())


@pytest.mark.parametrize("suffix", [".nrrd", ".mha"])
def test_fourth_axis_of_one_in_other_formats(tmp_path, suffix):
    case = load_images(tmp_path, sitk.JoinSeries([placed(grey())]), blob(), suffix)
    assert np.array_equal(array(case.image), grey())
    assert np.array_equal(array(case.mask), blob())


def test_colour_and_pictures_are_refused(tmp_path):
    with pytest.raises(InputError, match="RGB"):
        load_images(tmp_path, sitk.Compose([placed(blob())] * 3), blob(), ".nrrd")
    with pytest.raises(InputError, match=r"slice\.png is a picture"):
        load(save(sitk.GetImageFromArray(blob()[4]), tmp_path / "slice.png"), tmp_path / "mask.nrrd")


def test_slight_shear_is_read_with_a_note_and_strong_shear_refused(tmp_path, capfd):
    mask = _nifti(tmp_path / "mask.nii", blob().T, 1e-3)
    case = load(_nifti(tmp_path / "scan.nii", grey().T, 1e-3), mask)
    assert np.array_equal(array(case.image), grey())
    assert np.array_equal(array(case.mask), blob())
    assert np.allclose(positions(case.image), positions(placed(grey())), atol=0.03)
    assert "scan.nii were slightly sheared" in case.notes[0]
    with pytest.raises(InputError, match="far from perpendicular"):
        load(_nifti(tmp_path / "scan.nii", grey().T, 0.2), mask)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("shear", [0, 2e-3])
@pytest.mark.parametrize(("unit", "mm"), [("meter", 1000), ("micron", 0.001), ("unknown", 1)])
def test_a_niftis_unit_becomes_millimetres(tmp_path, unit, mm, shear):
    affine = np.array([[1, shear, 0, 10], [0, 2, 0, 20], [0, 0, 3, 30], [0, 0, 0, mm]]) / mm
    nifti = nibabel.Nifti1Image(grey().T, affine)
    nifti.header.set_xyzt_units(unit, "sec")
    nibabel.save(nifti, tmp_path / "scan.nii")
    image, notes = read_volume(tmp_path / "scan.nii", "scan.nii")
    assert [*image.GetSpacing(), *image.GetOrigin()] == pytest.approx([1, 2, 3, -10, -20, 30], rel=1e-4)
    assert bool(notes) == bool(shear)


@pytest.mark.parametrize("suffix", [".nii", ".nii.gz", ".nrrd", ".mha"])
@pytest.mark.parametrize("share", [0, 0.005, 0.5, 0.99])
def test_truncated_file_is_refused(tmp_path, capfd, suffix, share):
    scan = save(grey(), tmp_path / f"scan{suffix}")
    scan.write_bytes(scan.read_bytes()[: int(scan.stat().st_size * share)])
    with pytest.raises(InputError, match=f"scan{suffix} cannot be read"):
        load(scan, save(blob(), tmp_path / "mask.nii"))
    assert capfd.readouterr() == ("", "")


def test_gzip_in_several_blocks_is_whole(tmp_path):
    content = save(grey(), tmp_path / "scan.nii").read_bytes()
    (tmp_path / "scan.nii.gz").write_bytes(gzip.compress(content[:5000]) + gzip.compress(content[5000:]))
    case = load(tmp_path / "scan.nii.gz", save(blob(), tmp_path / "mask.nii"))
    assert np.array_equal(array(case.image), grey())


def test_too_many_voxels_are_refused_from_the_header_alone(tmp_path):
    header = nibabel.Nifti1Header()
    header.set_data_shape((2000, 2000, 2000))
    (tmp_path / "huge.nii").write_bytes(header.binaryblock + bytes(4))
    with pytest.raises(InputError, match=f"8,000,000,000 voxels, and the limit is {limits.MAX_VOXELS:,}"):
        load(tmp_path / "huge.nii", save(blob(), tmp_path / "mask.nii"))


def test_nifti_needs_no_heavy_import(tmp_path):
    load_images(tmp_path, grey(), blob())
    script = (
        "import sys; from radnest.imaging.loading import *; from radnest.imaging.files.pairing import *;"
        "pair = find_patients(sys.argv[1]).pairs[0]; load_case(pair.scan, pair.mask, ScanSettings());"
        "print(sorted({'pydicom', 'nibabel', 'scipy', 'skimage'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).strip() == "[]"


@pytest.mark.parametrize(
    ("scan", "mask"),
    [
        ("pyradiomics/brain1_image.nrrd", "pyradiomics/brain1_label.nrrd"),
        ("pyradiomics/breast1_image.nrrd", "pyradiomics/breast1_label.nrrd"),
        ("pyradiomics/prostate_phantom_subvolume.nrrd", "pyradiomics/prostate_phantom_subvolume-label.nrrd"),
        ("ibsi_digital_phantom/nifti/image/phantom.nii.gz", "ibsi_digital_phantom/nifti/mask/mask.nii.gz"),
    ],
)
def test_reference_cases_load_untouched(shared, scan, mask):
    scan, mask = shared / "data" / scan, shared / "data" / mask
    case, original = load(scan, mask, structure=["1"]), sitk.ReadImage(scan)
    assert sitk.Hash(case.image) == sitk.Hash(original)
    assert np.array_equal(positions(case.image), positions(original))
    assert np.array_equal(array(case.mask), array(sitk.ReadImage(mask)) == 1)


@pytest.mark.parametrize("name", ["scan.nii.gz", "scan.nrrd", "scan.mha"])
def test_damage_inside_compressed_voxels_is_noticed(tmp_path, name):
    voxels = np.random.default_rng(0).integers(200, size=(20, 120, 120), dtype=np.int16)
    sitk.WriteImage(sitk.GetImageFromArray(voxels), tmp_path / name, useCompression=True)
    whole = (tmp_path / name).read_bytes()
    assert np.array_equal(sitk.GetArrayFromImage(read_volume(tmp_path / name, name)[0]), voxels)
    for place in range(1000, len(whole) - 20, 9000):
        (tmp_path / name).write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        with pytest.raises(InputError, match="damaged"):
            read_volume(tmp_path / name, name)
