import shutil
from datetime import date
from pathlib import Path

import ipywidgets as widgets
import pandas as pd
import pytest

from radnest.model.frozen import load_model
from radnest.model.predict import predict_one, predict_scans
from tests.app.clicking import AppPage, label_of, words_in
from tests.imaging.dicom_files import CENTRE, ball, write_rtstruct, write_series
from tests.studies import FIELDS

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def expected(trained_folder, small_cohort):
    return predict_scans(load_model(trained_folder), small_cohort.new_scans, small_cohort.new_table)


@pytest.fixture
def page(trained_folder):
    page = AppPage("05_predict", model=trained_folder / "model.radnest")
    page.press("One patient")
    return page


def give(page, cohort, number):
    row = pd.read_csv(cohort.new_table, dtype=str).iloc[number]
    page.drop("scan", cohort.new_scans / row["id"] / "T1C.nii.gz")
    page.drop("outline", cohort.new_scans / row["id"] / "mask.nii.gz")
    for label, value in zip(FIELDS, row.drop(["id", "treatment_date"]), strict=True):
        if label == "Sex":
            page.pick(label, value)
        else:
            page.type(label, value)
    page.type("A label", f"Code {number}")


def assert_empty(page):
    assert {field.value for field in page.all(widgets.Text)} == {""} and page.picked("Sex") == "(choose)"
    assert "probability of" not in page.text() and "Take out" not in page.labels()
    assert [path for path in page.panel.scratch.rglob("*") if path.is_file()] == []


def test_someone_with_only_a_model_predicts_and_prints(trained_folder, small_cohort, expected):
    page = AppPage("05_predict")
    assert "You have no trained study yet" in page.text()
    Path("paper.pdf").write_bytes(b"%PDF-1.4")
    page.drop("model", "paper.pdf")
    assert page.tone_of("paper.pdf") == "problem"
    page.drop("model", trained_folder / "model.radnest")
    assert all(words in page.text() for words in ("It predicts", "For whom", "How well"))
    page.press("One patient")
    page.press("Predict")
    assert "scan and its outline first" in page.text()

    give(page, small_cohort, 0)
    page.press("Predict")
    probability = f"{expected[0].value:.0%} probability of “Responder”"
    for words in (probability, "Of 100 patients", "Main reasons", "Does the outline lie on the tumour?"):
        assert words in page.text()
    page.press("Download a page to print")
    printed = words_in(page.downloaded()[1].decode())
    for words in (probability, f"{date.today():%B %Y}", "Code 0", "Scan MRI", "model.radnest", "Predicts"):
        assert words in printed


def test_changing_any_input_takes_the_result_away_for_good(page, small_cohort):
    give(page, small_cohort, 0)
    for label in ("Age", "A label"):
        page.press("Predict")
        before = page.control(widgets.Text, label).value
        assert "probability of" in page.text()
        page.type(label, "70")
        assert "probability of" not in page.text() and "Download a page to print" not in page.labels()
        page.type(label, before)
        assert "probability of" not in page.text()
    page.press("Predict")
    page.press("Take out", 1)
    assert "probability of" not in page.text()


def test_an_input_that_changes_while_predicting_leaves_no_result(page, small_cohort):
    give(page, small_cohort, 0)
    page.press("Predict", wait=False)
    page.type("Age", "70")
    assert "probability of" not in page.text()


def test_the_next_patient_and_another_scan_leave_nothing_of_the_last(page, small_cohort, expected):
    give(page, small_cohort, 0)
    page.press("Predict")
    last_age = next(field for field in page.all(widgets.Text) if label_of(field).startswith("Age"))
    page.press("Next patient")
    last_age.value = "99"  # A keystroke that was still on its way.
    assert_empty(page)

    give(page, small_cohort, 1)
    page.press("Predict")
    assert f"{expected[1].value:.0%} probability" in page.text()
    page.press("Take out")
    page.press("Empty everything")
    assert_empty(page)


def test_an_empty_value_is_asked_about_and_an_unreadable_one_is_named(page, small_cohort):
    give(page, small_cohort, 0)
    page.type("Age", "")
    page.press("Predict")
    assert "Nothing is filled in for Age" in page.text() and "probability of" not in page.text()
    page.type("Age", "old")
    page.press("Predict")
    assert "'old'" in page.text() and "Of 100 patients" not in page.text()


def test_a_dicom_series_and_its_rtstruct_are_given_one_after_the_other(page):
    write_series(Path("patient/MR"))
    write_rtstruct(Path("patient/RS.dcm"), {"TV": ball(CENTRE, 7, 2.0), "Cochlea": ball(CENTRE, 3, 2.0)})
    page.drop("scan", "patient/MR")
    assert "Its outline is still needed" in page.text()
    page.drop("outline", "patient/RS.dcm")
    page.tick("TV")
    page.tick("Cochlea")
    assert "all count as tumour" in page.text()
    page.press("Take out")
    page.drop("scan", "patient/MR", "patient/RS.dcm")
    assert "MR and RS.dcm" in page.text()


def test_several_patients_files_are_not_taken_for_one_patients_series(page, small_cohort):
    page.drop("scan", small_cohort.new_scans)
    assert page.tone_of("holds 3 patients") == "problem" and "Take out" not in page.labels()


def test_a_scan_and_a_mask_that_are_named_after_two_patients_are_not_relied_on(page, small_cohort):
    folder = small_cohort.new_scans / pd.read_csv(small_cohort.new_table)["id"][0]
    page.drop("scan", shutil.copy(folder / "T1C.nii.gz", "P012_T1C.nii.gz"))
    page.drop("outline", shutil.copy(folder / "mask.nii.gz", "P031_mask.nii.gz"))
    assert page.tone_of("P012_T1C.nii.gz and P031_mask.nii.gz are named after different") == "problem"
    page.press("Predict")
    page.press("Predict without")
    assert "Do not rely on this prediction. The scan and the outline are named after" in page.text()


@pytest.mark.parametrize("factor", [10, 100, 1000])
def test_a_mistyped_volume_gets_only_the_outlines_hint(trained_folder, small_cohort, factor):
    row = pd.read_csv(small_cohort.new_table).iloc[0]
    values = row.drop(["id", "treatment_date"]).to_dict()
    values["initial_volume_cm3"] *= factor
    files = small_cohort.new_scans / row["id"]
    prediction = predict_one(load_model(trained_folder), files / "T1C.nii.gz", files / "mask.nii.gz", values)
    assert prediction.full_note.count("but the outline holds") == 1
    assert "would fit" not in prediction.full_note and "another scale" not in prediction.full_note
