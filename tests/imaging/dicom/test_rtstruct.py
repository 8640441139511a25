import numpy as np
import pydicom
import pytest
import SimpleITK as sitk

from radnest.errors import InputError
from tests.imaging.dicom_files import (
    CENTRE,
    FRAME,
    ball,
    polygon_measures,
    write_export,
    write_registration,
    write_rtstruct,
    write_series,
)
from tests.imaging.scan_files import TILT, array, centroid, dice, load, volume


def test_gammaplan_volume_and_centroid(shared):
    folder = shared / "data/vs_seg_gammaplan"
    scan, outline = folder / "VS-SEG-001_T1_dicom.zip", folder / "VS-SEG-001_RTSTRUCT.dcm"
    contours = pydicom.dcmread(outline).ROIContourSequence[0].ContourSequence
    _, expected = polygon_measures([np.reshape(item.ContourData, (-1, 3)) for item in contours], 1.5)
    case = load(scan, outline, structure=["TV"])
    assert volume(case.mask) == pytest.approx(3360, rel=0.01)
    assert np.linalg.norm(centroid(case.mask) - expected) < 0.1
    assert (case.flags, case.identified) == ([], False)
    with pytest.raises(InputError, match=r"4 structures: TV, Cochlea, Vol2016 and \*Skull"):
        load(scan, outline)


def test_sarcoma_equals_its_reference_mask(shared):
    folder = shared / "data/sts_mr_dicom_rtstruct/STS_002"
    case = load(folder / "image", folder / "mask")
    reference = sitk.ReadImage(shared / "data/sts_mr_cohort/STS_002/MR_T1_mask.nii.gz")
    reference = sitk.Resample(reference, case.mask, interpolator=sitk.sitkNearestNeighbor)
    assert dice(array(case.mask), array(reference)) > 0.98


def test_swapped_dicom_is_refused_as_such(tmp_path):
    write_export(tmp_path)
    with pytest.raises(InputError, match="swapped"):
        load(tmp_path / "RS.dcm", tmp_path / "MR")
    with pytest.raises(InputError, match="holds a scan but no outline"):
        load(tmp_path / "MR", tmp_path / "MR")


@pytest.mark.parametrize("undefined_length", [False, True])
def test_truncated_rtstruct_never_gives_part_of_an_outline(tmp_path, undefined_length):
    path = write_export(tmp_path) / "RS.dcm"
    dataset = pydicom.dcmread(path)
    dataset["ROIContourSequence"].is_undefined_length = undefined_length
    dataset.save_as(path)
    content = path.read_bytes()
    for keep in range(100, len(content) - 20, 997):
        path.write_bytes(content[:keep])
        with pytest.raises(InputError, match=r"RS\.dcm"):
            load(tmp_path / "MR", path)


def test_very_long_contour(tmp_path):
    expected = array(load(write_export(tmp_path), tmp_path).mask)
    with pytest.warns(UserWarning, match="64"):
        write_rtstruct(tmp_path / "RS.dcm", {"GTV": [np.repeat(p, 40, axis=0) for p in ball(CENTRE, 7, 2.0)]})
    assert np.array_equal(array(load(tmp_path, tmp_path).mask), expected)


TURN, SHIFT = np.eye(4), np.eye(4)
TURN[:3, :3], SHIFT[:3, 3] = TILT, (40, -25, 12)


@pytest.fixture
def elsewhere(tmp_path):
    """An export whose contours reach the scan by a turn and then a shift."""
    write_series(tmp_path / "MR")
    centre = np.linalg.solve(SHIFT @ TURN, [*CENTRE, 1])[:3]
    write_rtstruct(tmp_path / "RS", {"GTV": ball(centre, 8, 1)}, frame="9.9")
    return tmp_path


@pytest.mark.parametrize(
    "links",
    [
        [("9.9", FRAME, TURN, SHIFT)],
        [(FRAME, "9.9", np.linalg.inv(SHIFT @ TURN))],
        [("9.9", "8.8", TURN), (FRAME, "8.8", np.linalg.inv(SHIFT))],
    ],
)
def test_contours_are_moved_by_the_registration(elsewhere, links):
    for n, link in enumerate(links):
        write_registration(elsewhere / f"REG{n}", *link)
    case = load(elsewhere, elsewhere)
    assert np.linalg.norm(centroid(case.mask) - CENTRE) < 0.15
    assert volume(case.mask) == pytest.approx(4 / 3 * np.pi * 8**3, rel=0.02)
    assert "registration" in case.notes[0]


def test_another_frame_is_refused_without_one_clear_registration(elsewhere):
    with pytest.raises(InputError, match="another frame of reference"):
        load(elsewhere, elsewhere)
    write_registration(elsewhere / "REG1", "9.9", FRAME, TURN, SHIFT)
    write_registration(elsewhere / "REG2", "9.9", FRAME, TURN)
    with pytest.raises(InputError, match="disagree"):
        load(elsewhere, elsewhere)


def _with_one_contour_of_type(folder, kind):
    dataset = pydicom.dcmread(folder / "RS.dcm")
    contour = dataset.ROIContourSequence[0].ContourSequence[2]
    contour["ContourGeometricType"].validation_mode = pydicom.config.IGNORE
    contour.ContourGeometricType = kind
    dataset.save_as(folder / "RS.dcm")
    return load(folder, folder)


@pytest.mark.parametrize("kind", ["INTERPOLATED_PLANAR", "CLOSEDPLANAR_XOR"])
def test_every_closed_type_of_contour_is_read(tmp_path, kind):
    expected = array(load(write_export(tmp_path), tmp_path).mask)
    assert np.array_equal(array(_with_one_contour_of_type(tmp_path, kind).mask), expected)


@pytest.mark.parametrize("kind", ["OPEN_PLANAR", "OPEN_NONPLANAR", "SPLINE"])
def test_other_types_of_contour_are_refused_by_name(tmp_path, kind):
    with pytest.raises(InputError, match=f"GTV in RS.dcm has 1 contour of type {kind}"):
        _with_one_contour_of_type(write_export(tmp_path), kind)


def test_a_point_among_the_contours_is_noted(tmp_path):
    write_series(tmp_path)
    write_rtstruct(tmp_path / "RS.dcm", {"GTV": [*ball(CENTRE, 7, 2.0), CENTRE[None]]})
    assert "1 contour without any area" in load(tmp_path, tmp_path).notes[0]


def test_another_frame_is_trusted_only_if_the_file_refers_to_this_series(tmp_path):
    write_series(tmp_path, SeriesInstanceUID="1.5")
    write_rtstruct(tmp_path / "RS.dcm")
    expected = array(load(tmp_path, tmp_path).mask)
    write_rtstruct(tmp_path / "RS.dcm", frame="9.9", drawn_on="1.5")
    case = load(tmp_path, tmp_path)
    assert np.array_equal(array(case.mask), expected)
    assert "refers to this very series" in case.notes[0]
    write_rtstruct(tmp_path / "RS.dcm", frame="9.9", drawn_on="1.6")
    with pytest.raises(InputError, match="another frame of reference"):
        load(tmp_path, tmp_path)


def test_the_default_label_stands_for_a_lone_structure(tmp_path):
    assert load(write_export(tmp_path), tmp_path, structure=[1]).structure == "GTV"
    write_rtstruct(tmp_path / "RS.dcm", {"GTV": ball(CENTRE, 5, 2.0), "PTV": ball(CENTRE, 7, 2.0)})
    with pytest.raises(InputError, match="2 structures: GTV and PTV"):
        load(tmp_path, tmp_path, structure=[1])
