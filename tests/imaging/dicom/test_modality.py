from pathlib import Path

import pytest
from pydicom import uid

from radnest.imaging.dicom.frames import Frame
from radnest.imaging.dicom.modality import modality_of
from tests.imaging.dicom_files import item

ORIGINAL = ["ORIGINAL", "PRIMARY", "M"]
DERIVED = ["DERIVED", "SECONDARY"]


@pytest.mark.parametrize(
    ("code", "image_type", "description", "expected"),
    [
        ("MR", ORIGINAL, "t1_mprage", "mr"),
        ("MR", DERIVED, "T1 MPR FA 15", "mr"),
        ("MR", DERIVED, "t1_fat_sat", "mr"),
        ("MR", ORIGINAL, "DWI for ADC", "mr"),
        ("MR", [*DERIVED, "DIFFUSION", "TRACEW"], "diff_adc_TRACEW", "mr"),
        ("MR", [*DERIVED, "DIFFUSION", "ADC"], "ep2d_diff", "map"),
        ("MR", ["ORIGINAL", "PRIMARY", "ADC_UNSPECIFIED"], "", "map"),
        ("MR", [*DERIVED, "T1 MAP"], "", "map"),
        ("MR", DERIVED, "Apparent Diffusion Coefficient (mm2/s)", "map"),
        ("MR", DERIVED, "dsc_rCBV", "map"),
        ("CT", ORIGINAL, "Chest", "ct"),
        ("CT", DERIVED, "Lung ADC follow-up", "ct"),
        ("CT", [*DERIVED, "CBF"], "", "map"),
        ("PT", DERIVED, "ADC", "pet"),
        ("NM", ORIGINAL, "", ""),
    ],
)
def test_modality(code, image_type, description, expected):
    header = item(Modality=code, ImageType=image_type, SeriesDescription=description)
    assert modality_of(Frame("file", Path("file"), header, 0)) == expected


def test_a_parametric_map_is_a_map_whatever_it_was_made_from():
    header = item(Modality="PT", SOPClassUID=uid.ParametricMapStorage)
    assert modality_of(Frame("file", Path("file"), header, 0)) == "map"
