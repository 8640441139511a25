import shutil

import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from pydicom import uid

from radnest.errors import InputError
from radnest.imaging.files.sources import Source
from radnest.imaging.loading import list_contents
from tests.imaging.dicom_files import edit, write, write_rtstruct, write_series
from tests.imaging.scan_files import TILT, array, blob, grey, load, placed, positions, save


@pytest.fixture
def mask(tmp_path):
    return save(blob(), tmp_path / "mask.nii")


@pytest.mark.parametrize("name", ["oblique_ge", "jpeg2000", "jpeg_lossless", "enhanced_philips"])
def test_real_variants_equal_their_reference_in_physical_space(shared, tmp_path, name):
    folder = shared / "data/dicom_variants" / name
    reference = sitk.ReadImage(folder / "001_ground_truth.nii.gz")
    case = load(folder / "001", save(reference > 100, tmp_path / "mask.nrrd"))
    image, reference = sitk.DICOMOrient(case.image), sitk.DICOMOrient(reference)
    assert np.allclose(positions(image), positions(reference), atol=0.005)
    assert np.allclose(array(image), array(reference), rtol=1e-6)
    assert case.notes == []


def test_oblique_and_rescaled_slice_by_slice(tmp_path):
    image = placed(grey(), direction=TILT)
    paths = write_series(tmp_path / "MR", image, RescaleSlope=0.5, RescaleIntercept=-7, EchoTime=3.1)
    edit(paths[:1], lambda dataset: dataset.update({"RescaleSlope": 2}))
    case = load(tmp_path / "MR", save(placed(blob(), direction=TILT), tmp_path / "mask.nii"))
    assert np.array_equal(array(case.image), grey() * np.array([2] + [0.5] * 13)[:, None, None] - 7)
    assert np.allclose(positions(case.image), positions(image), atol=1e-4)
    assert np.array_equal(array(case.mask), blob())
    assert (case.acquisition["sequence"], case.acquisition["te_ms"]) == ("t1_mprage", 3.1)


@pytest.mark.parametrize("syntax", [uid.RLELossless, uid.JPEGLSLossless])
def test_compressed(tmp_path, mask, syntax):
    edit(write_series(tmp_path / "MR", PixelRepresentation=0), lambda dataset: dataset.compress(syntax))
    assert np.array_equal(array(load(tmp_path / "MR", mask).image), grey())


def test_files_without_a_preamble(tmp_path, mask):
    for path in write_series(tmp_path / "MR"):
        pydicom.Dataset(dict(pydicom.dcmread(path).items())).save_as(path, implicit_vr=True)
    assert np.array_equal(array(load(tmp_path / "MR", mask).image), grey())


def test_duplicates_are_read_once_and_conflicts_refused(tmp_path, mask):
    shutil.copy(write_series(tmp_path / "MR", SeriesInstanceUID="1.5")[3], tmp_path / "MR/copy")
    case = load(tmp_path / "MR", mask)
    assert np.array_equal(array(case.image), grey())
    assert "1 duplicate slice" in case.notes[0]
    write_series(tmp_path / "MR", placed(grey(1)), prefix="B", SeriesInstanceUID="1.5")
    with pytest.raises(InputError, match="different images at one position"):
        load(tmp_path / "MR", mask)


def test_missing_slice_is_refused_with_its_position(tmp_path, mask):
    write_series(tmp_path / "MR")[5].unlink()
    with pytest.raises(
        InputError, match=r"missing 1 slice after slice 5, between positions 38.0 and 42.0 mm"
    ):
        load(tmp_path / "MR", mask)


@pytest.mark.parametrize("keep", [0, 140, 500, 700, -10])
def test_truncated_slice_is_refused(tmp_path, mask, keep):
    path = write_series(tmp_path / "MR")[5]
    path.write_bytes(path.read_bytes()[:keep])
    with pytest.raises(InputError, match=r"missing 1 slice|IM009 is damaged"):
        load(tmp_path / "MR", mask)


def test_one_file_of_a_series_is_explained(tmp_path, mask):
    with pytest.raises(InputError, match="one slice only"):
        load(write_series(tmp_path / "MR")[5], mask)


def test_two_echoes_under_one_uid(tmp_path, mask):
    for seed, echo in enumerate([12, 96]):
        shared = {"SeriesInstanceUID": "1.5", "SeriesDescription": "dual"}
        write_series(tmp_path / "MR", placed(grey(seed)), prefix=f"E{echo}", EchoTime=echo, **shared)
    with pytest.raises(InputError, match=r"dual \(echo 12 ms\) and dual \(echo 96 ms\)"):
        load(tmp_path / "MR", mask)
    assert np.array_equal(array(load(tmp_path / "MR", mask, sequence="echo 96").image), grey(1))


def test_the_chosen_sequence_is_measured_wherever_the_contours_were_drawn(tmp_path):
    write_series(tmp_path, placed(grey(0)), "A", SeriesNumber=2)
    write_series(
        tmp_path, placed(grey(1)), "B", SeriesNumber=3, SeriesDescription="t2_ciss", SeriesInstanceUID="1.7"
    )
    write_series(tmp_path, placed(grey(2)), "C", SeriesNumber=4, SeriesDescription="Head 1mm", Modality="CT")
    write_series(tmp_path, placed(grey(3)[:3]), "D", SeriesDescription="t1_localizer")
    write_series(tmp_path, placed(grey(4)), "E", Modality="RTDOSE")
    write(tmp_path / "screenshot", uid.SecondaryCaptureImageStorage, Modality="OT")
    write_rtstruct(tmp_path / "RS", drawn_on="1.7")
    assert list_contents(Source.at(tmp_path), Source.at(tmp_path)).sequences == [
        "t1_mprage",
        "t2_ciss",
        "Head 1mm",
    ]
    for seed, sequence in enumerate(["T1", "T2", "CT"]):
        assert np.array_equal(array(load(tmp_path, tmp_path, sequence=sequence).image), grey(seed))
    with pytest.raises(InputError, match="3 series"):
        load(tmp_path, tmp_path)


@pytest.mark.parametrize(
    ("keyword", "time_of"),
    [
        ("ContentTime", lambda phase, number: f"10{phase:02}00"),
        ("AcquisitionTime", lambda phase, number: f"10{phase:02}{number:02}.5"),
        ("AcquisitionDateTime", lambda phase, number: f"2020010{phase + 1}{23 - phase}00{number:02}"),
        ("TriggerTime", lambda phase, number: 60 * phase + number),
    ],
)
def test_phases_told_apart_by_time_alone(tmp_path, mask, keyword, time_of):
    for phase, prefix in enumerate("CAB"):
        paths = write_series(tmp_path / "MR", placed(grey(phase)), prefix, SeriesInstanceUID="1.5")
        for number, path in enumerate(paths):
            dataset = pydicom.dcmread(path)
            dataset.update({keyword: time_of(phase, number)})
            dataset.save_as(path)
    shutil.copy(paths[3], tmp_path / "MR/copy")
    with pytest.raises(InputError, match="3 series"):
        load(tmp_path / "MR", mask)
    for phase in range(3):
        case = load(tmp_path / "MR", mask, sequence=f"time point {phase + 1}")
        assert np.array_equal(array(case.image), grey(phase))

    paths[5].unlink()
    with pytest.raises(InputError, match=r"missing 1 slice|no series called time point 3"):
        load(tmp_path / "MR", mask, sequence="time point 3")


def test_a_duplicate_does_not_split_a_series_that_was_acquired_in_two_parts(tmp_path, mask):
    paths = write_series(tmp_path / "MR", AcquisitionNumber=1)
    edit(paths[6:], lambda dataset: dataset.update({"AcquisitionNumber": 2}))
    shutil.copy(paths[3], tmp_path / "MR/copy")
    assert np.array_equal(array(load(tmp_path / "MR", mask).image), grey())


def test_a_localiser_within_the_series_is_passed_over(tmp_path, mask):
    write_series(tmp_path / "MR", SeriesInstanceUID="1.5")
    write_series(tmp_path / "MR", placed(grey(1)[:1], direction=TILT), "L", SeriesInstanceUID="1.5")
    assert np.array_equal(array(load(tmp_path / "MR", mask).image), grey())
