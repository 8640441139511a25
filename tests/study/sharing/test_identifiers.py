"""An audit: words that stand for identifiers are planted in every input, and sought in all that is shared."""

import io
import re
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from radnest.model.frozen import load_model
from radnest.model.predict import predict_one
from radnest.packing import pack, unpack
from radnest.study.sharing.bundle import write_bundle
from radnest.study.sharing.external import validate_externally
from radnest.study.sharing.results_zip import write_results_zip
from radnest.study.study import Study
from tests.imaging.dicom_files import CENTRE, ball, write_rtstruct, write_series
from tests.imaging.scan_files import blob, grey, placed, save
from tests.studies import QUICK, opened, result

pytestmark = pytest.mark.slow

PATIENTS = 36
PLANTED = re.compile(
    rb"(?i)zqx[a-z]+|(?<![\d.])(?:77341\d\d|1957\D?03\D?12|12\D03\D1957|2011-0\d-\d\d)(?!\d)"
)
"""Each planted word begins with Zqx. The numbers are the hospital numbers, birth date and treatment dates."""
EMBEDDED_PICTURE = re.compile(rb"base64,[A-Za-z0-9+/=\s]+")
PICTURE_DATA = re.compile(rb"IDAT.*IEND", re.DOTALL)


def planted_in(name, content):
    """Yield each planted word with its file, looking inside ZIPs, Word and Excel files and models."""
    for word in PLANTED.findall(name.encode()):
        yield name, word
    if content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for member in archive.namelist():
                yield from planted_in(f"{name}/{member}", archive.read(member))
    elif not name.endswith(".npy"):
        # Compressed pixels spell anything by chance. A picture's metadata lie outside them.
        text = PICTURE_DATA.sub(b"", EMBEDDED_PICTURE.sub(b"", content))
        for word in set(PLANTED.findall(text)):
            yield name, word


def write_patient(folder, number):
    """Even numbers are DICOM exports, and odd ones NIfTI files."""
    voxels = grey(number)
    if number % 2:
        save(voxels, folder / "T1_Zqxfile.nii.gz")
        save(np.roll(blob(), number % 3 - 1, axis=2), folder / "Zqxoutline_GTV_mask.nii.gz")
        return
    header = {
        "PatientName": "Zqxname^Zqxgiven",
        "PatientID": f"77341{number:02}",
        "PatientBirthDate": "19570312",
        "StudyDate": "20110203",
        "InstitutionName": "Zqxinstitution",
        "StationName": "Zqxstation",
        "StudyDescription": "Zqxstudy",
        "ManufacturerModelName": "Zqxscanner" if number == 8 else "Aera",
    }
    write_series(folder, placed(voxels), "Zqxslice", SeriesDescription="T1 Zqxseries", **header)
    tumour = {4: "GTV Zqxchosen", 6: "Zqxunknown"}.get(number, "GTV")
    structures = {tumour: ball(CENTRE, 5 + number % 7 / 3, 1.5), "Lens Zqxstructure": ball(CENTRE, 3, 1.5)}
    write_rtstruct(folder / "Zqxrtstruct.dcm", structures, **header)


def write_cohort(folder, first, count):
    numbers = np.arange(first, first + count)
    random = np.random.default_rng(first)
    sheet = pd.DataFrame(
        {
            "id": [f"77341{number:02}" for number in numbers],
            "y": numbers // 2 % 2,
            "age": random.integers(30, 80, count),
            "histology": ["Zqxcategory", *random.choice(["typical", "atypical"], count - 1)],
            "hospital": ["Zqxsite", *random.choice(["North", "South"], count - 1)],
            "treatment_date": pd.Timestamp("2011-01-01") + pd.to_timedelta(3 * numbers, "D"),
            "remarks": [f"Zqxremark {number}" for number in numbers],
        }
    )
    for number, name in zip(numbers, sheet["id"], strict=True):
        write_patient(folder / "Zqxscans" / name, int(number))
    write_patient(folder / "Zqxscans" / "Zqxnorow", 99)
    sheet.to_excel(folder / "Zqxsheet.xlsx", sheet_name="Zqxtab", index=False)
    return folder / "Zqxsheet.xlsx", folder / "Zqxscans"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("Zqxparent")
    sheet, scans = write_cohort(folder, 0, PATIENTS)
    settings = {
        "table.outcome": "y",
        "table.sheet": "Zqxtab",
        "table.site": "hospital",
        "table.predictors": ["histology"],
        "scans.structure": ["GTV", "GTV Zqxchosen", "TV_2"],
        "extraction.classes": ["firstorder"],
        "extraction.filters": ["original"],
        "robustness.perturbations": 2,
        "robustness.patients": 10,
        "split.test_share": 0.2,
    }
    study, _ = opened(folder / "Zqxfolder", QUICK | settings)
    study.use_table(sheet)
    study.add_scans(scans)
    study.exclude("7734111", "Zqxreason, born 12.03.1957")
    study.run()
    return study


@pytest.fixture
def ids_identify(monkeypatch):
    read_cohort = Study.draft
    monkeypatch.setattr(Study, "draft", lambda study: replace(read_cohort(study), ids_identify=True))


def table_in(archive, name):
    with zipfile.ZipFile(archive) as opened_archive:
        return pd.read_csv(opened_archive.open(name), dtype={"id": str}, float_precision="round_trip")


def test_the_words_were_planted_where_the_study_reads_them(study):
    found = {word.lower() for _, word in planted_in("", (study.folder.path / "cohort.csv").read_bytes())}
    assert found >= {b"zqxfile", b"zqxseries", b"zqxchosen", b"zqxreason", b"zqxnorow", b"zqxscanner"}
    assert len(study.features()) == PATIENTS - 2
    assert "zqxcategory" in set(study.features()["histology"].str.lower())


def test_nothing_planted_reaches_the_model_the_report_or_the_bundle(study):
    paths = [study.folder.path / name for name in ("model.radnest", *study.folder.files_of("report"))]
    found = []
    for path in [*paths, write_bundle(study)]:
        found += planted_in(path.name, path.read_bytes())
    assert found == []


def test_the_model_still_finds_the_usual_structures_and_knows_its_sequence(study):
    model = load_model(study)
    assert model.protocol.scans.structure == ("GTV", "TV_2")
    assert model.card.sequences == {"": ["T1"]}
    files = study.folder.path.parent / "Zqxscans/7734102"
    assert 0 < predict_one(model, files, files, {"age": 50, "histology": "typical"}).value < 1


def test_the_results_zip_holds_study_ids_and_nothing_else_that_was_planted(study, ids_identify):
    archive = write_results_zip(study)
    assert list(planted_in("results.zip", archive.read_bytes())) == []

    key = result(study, "study_ids.csv").set_index("study_id")["id"]
    assert sorted(key.index) == [f"S{number:04}" for number in range(1, PATIENTS + 1)]
    assert list(key) != sorted(key)
    for name, column in [("results/predictions.csv", "probability"), ("features.csv", "age")]:
        shared = table_in(archive, name)
        own = result(study, name).set_index("id")
        assert shared["id"].is_monotonic_increasing
        assert list(shared[column]) == list(own.loc[key[shared["id"]], column])
    sides = table_in(archive, "split.csv").set_index("id")["split"].rename(key)
    assert sides.to_dict() == result(study, "split.csv").set_index("id")["split"][sides.index].to_dict()
    cohort = table_in(archive, "cohort.csv").set_index("id").rename(key)
    assert cohort.loc["7734111", "stage"] == "left out by the investigator"
    assert cohort["volume_cm3"].count() == PATIENTS - 1

    again = table_in(write_results_zip(study), "cohort.csv").set_index("id").rename(key)
    pd.testing.assert_frame_equal(again, cohort)


def test_nothing_planted_reaches_the_report_of_an_external_validation(study, tmp_path):
    sheet, scans = write_cohort(tmp_path, 40, 14)
    shutil.copytree(study.folder.path.parent / "Zqxscans/7734106", scans / "7734140", dirs_exist_ok=True)
    out = tmp_path / "Zqxvalidation"
    validate_externally(study.folder.path, out, sheet, scans, workers=study.workers)
    found = []
    for path in [*out.glob("report.*"), *out.glob("results/**/*.*")]:
        if path.name != "predictions.csv":  # It tells the cohort's owner what to mend, and for whom.
            found += planted_in(path.name, path.read_bytes())
    assert (out / "report.docx").is_file() and found == []


def test_an_earlier_releases_model_loses_its_free_text_as_it_is_opened(tmp_path):
    state = unpack((Path(__file__).parents[2] / "formats/v1/recommended.radnest").read_bytes())
    state["protocol"]["table"]["sheet"] = "Zqxtab"
    state["card"]["sequences"] = {"": ["T1 Zqxseries", "Zqxfile"]}
    (tmp_path / "model.radnest").write_bytes(pack(state))
    model = load_model(tmp_path)
    assert model.card.sequences == {"": ["T1"]}
    assert list(planted_in("model", model.to_bytes())) == []
