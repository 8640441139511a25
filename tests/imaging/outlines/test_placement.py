import nibabel
import numpy as np
import pytest
import SimpleITK as sitk

from radnest.errors import InputError
from tests.imaging.dicom_files import write_rtstruct
from tests.imaging.scan_files import array, blob, grey, load, load_images, placed, save

HERE = nibabel.affines.from_matvec(np.diag([-0.8, -1.0, 2.0]), (11, -7, 30))
SHIFTED = HERE @ nibabel.affines.from_matvec(np.eye(3), (5, 0, 0))
FLIPPED = HERE @ nibabel.affines.from_matvec(np.diag([-1, 1, 1]), (29, 0, 0))


def nifti(path, voxels, qform=None, sform=None, sform_code=2):
    image = nibabel.Nifti1Image(voxels.T, None)
    image.header.set_zooms((0.8, 1, 2))
    image.set_qform(qform, int(qform is not None))
    image.set_sform(sform, 0 if sform is None else sform_code)
    nibabel.save(image, path)
    return path


@pytest.mark.parametrize("sform_code", [1, 2])
@pytest.mark.parametrize("kept", [(HERE, None), (None, SHIFTED), (SHIFTED, SHIFTED), (HERE, SHIFTED)])
def test_a_mask_lands_on_its_voxels_by_either_form(tmp_path, kept, sform_code):
    scan = nifti(tmp_path / "scan.nii.gz", grey(), HERE, SHIFTED, sform_code)
    case = load(scan, nifti(tmp_path / "mask.nii.gz", blob(), *kept))
    assert np.array_equal(array(case.mask), blob())
    assert "qform and sform" in case.notes[0]


def test_two_forms_are_refused_where_nothing_decides(tmp_path):
    scan = nifti(tmp_path / "scan.nii", grey(), HERE, SHIFTED)
    with pytest.raises(InputError, match="qform and sform"):
        load(scan, nifti(tmp_path / "mask.nii", blob()[:12], None, SHIFTED))
    with pytest.raises(InputError, match="two that differ"):
        load(scan, write_rtstruct(tmp_path / "RS.dcm"))
    with pytest.raises(InputError, match="qform and sform"):
        load(nifti(scan, grey(), HERE, FLIPPED), nifti(tmp_path / "mask.nii", blob(), None, FLIPPED))


def test_a_missing_or_default_position_is_refused_unless_both_files_share_it(tmp_path):
    scan, mask = tmp_path / "scan.nii", tmp_path / "mask.nii"
    assert np.array_equal(array(load(nifti(scan, grey()), nifti(mask, blob())).mask), blob())
    with pytest.raises(InputError, match=r"mask\.nii gives no position"):
        load(nifti(scan, grey(), HERE), mask)
    with pytest.raises(InputError, match="scan's header gives no position"):
        load(nifti(scan, grey()), nifti(mask, blob(), HERE))
    with pytest.raises(InputError, match="only a default one"):
        load_images(tmp_path, grey(), sitk.GetImageFromArray(blob()), ".nrrd")


def test_the_same_size_elsewhere_is_refused_unless_another_series_lies_there(tmp_path):
    elsewhere = (-11.0, 7.0, 34.0)
    save(grey(), tmp_path / "T2.nii")
    save(placed(blob(), origin=elsewhere), tmp_path / "mask.nii")
    with pytest.raises(InputError, match="array size but another position"):
        load(tmp_path, tmp_path)
    save(placed(grey(1), origin=elsewhere), tmp_path / "T1.nii")
    assert np.array_equal(array(load(tmp_path, tmp_path, sequence=["T2"]).mask), np.roll(blob(), 2, axis=0))
