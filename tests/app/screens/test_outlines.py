import shutil
from pathlib import Path

import ipywidgets as widgets
import pandas as pd
import pytest

from radnest.examples.synthetic import write_cohort
from tests.app.clicking import AppPage, new_study
from tests.imaging.dicom_files import CENTRE, ball, write_rtstruct, write_series
from tests.studies import result
from tests.study.small_scans import IDS, scan_study, write_patients


@pytest.fixture
def own_files(small_cohort):
    sheet = pd.read_csv(small_cohort.table).head(8)
    for name in sheet["id"]:
        shutil.copytree(small_cohort.scans / name, Path("scans", name))
    theirs = {"id": "Code", "age": "Alter", "margin_dose_per_fraction_gy": "Margin dose"}
    sheet = sheet.rename(columns=theirs).assign(Grade=[1, 1, 2, 2] * 2, Result=["good", "poor"] * 4)
    sheet.to_excel("sheet.xlsx", index=False)
    return "sheet.xlsx", "scans"


@pytest.mark.slow
def test_a_study_is_set_up_with_clicks_alone_and_measured_in_the_next_notebook(own_files):
    page = new_study(*own_files, "01_preprocess")
    page.press("Continue")
    page.pick("Patient ID", "Code")
    page.press("Accept the clear suggestions")
    page.pick("Margin dose per fraction", "Margin dose")
    page.tick("Grade")
    page.tick("sex")
    page.press("Continue")
    page.pick("The outcome comes from", "A column")
    page.pick("The outcome's column", "Result")
    page.pick("The event to predict", "good")
    page.press("Continue")
    assert "8 of them have a scan and an outline" in page.text()
    assert not (page.folder / "prepared").exists()

    page.press("Prepare the scans")
    assert "8 patients can be used" in page.text()
    saved = page.study.protocol.table
    assert (saved.id, saved.outcome, saved.positive) == ("Code", "Result", "good")
    assert saved.columns == {"age": "Alter", "margin_dose_per_fraction_gy": "Margin dose"}
    roles = {header: said.role for header, said in saved.dictionary.items()}
    assert roles == {"Grade": "predictor", "sex": "unused"}
    assert "outlines have not been checked" in AppPage("02_extract").text()
    page.press("The outlines are right")
    assert "Next, open the notebook 02_extract" in page.text()

    second = AppPage("02_extract")
    second.press("Measure")
    assert second.folder.name == "my_study" and "for each of 8 patients" in second.text()
    second.press("Download the table of features")
    assert second.downloaded() == ("my_study_features.csv", (second.folder / "features.csv").read_bytes())


def test_training_waits_until_every_outline_in_use_was_checked(tmp_path):
    scan_study(tmp_path / "study", write_patients(tmp_path / "scans", IDS)).save()
    page = AppPage(study_folder=tmp_path / "study")
    page.press("Prepare the scans")
    page.go("Train")
    assert "Start training" not in page.labels()
    page.press("Go to Outlines")
    page.press("The outlines are right")
    assert page.steps()["Outlines"] == "done" and "Start training" in page.labels()

    page.go("Outlines")
    page.tick("core")
    page.tick("GTV")
    page.press("Prepare the scans")
    assert page.steps()["Outlines"] != "done"


@pytest.mark.slow
def test_sequences_and_a_second_reader_are_chosen_with_clicks(tmp_path):
    cohort = write_cohort(tmp_path / "files", 4, extras=["sequences", "second_reader"])
    pd.read_csv(cohort.table)[["id", "age"]].assign(y=[0, 1, 0, 1]).to_csv("sheet.csv", index=False)
    page = new_study("sheet.csv", cohort.scans, outcome="y")
    page.press("More options")
    page.drop("second reader", cohort.second_masks)
    page.go("Outlines")
    page.press("Prepare the scans")
    assert "Tick the series to measure first" in page.text()
    page.tick("T1C")
    page.tick("These are different sequences")
    page.tick("T2")
    assert page.study.protocol.scans.sequence == ("T1C", "T2")
    page.press("Prepare the scans")
    assert "median Dice" in page.text()
    page.press("Look closer")
    assert [words for words, _ in page.control(widgets.Dropdown, "Sequence").options] == ["T1C", "T2"]
    page.press("Back to all outlines")

    page.tick("These are different sequences")
    page.tick("FLAIR")
    assert page.study.protocol.scans.sequence == ("T1C|FLAIR",)


def test_a_spelling_that_is_not_ticked_is_pointed_out_and_its_patient_comes_first(tmp_path):
    for name, structure in [("A", "GTV"), ("B", "Tumour")]:
        write_series(tmp_path / "scans" / name / "MR", PatientID=name)
        outlines = {structure: ball(CENTRE, 7, 2.0), "Cochlea": ball(CENTRE, 3, 2.0)}
        write_rtstruct(tmp_path / "scans" / name / "RS.dcm", outlines, PatientID=name)
    Path("sheet.csv").write_text("id,age,y\nA,50,yes\nB,60,no\n")
    page = new_study("sheet.csv", "scans", outcome="y")
    page.go("Outlines")
    page.press("Prepare the scans")
    assert "Tick the structure to measure first" in page.text()
    page.tick("GTV")
    assert "Nothing is ticked yet for 1 patient." in page.text()
    page.press("Prepare the scans")
    assert result(page.study, "cohort.csv").set_index("id")["status"].eq("included").to_dict() == {
        "A": True,
        "B": False,
    }
    assert [part.key for part in page.parts() if "rn-case" in part.classes] == ["B", "A"]
    page.press("More options")
    assert "Slice thickness (mm)" in page.text()
    page.tick("Tumour")
    assert "Nothing is ticked" not in page.text()


def test_uploaded_scans_are_deleted_after_a_question_and_the_study_goes_on(tmp_path):
    pd.DataFrame({"id": IDS, "y": [0, 1, 0, 1]}).to_csv("sheet.csv", index=False)
    page = new_study("sheet.csv", write_patients(tmp_path / "scans", IDS, ["T1"], ["GTV"]), outcome="y")
    page.go("Outlines")
    page.press("Prepare the scans")
    page.press("More options")
    page.press("Delete the uploaded scans")
    assert list(page.folder.glob("uploads/*/scans"))
    page.press("Delete them")
    assert not list(page.folder.glob("uploads/*/scans")) and "4 patients can be used" in page.text()
