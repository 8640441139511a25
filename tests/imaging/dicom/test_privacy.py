import re

import pytest

from radnest.errors import InputError
from radnest.imaging.dicom.privacy import is_identified, without_identifiers
from radnest.imaging.files.pairing import find_patients
from radnest.imaging.loading import list_contents
from tests.imaging.dicom_files import CENTRE, ball, item, write_rtstruct, write_series
from tests.imaging.scan_files import load

PLANTED = {
    "PatientName": "Quixley^Zeb",
    "PatientID": "7734190",
    "PatientBirthDate": "19570312",
    "AccessionNumber": "AC55021",
    "ReferringPhysicianName": "Wibble^Q",
    "InstitutionName": "Saint Wibble",
}


def test_planted_identifiers_appear_nowhere(tmp_path, capfd, caplog):
    typed = "quixley_ZEB_7734190 12.03.1957 AC55021"
    paths = write_series(tmp_path, SeriesDescription=f"T1 {typed}", ManufacturerModelName="Wibble", **PLANTED)
    write_rtstruct(tmp_path / "RS", {f"GTV {typed}": ball(CENTRE, 7, 1.5), "Lens": []}, **PLANTED)
    found = find_patients(tmp_path)
    case = load(tmp_path, tmp_path, structure=["GTV*"], sequence="T1")
    shown = [found, list_contents(found.pairs[0].scan, found.pairs[0].mask), case]
    paths[4].unlink()
    for settings in ({}, {"sequence": "T2"}):
        with pytest.raises(InputError) as refusal:
            load(tmp_path, tmp_path, **settings)
        shown.append(refusal.value)
    text = repr([shown, capfd.readouterr(), caplog.text]).replace(str(tmp_path), "")
    assert case.identified
    assert case.structure == "GTV *_*_* * *"
    assert not re.search("quixley|zeb|7734190|1957|55021|wibble", text, re.IGNORECASE)


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ({"PatientName": "Quixley^Zeb", "PatientIdentityRemoved": "YES"}, True),
        ({"PatientName": "Quixley"}, True),
        ({"PatientName": "Quixley^Zeb", "PatientID": "Quixley^Zeb"}, True),
        ({"PatientName": "P7", "PatientBirthDate": "19570312"}, True),
        ({"PatientName": "P7", "PatientBirthDate": "19000101"}, False),
        ({"PatientName": "Anonymous^Patient"}, False),
        ({}, False),
    ],
)
def test_identified(header, expected):
    assert is_identified(item(**header)) is expected


def test_each_half_of_a_double_name_is_hidden_but_no_part_of_a_code():
    header = item(PatientName="Garcia-Lopez^Ana", PatientID="GTV-001")
    assert without_identifiers("GTV_Lopez", header) == "GTV_*"
