"""The notebook on published tables, worked without a browser and run by papermill."""

import io
import zipfile

import ipywidgets as widgets
import pandas as pd
import pytest

from tests.app.teaching.opening import PUBLISHED, executed, faded, files_in, opened, study_with_a_table
from tests.studies import QUICK


def boxes(page):
    return {box.description: box.value for box in page.all(widgets.Text) if box.value}


def check(page, pasted):
    page.type("Text from the paper", pasted)
    page.press("Check the pasted row")


def test_the_five_papers_come_first():
    page = opened(PUBLISHED)
    assert "30 patients with 6 responders" in page.text()
    page.press("Next part")
    assert "2. Check a row of any paper" in page.text()


def test_a_pasted_row_fills_the_boxes_and_a_refusal_empties_them():
    page = opened(PUBLISHED, "any paper")
    assert "One confusion matrix of 30 patients" in page.text() and boxes(page)["MCC"] == "0.792"
    check(page, "<b>hello</b>")
    assert "No metric is named" in page.text()
    assert boxes(page) == {} and "confusion matrix of" not in page.text()
    check(page, "n = 86, events 52, sensitivity 78.8%, specificity 88.2%")
    assert "52 41 11 4 30" in page.text() and "MCC" not in boxes(page) and "Not used" not in page.text()
    page.type("Specificity", "89.9%")
    assert "52 41 11 4 30" not in page.text()
    page.press("Check these numbers")
    assert "No confusion matrix of 86 patients" in page.text()


def test_the_numbers_that_were_not_used_are_named_until_the_text_changes():
    page = opened(PUBLISHED, "any paper")
    check(page, "n = 86, sensitivity 78.8% (65.3–88.9), specificity 88.2%")
    assert "Not used from the pasted text: 65.3 and 88.9." in page.text()
    page.type("Text from the paper", "n = 40")
    assert "Not used" not in page.text() and "confusion matrix of" not in page.text()


def test_the_calculator_follows_the_printed_formula():
    page = opened(PUBLISHED, "calculator")
    assert "12.2%" in page.text() and "low risk." in page.text()  # −2.50 + 0.53
    page.control(widgets.Dropdown, "Extracranial progression").label = "Yes"
    assert "12.2%" in faded(page)
    page.wait()
    assert "29.1%" in page.text() and "that is high risk" in page.text()  # and + 1.08


def test_a_workflow_waits_for_its_button_and_refuses_what_it_cannot_run(tmp_path):
    page = opened(PUBLISHED, study_folder="absent")
    assert "It follows: Individualized" in page.text()
    assert page.picked("Workflow") == "Meningioma response to Gamma Knife"
    page.press("Run it")
    assert "has no sheet yet" in page.text() and not list(tmp_path.iterdir())
    assert "follows no paper" in opened(PUBLISHED, preset="recommended").text()


def test_a_workflow_that_the_form_names_starts_without_a_click():
    page = opened(PUBLISHED, study_folder="absent", preset="invasion-nomogram")
    assert page.picked("Workflow") == "Brain invasion, with a nomogram" and "has no sheet yet" in page.text()


@pytest.mark.slow
def test_a_run_on_drive_can_be_stopped_downloaded_and_made_sure_of(colab, tmp_path):
    with colab.cell():
        page = opened(PUBLISHED, study_folder="mine", settings=QUICK)
    study_with_a_table(colab.mount_point / "MyDrive/radnest/mine", tmp_path)
    assert "Save and leave" not in page.labels()
    page.press("Run it", wait=False)
    page.press("Stop")
    assert "Stopped" in page.text() and "Save and leave" in page.labels()

    page.press("Run it")
    assert "Different patients." in page.text() and "Save to Drive and finish" in page.labels()
    page.press("Download the report")
    assert "report.html" in zipfile.ZipFile(io.BytesIO(page.downloaded()[1])).namelist()
    page.pick("Workflow", "Brain invasion")
    assert "Different patients." not in page.text()
    page.press("Save and leave")
    assert "safe on your Drive" in page.text()


@pytest.mark.slow
def test_papermill_runs_the_published_tables_and_a_workflow_that_leaves_the_study_alone(tmp_path):
    study = study_with_a_table(tmp_path / "studies/mine", tmp_path)
    before, preset = files_in(study.folder.path), "gamma-knife-consensus"
    words, pictures = executed(
        PUBLISHED, tmp_path, study_folder="mine", preset=preset, settings=QUICK, jobs=1
    )
    assert "30 patients with 6 responders" in words and "One confusion matrix" in words and pictures == 1
    assert "Different patients." in words
    own = pd.read_csv(study.folder.path / "published_workflows" / preset / "results/performance.csv")
    row = own.query("classifier == 'logistic' and split == 'test'").iloc[0]
    assert f"{row.auc:.3f} {row.accuracy:.3f} {row.balanced_accuracy:.3f}" in words.partition("Yours:")[2]
    assert before.items() <= files_in(study.folder.path).items()
