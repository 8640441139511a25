"""A hospital's own files, all the way through a study."""

import io
import re
import shutil
import zipfile

import pandas as pd
import pytest

from radnest.errors import InputError
from tests.cohort.builders import OPENBTAI
from tests.imaging.dicom_files import CENTRE, ball, write_rtstruct, write_series
from tests.imaging.scan_files import grey, placed
from tests.studies import QUICK, opened, result

IDENTITY = {"PatientName": "Quixley^Zeb", "PatientBirthDate": "19570312", "InstitutionName": "Saint Wibble"}


def unpacked(content):
    """The bytes, and those of every file inside if they are a ZIP."""
    yield content
    if content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for name in archive.namelist():
                yield from unpacked(archive.read(name))


@pytest.mark.slow
def test_dicom_exports_reach_a_report_that_names_nobody(tmp_path, capfd):
    ids = [f"M{number:02}" for number in range(27)]
    for number, name in enumerate(ids):
        header = IDENTITY | {"PatientID": f"77341{number:02}"}
        image = placed(grey(number))
        slices = write_series(tmp_path / "exports" / name, image, SeriesDescription="T1 Quixley", **header)
        structures = {["GTV", "TV"][number % 2]: ball(CENTRE, 5 + number / 10, 1.5), "Lens Zeb": []}
        if name == "M00":
            slices[4].unlink()
        elif name == "M01":
            structures = {"Skull": ball(CENTRE, 7, 1.5)}
        elif name == "M02":
            structures = {"GTV": ball(CENTRE + 300, 7, 1.5)}
        write_rtstruct(tmp_path / "exports" / name / "RS.dcm", structures, **header)
    pd.DataFrame({"id": ids, "y": [0, 1, 1] * 9}).to_excel(tmp_path / "sheet.xlsx", index=False)
    study, watch = opened(
        tmp_path / "study", {**QUICK, "table.outcome": "y", "scans.structure": ["GTV", "TV"]}
    )
    study.use_table(tmp_path / "sheet.xlsx")
    study.add_scans(tmp_path / shutil.make_archive(tmp_path / "exports", "zip", tmp_path / "exports"))
    findings = study.run()

    reasons = result(study, "cohort.csv").set_index("id")["reason"].dropna()
    assert list(reasons.index) == ids[:3]
    assert "missing" in reasons["M00"] and "Skull" in reasons["M01"] and "outside" in reasons["M02"]
    assert "still identify" in " ".join(findings["prepare"])
    outputs = [path.read_bytes() for path in study.folder.path.rglob("*") if path.is_file()]
    outputs.append(str([findings, watch.said, capfd.readouterr()]).encode())
    planted = re.compile(rb"(?i)quixley|wibble|lens zeb|(?<![\d.])(19570312|77341\d\d)(?!\d)")
    assert not [found for content in outputs for part in unpacked(content) if (found := planted.search(part))]


def test_the_openbtai_sheets_give_too_few_endpoints_to_train_on(shared, tmp_path):
    clinical, volumes = sorted((shared / "data/openbtai").glob("*.xlsx"))
    study, _ = opened(tmp_path, {"table": OPENBTAI})
    study.use_table(clinical)
    study.use_volumes(volumes)
    with pytest.raises(InputError, match=r"too few|both outcomes"):
        study.run()
    cohort = result(study, "cohort.csv")
    assert (cohort["status"] == "included").sum() == 4 and cohort["reason"].count() == 156
