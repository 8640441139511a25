import highdicom
import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from pydicom.sr.codedict import codes

from radnest.errors import InputError
from tests.imaging.dicom_files import write_series
from tests.imaging.scan_files import TILT, array, blob, grey, load, placed


def write_seg(folder, segments, kind):
    blank = dict.fromkeys(
        ["PatientBirthDate", "PatientSex", "AccessionNumber", "StudyID", "StudyDate", "StudyTime"]
    )
    paths = write_series(folder, placed(grey(), direction=TILT), PatientName="A^B", **blank)
    descriptions = [
        highdicom.seg.SegmentDescription(n, name, codes.SCT.Tissue, codes.SCT.Tissue, "MANUAL")
        for n, name in enumerate(segments, 1)
    ]
    sources, stack = [pydicom.dcmread(path) for path in paths], np.stack(list(segments.values()), axis=-1)
    highdicom.seg.Segmentation(
        sources, stack, kind, descriptions, "1.8", 9, "1.8.1", 1, "synthetic", "synthetic", "1", "1"
    ).save_as(folder / "seg.dcm")


@pytest.mark.parametrize("kind", ["BINARY", "FRACTIONAL", "LABELMAP"])
def test_each_segment_by_its_name(tmp_path, kind):
    other = blob() * 0
    other[[1, 4, 12], 10:24, 15:25] = 1
    segments = {"Tumour": blob(), "Oedema": other & ~blob() if kind == "LABELMAP" else other}
    write_seg(tmp_path, segments, kind)
    for name, voxels in segments.items():
        assert np.array_equal(array(load(tmp_path, tmp_path, structure=[name]).mask), voxels)


def test_fractions_count_from_a_half_and_probabilities_are_flagged(tmp_path):
    write_seg(tmp_path, {"Tumour": np.where(blob(), 0.6, 0.4)}, "FRACTIONAL")
    case = load(tmp_path, tmp_path)
    assert np.array_equal(array(case.mask), blob())
    assert "probability map" in case.flags[0]


def test_a_faint_fraction_is_not_tumour(tmp_path):
    write_seg(tmp_path, {"Tumour": blob() * 0.2}, "FRACTIONAL")
    with pytest.raises(InputError, match=r"highest value is 20\.0%"):
        load(tmp_path, tmp_path)


@pytest.mark.parametrize("kind", ["FRACTIONAL", "LABELMAP"])
def test_run_length_encoding_changes_nothing(tmp_path, kind):
    write_seg(tmp_path, {"Tumour": blob()}, kind)
    dataset = pydicom.dcmread(tmp_path / "seg.dcm")
    dataset.compress(pydicom.uid.RLELossless)
    dataset.save_as(tmp_path / "seg.dcm")
    assert np.array_equal(array(load(tmp_path, tmp_path).mask), blob())


@pytest.mark.parametrize("bit_packed", [False, True])
def test_a_binary_segmentation_with_run_length_encoding(tmp_path, bit_packed):
    write_seg(tmp_path, {"Tumour": blob()}, "BINARY")
    dataset = pydicom.dcmread(tmp_path / "seg.dcm")
    frames = []
    for pixels in dataset.pixel_array:
        values = np.packbits(pixels, bitorder="little") if bit_packed else pixels.ravel()
        runs_of_one = np.column_stack([0 * values, values]).tobytes()
        frames.append(np.array([1, 64] + [0] * 14, "<u4").tobytes() + runs_of_one)
    dataset.PixelData = pydicom.encaps.encapsulate(frames)
    dataset.file_meta.TransferSyntaxUID = pydicom.uid.RLELossless
    dataset.save_as(tmp_path / "seg.dcm")
    assert np.array_equal(array(load(tmp_path, tmp_path).mask), blob())


def test_two_lesions_stay_apart_when_the_header_gives_their_distance_as_the_spacing(tmp_path):
    lesions = blob() * 0
    lesions[[4, 7], 5:12, 5:12] = 1
    write_seg(tmp_path, {"Tumour": lesions}, "BINARY")
    dataset = pydicom.dcmread(tmp_path / "seg.dcm")
    dataset.SharedFunctionalGroupsSequence[0].PixelMeasuresSequence[0].SpacingBetweenSlices = 6
    dataset.save_as(tmp_path / "seg.dcm")
    assert np.array_equal(array(load(tmp_path, tmp_path).mask), lesions)


def test_liver_equals_its_reference(shared):
    folder = shared / "data/dcmqi_seg"
    case = load(folder / "ct-3slice", folder / "liver.dcm")
    assert np.array_equal(array(case.mask), array(sitk.ReadImage(folder / "liver_seg.nrrd")))


def test_prostate_segments_equal_highdicoms(shared):
    folder = shared / "data/qin_prostate_dicom_seg"
    slices = [pydicom.dcmread(path) for path in (folder / "ADC").iterdir()]
    uids = [item.SOPInstanceUID for item in sorted(slices, key=lambda item: item.ImagePositionPatient[2])]
    reference = highdicom.seg.segread(folder / "seg/1-1.dcm")
    expected = reference.get_pixels_by_source_instance(uids, ignore_spatial_locations=True)
    for n, segment in enumerate(reference.SegmentSequence):
        case = load(folder / "ADC", folder / "seg", allow_flat=True, structure=[segment.SegmentLabel])
        assert np.array_equal(array(case.mask), expected[..., n])
