"""This module reads a PET series as body-weight SUV: activity in Bq/ml × weight in g / dose left in Bq.

It follows Vácha, Hofheinz, Braune, Löck and Zwanenburg, "Comprehensive Manual for SUV Computation and Digital
Reference Objects for its Verification". Each slice has a factor of its own.
"""

import numpy as np
import SimpleITK as sitk

from radnest.imaging.dicom.frames import Frame
from radnest.imaging.dicom.headers import explain_dicom_errors
from radnest.imaging.dicom.kept_fields import PHILIPS_ACTIVITY_FACTOR, PHILIPS_SUV_FACTOR, PrivateField
from radnest.imaging.dicom.stacking import read_stack
from radnest.imaging.dicom.suv_body import GRAMS_PER_KG, factor_to_body_weight, weight_kg
from radnest.imaging.dicom.suv_decay import TracerDecay, frame_duration_s
from radnest.imaging.dicom.suv_header import PetHeader, as_number, field_name
from radnest.imaging.dicom.suv_tracer import injected_dose_bq
from radnest.imaging.volumes.scan import Scan

_MM3_PER_ML = 1000
_UNITS_AND_TYPE_BY_CODE = {
    "Bq/ml": ("BQML", ""),
    "{counts}": ("CNTS", ""),
    "{counts}/s": ("CPS", ""),
    "g/ml{SUVbw}": ("GML", "BW"),
    "{SUVbw}g/ml": ("GML", "BW"),
    "g/ml{SUVlbm}": ("GML", "LBM"),
    "g/ml{SUVlbm(James128)}": ("GML", "LBMJAMES128"),
    "g/ml{SUVlbm(Janma)}": ("GML", "LBMJANMA"),
    "g/ml{SUVibw}": ("GML", "IBW"),
    "cm2/ml{SUVbsa}": ("CM2ML", "BSA"),
}
"""The units of enhanced PET (DICOM PS3.16 CID 84), in the words that single-slice files have for them."""
_HOT_PERCENTILE = 99
_LOWEST_HOT_SUV, _HIGHEST_HOT_SUV = 0.02, 500
"""If the hottest voxels of a whole scan lie outside this range, some field has the wrong unit."""


def read_suv(frames: list[Frame], name: str) -> Scan:
    """Read the frames of one PET volume as body-weight SUV, or refuse them with the field that is wanting."""
    slices = [PetHeader(frame, name) for frame in frames]
    decay = TracerDecay(slices)
    suv_per_stored_value = {}
    for header in slices:
        with explain_dicom_errors(header.frame.file):
            suv_per_stored_value[header.frame] = _suv_per_stored_value(header, decay)

    def to_suv(stored: np.ndarray, frame: Frame) -> np.ndarray:
        return (stored * suv_per_stored_value[frame]).astype(np.float32)

    scan = read_stack(frames, name, to_suv)
    _check_is_plausible(scan, slices[0])
    for header in slices:
        scan.notes += header.notes
        scan.flags += header.flags
    scan.notes = list(dict.fromkeys(scan.notes))
    scan.flags = list(dict.fromkeys(scan.flags))
    return scan


def _suv_per_stored_value(header: PetHeader, decay: TracerDecay) -> float:
    corrections = _corrections(header)
    if corrections is not None and "ATTN" not in corrections:
        raise header.refusal(f"{field_name('CorrectedImage')} shows no correction for attenuation")

    slope, units, suv_type = _slope_and_units(header)
    if units == "GML" and suv_type != "BSA":
        return slope * factor_to_body_weight(header, suv_type or "BW")
    if units == "CM2ML" and suv_type in ("BSA", ""):
        return slope * factor_to_body_weight(header, "BSA")
    if units in ("GML", "CM2ML"):
        raise header.refusal(f"{field_name('SUVType')} contradicts {field_name('Units')}")
    if units == "CNTS" and suv_type in ("BW", ""):
        suv_per_count = _philips_factor(header, PHILIPS_SUV_FACTOR)
        if suv_per_count:
            return slope * suv_per_count

    activity_bq_per_ml = slope * _bq_per_ml_per_unit(header, units)
    weight_g = weight_kg(header) * GRAMS_PER_KG
    dose_left_bq = injected_dose_bq(header) * decay.fraction_left(header)
    return activity_bq_per_ml * weight_g / dose_left_bq


def _slope_and_units(header: PetHeader) -> tuple[float, str, str]:
    """Give the slope for stored values, the units that it leads to, and the type of SUV or empty text.

    Enhanced PET has no Units field. Its real-world value mapping stands in place of the rescaling.
    """
    slope_keyword, intercept_keyword = "RescaleSlope", "RescaleIntercept"
    units = header.get("Units")
    suv_type = header.get("SUVType") or ""
    if not units:
        codes = header.get("MeasurementUnitsCodeSequence") or [{}]
        code = str(codes[0].get("CodeValue") or codes[0].get("LongCodeValue"))
        if code in _UNITS_AND_TYPE_BY_CODE:
            units, suv_type = _UNITS_AND_TYPE_BY_CODE[code]
            slope_keyword, intercept_keyword = "RealWorldValueSlope", "RealWorldValueIntercept"
        else:
            units = header.get("RescaleType")
    if units in (None, "US"):  # US stands for unspecified.
        raise header.missing("Units")

    if as_number(header.get(intercept_keyword)):
        raise header.refusal(f"{field_name(intercept_keyword)} is not 0, as it must be in PET")
    slope = as_number(header.get(slope_keyword))
    if slope is None or slope < 0:  # An empty slice may have a slope of 0.
        raise header.missing(slope_keyword)
    return slope, str(units).upper(), str(suv_type).upper()


def _bq_per_ml_per_unit(header: PetHeader, units: str) -> float:
    """Give the activity concentration that one unit of the rescaled values stands for."""
    if units == "BQML":
        return 1.0
    if units == "CPS":
        return _bq_per_ml_per_count_rate(header)
    if units == "CNTS":
        activity_per_count = _philips_factor(header, PHILIPS_ACTIVITY_FACTOR)
        return activity_per_count or _bq_per_ml_per_count_rate(header) / frame_duration_s(header)
    raise header.refusal(f"its {field_name('Units')} are neither an activity, counts nor an SUV")


def _bq_per_ml_per_count_rate(header: PetHeader) -> float:
    """Give the activity concentration of one count a second in a voxel. Counts are often uncorrected."""
    corrections = _corrections(header) or set()
    if "NORM" not in corrections:
        raise header.refusal(f"{field_name('CorrectedImage')} shows no detector normalisation of its counts")
    calibration = 1.0
    if "DCAL" not in corrections:
        calibration = header.positive("DoseCalibrationFactor")
    row_mm, column_mm = map(float, header.get("PixelSpacing"))
    voxel_ml = row_mm * column_mm * header.positive("SliceThickness") / _MM3_PER_ML
    return calibration / voxel_ml


def _philips_factor(header: PetHeader, private: PrivateField) -> float | None:
    """Give one of Philips's scale factors, or None. Philips writes 0 for one that it could not compute."""
    factor = as_number(header.private_text(private))
    if factor is None or factor <= 0:
        return None
    return factor


def _corrections(header: PetHeader) -> set[str] | None:
    """Give the corrections that were applied, or None if the header does not say."""
    listed = header.get("CorrectedImage")
    if isinstance(listed, str):
        return {listed}
    if listed:
        return set(listed)
    if header.get("AttenuationCorrected") is None:
        return None
    enhanced_keywords = {
        "ATTN": "AttenuationCorrected",
        "NORM": "DetectorNormalizationCorrection",
        "DCAL": "SensitivityCalibrated",
    }
    return {code for code, keyword in enhanced_keywords.items() if header.get(keyword) == "YES"}


def _check_is_plausible(scan: Scan, header: PetHeader) -> None:
    suv = sitk.GetArrayViewFromImage(scan.image)
    active = suv[suv > 0]
    if active.size and not _LOWEST_HOT_SUV <= np.percentile(active, _HOT_PERCENTILE) <= _HIGHEST_HOT_SUV:
        raise header.refusal(
            f"the result is far outside what a patient can have, so {field_name('Units')}, "
            f"{field_name('RescaleSlope')} or a calibration factor is wrong"
        )
