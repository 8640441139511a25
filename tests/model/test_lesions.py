"""A model that was trained on each structure of an RTSTRUCT answers for every lesion and every row."""

import io
import re
from dataclasses import replace

import ipywidgets as widgets
import numpy as np
import pandas as pd
import pytest

import radnest
from radnest.errors import InputError
from radnest.study.sharing.external import validate_externally
from tests.app.clicking import AppPage, printed_by
from tests.imaging.dicom_files import ball, write_rtstruct, write_series
from tests.imaging.scan_files import grey, placed
from tests.studies import QUICK, opened, result
from tests.studies import radnest as run_command

TARGETS = {
    "GTV1": ball(np.array([-5.0, 14.0, 39.0]), 4, 2.0),
    "GTV2": ball(np.array([5.0, 24.0, 47.0]), 5, 2.0),
}
WITH_A_COPY = TARGETS | {"GTV_total": TARGETS["GTV1"]}
NO_LESION = "No lesion of the outline is matched to this row. The outline has GTV1"


def export(folder, structures=TARGETS, seed=99):
    write_series(folder, placed(grey(seed)), PatientID=folder.name)
    write_rtstruct(folder / "rs.dcm", structures, PatientID=folder.name)
    return folder


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("targets")
    rows = []
    for number in range(21):
        export(folder / "scans" / f"P{number}", TARGETS if number else WITH_A_COPY, number)
        for place, lesion in enumerate(TARGETS):
            rows.append({"id": f"P{number}", "lesion": lesion, "age": 40 + number, "y": (number + place) % 2})
    settings = {
        "table.outcome": "y",
        "scans.lesions": "each",
        "scans.structure": ["GTV*"],
        "extraction.classes": ["firstorder"],
        "preparation.bias_correction": False,
    }
    study, _ = opened(folder / "study", QUICK | settings)
    study.use_table(pd.DataFrame(rows))
    study.add_scans(folder / "scans")
    study.run("train")
    return study


@pytest.fixture
def sheet(tmp_path):
    """The third row has no structure among the chosen."""
    rows = pd.DataFrame({"id": "N1", "lesion": ["GTV1", "GTV2", "Met"], "age": 50})
    rows.to_csv(tmp_path / "new.csv", index=False)
    return tmp_path / "new.csv"


def test_a_patient_with_a_copy_of_a_structure_is_refused_in_training_and_prediction(study, tmp_path):
    cohort = result(study, "cohort.csv").set_index("id")
    left_out = cohort[cohort["status"] != "included"]
    assert sorted(left_out.index) == ["P0_GTV1", "P0_GTV2"]
    assert left_out["reason"].str.contains("not separate lesions: GTV1 with GTV_total").all()

    files = export(tmp_path / "N1", WITH_A_COPY)
    with pytest.raises(InputError, match="not separate lesions: GTV1 with GTV_total"):
        radnest.predict_scans(study, files, patient="N1")
    assert len(radnest.predict_scans(study, files, patient="N1", structure="GTV?")) == 2


def test_a_row_without_a_lesion_gets_the_reason_on_every_face(study, sheet, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = export(tmp_path / "new/N1")
    one = radnest.predict_scans(study, files, sheet, patient="N1")
    assert one["id"].tolist() == ["N1_GTV1", "N1_GTV2", "N1_Met"]
    assert one["probability"].notna().tolist() == [True, True, False]
    assert not one["reliable"][2] and one["note"][2].startswith(NO_LESION)
    pd.testing.assert_frame_equal(one, radnest.predict_scans(study, files.parent, sheet, jobs=1))

    model = str(study.folder.path / "model.radnest")
    printed = run_command("predict", model, "--scan", str(files), "--table", str(sheet)).stdout
    assert pd.read_csv(io.StringIO(printed))["note"].tolist() == one["note"].tolist()

    shown = printed_by("05_predict", model=model, scan=files, mask=files, table=sheet)
    assert f"N1_Met: {NO_LESION}" in shown
    assert shown.count("probability of") >= 2

    page = AppPage("05_predict", model=model, scans=files.parent, table=sheet)
    page.press("Several patients")
    page.go("Results")
    page.press("Predict for all")
    assert "There is a prediction for 2 of 3 lesions" in page.text() and NO_LESION in page.text()


def test_the_forms_sheet_gives_one_patients_lesions_their_values_names_and_order(
    study, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    files = export(tmp_path / "N1")
    pd.DataFrame({"id": "N1", "lesion": ["GTV2", "GTV1"], "age": [50, 500]}).to_csv("new.csv", index=False)
    model = study.folder.path / "model.radnest"
    page = AppPage("05_predict", model=model, scan=files, table=tmp_path / "new.csv")
    page.press("One patient")
    assert "The values are read from the patient's row" in page.text()
    page.press("Predict")
    assert [words for words, _ in page.control(widgets.Dropdown, "Show the page").options] == [
        "N1_GTV2",
        "N1_GTV1",
    ]
    page.pick("Show the page of", "N1_GTV1")
    assert "500" in page.text() and "Do not rely" in page.text()
    page.press("Type the values instead")
    assert "Age (years)" in page.labels(widgets.Text) and "A prediction for each" not in page.text()

    page = AppPage("05_predict", model=model, table=tmp_path / "new.csv")
    page.press("One patient")
    assert "the sheet is not used here" in page.text()


def test_a_patient_whose_headers_name_them_counts_once(study):
    patients = study.patients()
    files = {name: own.model_copy(update={"identified": True}) for name, own in patients.joined.files.items()}
    assert replace(patients.joined, files=files).identified_count == 21
    assert patients.unit_of(patients.included()) == "case"


def test_the_notebook_shows_each_lesion_under_the_typed_name(study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = export(tmp_path / "Quixley")
    expected = radnest.predict_scans(study, files, pd.DataFrame({"age": [50]}), mask=files)
    page = AppPage("05_predict", model=study.folder.path / "model.radnest")
    page.press("One patient")
    page.drop("scan", files)
    page.type("Age", "50")
    page.type("A label", "Code 7")
    page.press("Predict")
    assert "hold for each of the patient's lesions" in page.text()

    assert "A prediction for each of 2 lesions" in page.text()
    for nth, (lesion, probability) in enumerate(zip(TARGETS, expected["probability"], strict=True), 1):
        page.pick("Show the page of", lesion)
        assert page.text().count("About the model") == 1 and "This is the lesion" not in page.text()
        assert re.search(
            rf"{lesion} [\d.]+ cm³, near the middle, furthest (forward|back) {probability:.0%}", page.text()
        )
        page.press("Download a page to print")
        name, content = page.downloaded()
        assert name == f"prediction_to_print_{nth}_of_2.html"
        printed = content.decode()
        assert re.search(r"cm³, near the middle, furthest (forward|back)", printed)
        assert f"Code 7, {lesion}<" in printed and f"{probability:.0%}" in printed
        assert "Quixley" not in printed
    page.press("Back")
    page.press("Several patients")
    page.press("Download an empty sheet")
    empty_sheet = pd.read_excel(io.BytesIO(page.downloaded()[1]))
    assert empty_sheet.columns.tolist() == ["id", "lesion", "age"]


def test_a_new_row_that_names_one_lesion_under_another_header_is_not_copied_to_the_others(study, tmp_path):
    names = [f"N{number}" for number in range(20)]
    for seed, name in enumerate(names, 100):
        export(tmp_path / "scans" / name, seed=seed)
    rows = pd.DataFrame({"id": names, "Target": "GTV2", "age": range(40, 60), "y": [0, 1] * 10})
    rows.to_csv(tmp_path / "new.csv", index=False)

    predicted = radnest.predict_scans(study, tmp_path / "scans/N1", rows, patient="N1")
    assert not predicted["reliable"].any()
    assert predicted["note"].str.contains('--column "Target: lesion"').all()

    arguments = (study, tmp_path / "external", tmp_path / "new.csv", tmp_path / "scans")
    with pytest.raises(InputError, match="Target: lesion"):
        validate_externally(*arguments, workers=study.workers)
    validate_externally(*arguments, workers=study.workers, columns=["Target: lesion"])
    scored = pd.read_csv(tmp_path / "external/results/predictions.csv").dropna(subset="probability")
    assert sorted(scored["id"]) == sorted(names)
    of_the_target = predicted.set_index("id").at["N1_GTV2", "probability"]
    assert scored.set_index("id").at["N1", "probability"] == pytest.approx(of_the_target)

    left_out = {"N1": "Motion artefacts"}
    found = validate_externally(
        *arguments, workers=study.workers, columns=["Target: lesion"], left_out=left_out
    )
    assert found.left_out.loc["N1"].tolist() == ["left out by the investigator", "Motion artefacts"]
    assert found.measures["patients"] == 19


def numbered_cohort(study, folder, count, task):
    """Give the step Outlines for patients who have one structure in two pieces, and rows numbered 7 and 8."""
    rows = []
    for number in range(count):
        export(folder / "scans" / f"N{number}", {"GTV": TARGETS["GTV1"] + TARGETS["GTV2"]}, 100 + number)
        for lesion in (7, 8):
            rows.append(
                {"id": f"N{number}", "Met #": lesion, "age": 35 + 2 * lesion + number, "y": lesion % 2}
            )
    pd.DataFrame(rows).to_csv(folder / "new.csv", index=False)
    page = AppPage("05_predict", model=study.folder.path / "model.radnest")
    page.press(task)
    state = page.app.memory["predicting"]
    page.drop(f"{state.task} sheet", folder / "new.csv")
    page.drop(f"{state.task} scans", folder / "scans")
    page.go("Columns")
    page.pick("Lesion's name or number", "Met #")
    page.press("Continue")
    return page


def test_a_batch_uses_the_matches_that_are_corrected_and_confirmed(study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = numbered_cohort(study, tmp_path, 2, "Several patients")
    assert "For 2 patients, it is not certain" in page.text() and "measured together" not in page.text()
    assert page.markup().count('<div class="sequence"><b>A lesion of') == 4
    page.go("Results")
    page.press("Predict for all")
    assert page.title == "Check the outlines" and "First check which lesion is which row" in page.text()

    larger, smaller = [label for label in page.labels(widgets.Dropdown) if label.startswith("A lesion")][:2]
    page.pick(larger, "N1_8", nth=1)
    assert page.picked(smaller, nth=1) == "N1_7"
    page.press("These matches are right: N1")
    page.press("I have checked the guess for N0")
    page.press("Predict for all")
    page.press("Download as CSV")
    notes = pd.read_csv(io.BytesIO(page.downloaded()[1])).set_index("id")["note"]
    volumes = notes.str.extract(r"This is a lesion of ([\d.]+)")[0].astype(float)
    assert list(volumes.index) == ["N0_7", "N0_8", "N1_7", "N1_8"]
    assert volumes["N0_7"] == volumes["N1_8"] > volumes["N0_8"] == volumes["N1_7"]
    assert f"N1_8 {volumes['N1_8']} cm³, near the middle, furthest back" in page.text()
    assert "piece" not in page.text() and "origin" not in page.text()
    assert not notes.str.contains("may be wrong").any()

    page.go("Outlines")
    page.press("Check the matches again")
    assert page.picked(larger, nth=1) == "N1_8"
    page.pick(larger, "N1_7", nth=1)
    page.go("Results")
    assert "There is no result yet" in page.text()


def test_a_test_of_the_model_scores_the_lesions_whose_matches_are_confirmed(study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = numbered_cohort(study, tmp_path, 6, "Test")
    for number in range(6):
        page.press(f"I have checked the guess for N{number}")
    page.press("Test the model")
    page.press("Download the predictions")
    scored = pd.read_csv(io.BytesIO(page.downloaded()[1])).dropna(subset="probability")
    assert scored["id"].tolist() == [f"N{number}_{lesion}" for number in range(6) for lesion in (7, 8)]
