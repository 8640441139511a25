"""Synthetic PET and CT exports. Stored PET values are computed forwards from a known SUV."""

import numpy as np
import SimpleITK as sitk
from pydicom import dcmread, uid

from tests.imaging.dicom_files import item, write_series

WEIGHT_KG = 80.0
DOSE_BQ = 300e6
HALF_LIFE_S = 6586.2
UPTAKE_S = 3600
BQ_PER_ML_AT_INJECTION = DOSE_BQ / (WEIGHT_KG * 1000)
"""The activity of tissue with an SUV of 1."""
BQ_PER_ML_AT_START = BQ_PER_ML_AT_INJECTION * 0.5 ** (UPTAKE_S / HALF_LIFE_S)


def tracer(**changes):
    """The tracer's sequence. A change to None leaves the field out."""
    fields = {
        "RadiopharmaceuticalStartTime": "091700",
        "RadionuclideTotalDose": DOSE_BQ,
        "RadionuclideHalfLife": HALF_LIFE_S,
    }
    stated = {keyword: value for keyword, value in (fields | changes).items() if value is not None}
    return [item(**stated)]


def edit(path, sop_class=None, **attributes):
    dataset = dcmread(path)
    dataset.update(attributes)
    if sop_class:
        dataset.SOPClassUID = dataset.file_meta.MediaStorageSOPClassUID = sop_class
    dataset.save_as(path)


def write_pet(folder, suv, per_suv=BQ_PER_ML_AT_START, prefix="PT", **attributes):
    """Write an image of SUVs in Bq/ml, with a slope for each slice, and give the files from the lowest up.

    `per_suv` is the value in the file's units of an SUV of 1: one number, or one for each slice.
    """
    values = sitk.GetArrayFromImage(suv) * np.reshape(per_suv, (-1, 1, 1))
    slopes = [float(f"{np.abs(plane).max() / 32000 or 1:.6g}") for plane in values]
    stored = sitk.GetImageFromArray(np.round(values / np.reshape(slopes, (-1, 1, 1))))
    stored.CopyInformation(suv)
    header = {
        "Modality": "PT",
        "SeriesDescription": "PET AC",
        "Units": "BQML",
        "CorrectedImage": ["NORM", "ATTN", "SCAT", "DECY"],
        "DecayCorrection": "START",
        "PatientWeight": WEIGHT_KG,
        "SeriesDate": "20240305",
        "SeriesTime": "101700",
        "AcquisitionDate": "20240305",
        "AcquisitionTime": "101700",
        "RescaleIntercept": 0,
        "RadiopharmaceuticalInformationSequence": tracer(),
    }
    paths = write_series(folder, stored, prefix, **(header | attributes))
    for path, slope in zip(paths, slopes, strict=True):
        edit(path, uid.PositronEmissionTomographyImageStorage, RescaleSlope=slope)
    return paths


def write_ct(folder, hounsfield, prefix="CT", **attributes):
    """Write an image of Hounsfield units as scanners do, with an intercept of -1024."""
    stored = sitk.Round(sitk.Cast(hounsfield, sitk.sitkFloat32)) + 1024
    header = {"Modality": "CT", "SeriesDescription": "CT", "RescaleSlope": 1, "RescaleIntercept": -1024}
    paths = write_series(folder, stored, prefix, **(header | attributes))
    for path in paths:
        edit(path, uid.CTImageStorage)
    return paths
