"""Stored values are computed forwards from a known SUV, by the physics and not by the code under test."""

import re
import zipfile

import numpy as np
import pytest
import SimpleITK as sitk
from pydicom import dcmread, uid

from radnest.errors import InputError
from radnest.imaging.dicom.frames import frames_of
from radnest.imaging.dicom.headers import read_header
from radnest.imaging.dicom.series import sort_into_series
from tests.imaging.dicom_files import item
from tests.imaging.pet_files import BQ_PER_ML_AT_INJECTION as AT_INJECTION
from tests.imaging.pet_files import BQ_PER_ML_AT_START as AT_START
from tests.imaging.pet_files import HALF_LIFE_S, edit, tracer, write_pet
from tests.imaging.scan_files import array, placed

SUV = np.random.default_rng(0).uniform(0.2, 4, (4, 5, 6)) * np.reshape([1, 3, 0.5, 2], (4, 1, 1))
VOXEL_ML = 4 * 4 * 3 / 1000
CALIBRATED = ["NORM", "ATTN", "DECY", "DCAL"]
BED_STARTS_S = [0, 0, 600, 600]
BED_TIMES = ["101700", "101700", "102700", "102700"]
GE, SIEMENS, PHILIPS = "GEMS_PETD_01", "SIEMENS MED PT", "Philips PET Private Group"


def left_after(seconds, half_life=HALF_LIFE_S):
    return 0.5 ** (np.asarray(seconds) / half_life)


def mean_left(start, duration):
    return left_after(np.linspace(start, start + duration, 2001)).mean()


def mean_activity_ms(start, duration):
    return round(-np.log2(mean_left(start, duration)) * HALF_LIFE_S * 1000)


def injected(**changes):
    return {"RadiopharmaceuticalInformationSequence": tracer(**changes)}


def injected_at(time=None, dated=None, **changes):
    return injected(RadiopharmaceuticalStartTime=time, RadiopharmaceuticalStartDateTime=dated, **changes)


def scanned_at(time):
    return {"SeriesTime": time, "AcquisitionTime": time}


def normalised(suv_type, sex, height=1.8):
    return {"Units": "GML", "SUVType": suv_type, "PatientSex": sex, "PatientSize": height}


def nuclide(code):
    return [item(CodeValue=code)]


def write(folder, per_suv=AT_START, **attributes):
    return write_pet(folder, placed(SUV, spacing=(4, 4, 3)), per_suv, **attributes)


def read(paths):
    frames = []
    for path in paths:
        frames += frames_of(path.name, path, read_header(path))
    (series,) = sort_into_series(frames)
    assert series.modality == "pet"
    return series.read_suv()


def assert_right(paths, flag=None):
    scan = read(paths)
    np.testing.assert_allclose(array(scan.image), SUV, rtol=1e-3)
    assert [flag in text for text in scan.flags] == ([True] if flag else [])
    assert_names_nobody(" ".join(scan.notes + scan.flags))


def assert_names_nobody(message):
    assert not re.search(r"\d", re.sub(r"\(\w{4},\w{4}\)|[a-z]-\d+", "", message))


def add_private(paths, creator, group, offset, vr, value, block=0x10, implicit=False):
    for path in paths:
        dataset = dcmread(path)
        if creator:
            dataset.add_new((group, block), "LO", creator)
        dataset.add_new((group, block * 256 + offset), vr, value)
        if implicit:
            dataset.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian
        dataset.save_as(path)


# The masses, in kg, and the area, 19,964 cm², are worked out by hand for 80 kg and 180 cm.
KINDS = {
    "Bq/ml": (AT_START, {}),
    "SUV without anything else": (1, {"Units": "GML", "PatientWeight": None, **injected_at()}),
    "Morgan, man": (64.296 / 80, normalised("LBM", "M")),
    "Morgan, woman": (56.365 / 80, normalised("LBM", "F")),
    "James, man": (62.716 / 80, normalised("LBMJAMES128", "M")),
    "James, woman": (56.365 / 80, normalised("LBMJAMES128", "F")),
    "Janmahasatian, man": (61.731 / 80, normalised("LBMJANMA", "M")),
    "Janmahasatian, woman": (50.092 / 80, normalised("LBMJANMA", "F")),
    "ideal, man": (77.68 / 80, normalised("IBW", "M")),
    "ideal, woman": (70.98 / 80, normalised("IBW", "F")),
    "ideal, other": (74.33 / 80, normalised("IBW", "O")),
    "height in cm": (77.68 / 80, normalised("IBW", "M", height=180)),
    "surface area": (19_964 / 80_000, {"Units": "CM2ML", "PatientSize": 1.8}),
    "calibrated rate": (AT_START * VOXEL_ML, {"Units": "CPS", "CorrectedImage": CALIBRATED}),
    "rate with a factor": (AT_START * VOXEL_ML / 7, {"Units": "CPS", "DoseCalibrationFactor": 7}),
    "counts": (
        AT_START * VOXEL_ML * 90,
        {"Units": "CNTS", "CorrectedImage": CALIBRATED, "ActualFrameDuration": 90_000},
    ),
    "weight in grams": (AT_START, {"PatientWeight": 80_000}),
    "dose in MBq": (AT_START, injected(RadionuclideTotalDose=300)),
    "corrected to the injection": (AT_INJECTION, {"DecayCorrection": "ADMIN", **injected_at()}),
    "date and time": (AT_START, injected_at(dated="20240305091700")),
    "date apart from time": (AT_START, injected_at("091700", "20240305")),
    "time zone": (AT_START, {"TimezoneOffsetFromUTC": "+0100", **injected_at(dated="20240305081700+0000")}),
    "no dates": (AT_START, {"SeriesDate": None, "AcquisitionDate": None}),
    "midnight": (AT_START, scanned_at("002000") | injected_at("232000")),
    "midnight with dates": (AT_START, scanned_at("002000") | injected_at(dated="20240304232000")),
    "injected at midnight": (AT_START, scanned_at("010000") | injected_at("000000")),
    "first bed cropped": (AT_START, {"AcquisitionTime": "103000"}),
    "gallium": (AT_INJECTION * left_after(3600, 4057), injected(RadionuclideHalfLife=4057)),
    "gallium by its code": (
        AT_INJECTION * left_after(3600, 67.71 * 60),
        injected(RadionuclideHalfLife=None, RadionuclideCodeSequence=nuclide("C-131A3")),
    ),
    "zirconium after four days": (
        AT_INJECTION * left_after(97 * 3600, 282_280),
        injected_at(dated="20240301091700", RadionuclideHalfLife=282_280),
    ),
    "dynamic, started before the injection": (
        AT_INJECTION * left_after(-30),
        {"SeriesType": ["DYNAMIC", "IMAGE"], **injected_at("101730")},
    ),
}


@pytest.mark.parametrize(("per_suv", "header"), KINDS.values(), ids=KINDS)
def test_each_kind_of_header_gives_the_known_suv(tmp_path, per_suv, header):
    assert_right(write(tmp_path, per_suv, **header))


@pytest.mark.parametrize(
    ("header", "flag"),
    [
        (injected_at(dated="20240306091700"), "dates of injection and scan"),
        (injected_at(dated="19000101091700"), "dates of injection and scan"),
        ({"SeriesTime": "150000"}, "earliest slice"),
        ({"AcquisitionTime": None}, "no acquisition time"),
        ({"CorrectedImage": "ATTN"}, "contradicts"),
        ({"SeriesTime": "094000", "FrameReferenceTime": 0, "ActualFrameDuration": 9000}, "disagree"),
    ],
)
def test_a_doubtful_header_is_mended_with_a_flag(tmp_path, header, flag):
    assert_right(write(tmp_path, **header), flag)


REFUSED = [
    ("PatientWeight .* missing", {"PatientWeight": None}),
    ("PatientWeight .* missing", {"PatientWeight": 0, "PatientSize": 80}),
    ("PatientWeight .* plausible", {"PatientWeight": 1.8, "PatientSize": 80}),
    ("PatientWeight .* plausible", {"PatientWeight": 800}),
    ("PatientSize .* missing", normalised("LBM", "M", height=None)),
    ("PatientSize .* plausible", normalised("LBM", "M", height=80)),
    ("PatientSex .* missing", normalised("LBM", "")),
    ("SUVType .* unknown", normalised("OTHER", "M")),
    ("SUVType .* contradicts", normalised("BSA", "M")),
    ("RadionuclideTotalDose .* missing", {"RadiopharmaceuticalInformationSequence": []}),
    ("RadionuclideTotalDose .* mCi", injected(RadionuclideTotalDose=8.1)),
    ("RadionuclideTotalDose .* plausible", injected(RadionuclideTotalDose=300_000)),
    ("several", {"RadiopharmaceuticalInformationSequence": tracer() + tracer(RadionuclideTotalDose=1e8)}),
    ("RadionuclideHalfLife .* missing", injected(RadionuclideHalfLife=None)),
    ("too long .*RadionuclideHalfLife", injected(RadionuclideHalfLife=109.77)),
    ("RadionuclideHalfLife .* gallium", injected(RadionuclideCodeSequence=nuclide("35337001"))),
    ("StartTime .* missing", injected_at()),
    ("StartTime .* missing", injected_at(dated="20240305")),
    ("StartTime .* not before", injected_at("103000")),
    ("StartTime .* not before", injected_at("101700")),
    ("StartTime .* not before", injected_at(dated="20240305111700")),
    ("StartTime .* too long", injected_at("000000")),
    ("StartTime .* disagree", injected_at("091700", "20240305081700")),
    ("StartDateTime .* missing", injected(RadionuclideHalfLife=282_280)),
    ("AcquisitionTime .* missing", scanned_at(None)),
    ("DecayCorrection .* missing", {"DecayCorrection": None}),
    ("ActualFrameDuration .* missing", {"DecayCorrection": "NONE"}),
    ("RescaleIntercept", {"RescaleIntercept": 5}),
    ("CorrectedImage .* attenuation", {"CorrectedImage": ["DECY", "NORM"]}),
    ("CorrectedImage .* normalisation", {"Units": "CPS", "CorrectedImage": ["ATTN", "DCAL"]}),
    ("DoseCalibrationFactor .* missing", {"Units": "CNTS"}),
    ("Units .* missing", {"Units": None}),
    ("Units .* neither", {"Units": "PROPCNTS"}),
    ("Units .* neither", {"Units": "1CM"}),
    ("far outside", {"Units": "GML"}),
]


@pytest.mark.parametrize(("cause", "header"), REFUSED, ids=[cause for cause, _ in REFUSED])
def test_a_header_that_cannot_give_suv_is_refused_with_the_field(tmp_path, cause, header):
    with pytest.raises(InputError, match=cause) as refusal:
        read(write(tmp_path, **header))
    assert_names_nobody(str(refusal.value).replace("is not 0", ""))


@pytest.mark.parametrize("counts_to_frame_start", [False, True])
def test_an_overwritten_series_time_is_computed_back_even_without_the_first_bed(
    tmp_path, counts_to_frame_start
):
    paths = write(tmp_path, SeriesTime="160000", ActualFrameDuration=600_000)
    if counts_to_frame_start:
        times, offsets = BED_TIMES, [start * 1000 for start in BED_STARTS_S]
    else:
        times = ["102700", "102700", "103700", "103700"]
        offsets = [mean_activity_ms(600 + start, 600) for start in BED_STARTS_S]
    for path, time, offset in zip(paths, times, offsets, strict=True):
        edit(path, AcquisitionTime=time, FrameReferenceTime=offset)
    assert_right(paths)


def test_uncorrected_beds_either_side_of_midnight_each_get_their_own_decay(tmp_path):
    per_suv = [AT_START * mean_left(start, 600) for start in BED_STARTS_S[::-1]]
    header = {"DecayCorrection": "NONE", "CorrectedImage": ["ATTN"], "ActualFrameDuration": 600_000}
    paths = write(tmp_path, per_suv, **header, **injected_at("225500"))
    for path, time in zip(paths, ["000500", "000500", "235500", "235500"], strict=True):
        edit(path, AcquisitionTime=time)
    assert_right(paths)


@pytest.mark.parametrize("implicit", [False, True])
@pytest.mark.parametrize(
    ("per_suv", "header", "private"),
    [
        (2000, {"Units": "CNTS"}, (PHILIPS, 0x7053, 0x00, "DS", "0.0005")),
        (2000, {"Units": "CNTS"}, (None, 0x7053, 0x00, "DS", "0.0005")),
        (AT_START / 2.5, {"Units": "CNTS"}, (PHILIPS, 0x7053, 0x09, "DS", "2.5", 0x11)),
        (AT_START, scanned_at("105000"), (GE, 0x0009, 0x0D, "DT", "20240305101700.00")),
        (AT_START, scanned_at("105000"), (SIEMENS, 0x0071, 0x22, "DT", "20240305101700")),
        (AT_START, {}, (GE, 0x0009, 0x0D, "DT", "20240305180000")),
        (AT_START, {}, ("SOMEONE ELSE", 0x0009, 0x0D, "DT", "20240305100000")),
        (AT_START, injected_at(), (GE, 0x0009, 0x3B, "DT", "20240305091700")),
    ],
)
def test_private_fields(tmp_path, per_suv, header, private, implicit):
    paths = write(tmp_path, per_suv, **header)
    add_private(paths, *private, implicit=implicit)
    assert_right(paths)


def test_a_philips_suv_factor_of_zero_gives_way_to_the_activity_factor(tmp_path):
    paths = write(tmp_path, AT_START / 2.5, Units="CNTS")
    add_private(paths, PHILIPS, 0x7053, 0x00, "DS", "0.0")
    add_private(paths, PHILIPS, 0x7053, 0x09, "DS", "2.5")
    assert_right(paths)


def join_frames(paths, sop_class, groups_of, moved, **attributes):
    """Join slices into one multi-frame file, without the `moved` fields that its groups now hold."""
    slices = [dcmread(path) for path in paths]
    joined = dcmread(paths[0])
    joined.PerFrameFunctionalGroupsSequence = [
        item(
            PlanePositionSequence=[item(ImagePositionPatient=one.ImagePositionPatient)],
            **groups_of(one, number),
        )
        for number, one in enumerate(slices)
    ]
    for keyword in f"ImagePositionPatient RescaleSlope RescaleIntercept {moved}".split():
        delattr(joined, keyword)
    joined.PixelData = b"".join(one.PixelData for one in slices)
    joined.update({"NumberOfFrames": len(slices), "SOPClassUID": sop_class} | attributes)
    joined.save_as(paths[0])
    return paths[:1]


def write_enhanced(folder, per_suv, unit, **attributes):
    def groups_of(one, number):
        mapping = item(
            RealWorldValueSlope=float(one.RescaleSlope),
            RealWorldValueIntercept=0.0,
            MeasurementUnitsCodeSequence=[item(CodeValue=unit)],
        )
        timing = item(FrameAcquisitionDateTime=f"20240305{BED_TIMES[number]}", FrameAcquisitionDuration=6e5)
        rescaling = item(RescaleSlope=2, RescaleIntercept=0, RescaleType="US")
        return {
            "RealWorldValueMappingSequence": [mapping],
            "FrameContentSequence": [timing],
            "PixelValueTransformationSequence": [rescaling],
        }

    paths = write(folder, per_suv, **injected_at(dated="20240305091700", RadionuclideTotalDose=300))
    moved = "Units DecayCorrection CorrectedImage AcquisitionTime AcquisitionDate"
    header = {"AttenuationCorrected": "YES", "DecayCorrected": "YES"} | attributes
    return join_frames(paths, uid.EnhancedPETImageStorage, groups_of, moved, **header)


@pytest.mark.parametrize(
    ("per_suv", "unit", "header"),
    [
        (AT_START, "Bq/ml", {"DecayCorrectionDateTime": "20240305101700"}),
        (AT_INJECTION, "Bq/ml", {"DecayCorrectionDateTime": "20240305091700"}),
        ([AT_START * mean_left(start, 600) for start in BED_STARTS_S], "Bq/ml", {"DecayCorrected": "NO"}),
        (1, "g/ml{SUVbw}", {}),
        (77.68 / 80, "g/ml{SUVibw}", {"PatientSex": "M", "PatientSize": 1.8}),
    ],
)
def test_enhanced_pet(tmp_path, per_suv, unit, header):
    assert_right(write_enhanced(tmp_path, per_suv, unit, **header))


@pytest.mark.parametrize(
    ("cause", "header"),
    [
        ("DecayCorrectionDateTime .* missing", {}),
        ("DecayCorrectionDateTime .* does not fit", {"DecayCorrectionDateTime": "20240305000000"}),
        ("attenuation", {"AttenuationCorrected": "NO"}),
    ],
)
def test_enhanced_pet_is_refused_with_the_field(tmp_path, cause, header):
    with pytest.raises(InputError, match=cause):
        read(write_enhanced(tmp_path, AT_START, "Bq/ml", **header))


def test_slices_that_were_converted_to_one_file(tmp_path):
    def groups_of(one, number):
        rescaling = item(RescaleSlope=one.RescaleSlope, RescaleIntercept=0, RescaleType="US")
        return {
            "PixelValueTransformationSequence": [rescaling],
            "UnassignedPerFrameConvertedAttributesSequence": [item(AcquisitionTime=BED_TIMES[number])],
        }

    leftovers = item(Units="BQML", DecayCorrection="START", **injected())
    paths = join_frames(
        write(tmp_path),
        uid.LegacyConvertedEnhancedPETImageStorage,
        groups_of,
        "Units DecayCorrection AcquisitionTime RadiopharmaceuticalInformationSequence",
        SharedFunctionalGroupsSequence=[item(UnassignedSharedConvertedAttributesSequence=[leftovers])],
    )
    assert_right(paths)


def suv_under_mask(archive, mask_path, folder):
    with zipfile.ZipFile(archive) as packed:
        packed.extractall(folder)
    paths = [path for path in folder.rglob("*.dcm") if read_header(path).Modality == "PT"]
    scan = read(paths)
    assert scan.flags == []
    mask = sitk.Resample(sitk.ReadImage(mask_path), scan.image, interpolator=sitk.sitkNearestNeighbor)
    return array(scan.image)[array(mask) > 0]


@pytest.mark.parametrize(
    "kind", ["0_0", "1_0", "2_0", "2_1", "2_3", "2_4", "3_0", "3_1", "3_3", "3_4", "4_0", "4_1"]
)
def test_reference_objects(shared, tmp_path, kind):
    archive = shared / f"data/suv_reference/DRO_{kind}.zip"
    suv = suv_under_mask(archive, tmp_path / "mask/DRO_mask.nii.gz", tmp_path)
    expected = np.array([0.2, 1, 4])
    if kind == "2_3":
        # This file holds SUV by surface area (18,481 cm² for 70 kg) cut off at two decimals: 5, 26 and 105.
        step = 0.01 * 70_000 / 18_481
        expected = np.floor(expected / step) * step
    assert [suv.min(), np.median(suv), suv.max()] == pytest.approx(expected, rel=0.005)


def test_the_sarcoma_has_its_published_median(shared, tmp_path):
    folder = shared / "data/sts_ct_pet"
    suv = suv_under_mask(folder / "STS_002_PET.zip", folder / "PET_mask.nii.gz", tmp_path)
    assert np.median(suv) == pytest.approx(5.35, abs=0.005)
