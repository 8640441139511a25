import shutil
import subprocess
import sys
from pathlib import Path

import ipywidgets as widgets
import pandas as pd
import pytest
from radnest.app.stages import Stopped
from radnest.app.widgets.download import DownloadButton
from radnest.app.widgets.file_input import FileInput
from radnest.app.widgets.upload import Upload
from sklearn.metrics import roc_auc_score

from radnest.app.form import Form
from radnest.examples.synthetic import write_cohort
from radnest.model.frozen import load_model
from radnest.model.predict import predict_scans
from radnest.study.sharing.bundle import write_bundle
from radnest.study.study import Study
from tests.app.clicking import Page
from tests.imaging.dicom_files import CENTRE, ball, write_rtstruct, write_series
from tests.studies import FIELDS, QUICK, feature_table, result, table_study


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def first_notebook(**form):
    page = Page("start", **{"data": "my own files"} | form)
    for cell in (
        page.cells.files,
        page.cells.columns,
        page.cells.pairs,
        page.cells.prepare,
        page.cells.check,
    ):
        cell()
    return page


@pytest.fixture
def own_files(small_cohort, tmp_path):
    sheet = pd.read_csv(small_cohort.table).head(8)
    for name in sheet["id"]:
        shutil.copytree(small_cohort.scans / name, tmp_path / "scans" / name)
    theirs = {"id": "Code", "age": "Alter", "margin_dose_per_fraction_gy": "Margin dose"}
    sheet = sheet.rename(columns=theirs).assign(
        **{"<b>Grade</b>": [1, 2] * 4, "Result": ["good", "poor"] * 4}
    )
    sheet.to_excel(tmp_path / "sheet.xlsx", index=False)
    return tmp_path / "sheet.xlsx", tmp_path / "scans"


def test_a_study_is_set_up_with_clicks_alone(own_files):
    page = first_notebook()
    assert "Waiting for your sheet" in page.text("prepare")
    page.give("files", 0, own_files[0])
    page.give("files", 1, own_files[1])
    assert "The sheet can be read" in page.text("columns")
    page.pick("Patient ID", "Code")
    page.pick("Outcome", "Result")
    page.pick("The event to predict", "good")
    page.press("Accept the clear suggestions")
    page.pick("Margin dose per fraction", "Margin dose")
    page.beside("<b>Grade</b>").value = True
    page.beside("sex").value = False
    assert "8 of them have a scan and an outline" in page.text("pairs")
    assert not (page.study.folder.path / "prepared").exists()

    page.press("All is right")
    assert "8 patients can be used" in page.text("prepare")
    saved = Study(page.study.folder.path).protocol.table
    assert (saved.id, saved.outcome, saved.positive) == ("Code", "Result", "good")
    assert saved.columns == {"age": "Alter", "margin_dose_per_fraction_gy": "Margin dose"}
    assert {header: said.role for header, said in saved.dictionary.items()} == {
        "<b>Grade</b>": "predictor",
        "sex": "unused",
    }
    assert not any("<b>Grade" in widget.value for widget in page.all(widgets.HTML))

    page.all(widgets.Text, "gallery")[0].value = "Motion"
    page.press("Leave out")
    assert list(result(page.study, "cohort.csv")["reason"].dropna()) == ["Motion"]
    assert "7 patients can be used" in page.text("prepare")
    page.press("Take back in")
    assert Study(page.study.folder.path).inputs.excluded == {}

    second = Page()
    second.cells.step("extract")
    second.cells.features()
    assert second.cells.session.name == "my_study" and "for each of 8 patients" in second.text()


def test_the_threshold_is_moved_with_a_slider(small_cohort):
    page = first_notebook(table=small_cohort.table)
    before = page.study.cohort().rows["outcome"].sum()
    page.named(widgets.IntSlider, "A responder is").value = 20
    endpoint = Study(page.study.folder.path).protocol.endpoint
    assert (endpoint.percent_smaller, endpoint.at_months) == (20, 48)
    after = page.study.cohort().rows["outcome"].sum()
    assert after > before and f"{after:.0f} “Responder”" in page.text("columns")
    for kind in page.named(widgets.Dropdown, "Response is").options:
        page.pick("Response is", kind[0])
        assert page.all(widgets.Dropdown, "endpoint") and "cannot be" not in page.text("endpoint")


def test_a_notebook_out_of_order_names_the_one_to_run(trained_copy):
    page = Page()
    page.cells.step("train")
    page.cells.table_2()
    assert "Run 01_preprocess first" in page.text("train")
    assert not page.cells.session.root.exists()
    page = Page(study_folder=trained_copy)
    page.cells.step("report")
    assert "Run 04_explain first" in page.text()


def test_a_feature_table_goes_straight_to_training(tmp_path):
    feature_table().to_csv("features.csv", index=False)
    page = Page(
        study_folder="mine",
        table="features.csv",
        outcome="y",
        settings={**QUICK, "model.classifiers": "logistic", "model.feature_sets": "all"},
    )
    page.cells.step("train")
    page.cells.table_2()
    assert "better than chance" in page.text("train") and "Final model" in page.text("table 2")


def test_someone_with_only_a_model_predicts_with_clicks(trained_folder, small_cohort):
    page = Page("predict")
    page.cells.model(), page.cells.one_patient(), page.cells.several_patients()
    assert "Waiting for a model" in page.text("patient")
    page.give("model", 0, trained_folder / "model.radnest")
    page.press("Predict")
    assert "scan and its outline first" in page.text("patient")

    row = pd.read_csv(small_cohort.new_table, dtype=str).iloc[0]
    page.give("patient", 0, small_cohort.new_scans / row["id"] / "T1C.nii.gz")
    page.give("patient", 1, small_cohort.new_scans / row["id"] / "mask.nii.gz")
    for label, value in zip(FIELDS, row.drop(["id", "treatment_date"]), strict=True):
        page.beside(label).value = value
    page.press("Predict")
    expected = predict_scans(load_model(trained_folder), small_cohort.new_scans, small_cohort.new_table)[0]
    assert f"{expected.probability:.0%} probability of “Responder”" in page.text("patient")
    page.beside("Age").value = "70"
    assert "probability of" not in page.text("patient")

    empty = pd.read_excel(page.all(DownloadButton, "batch")[0]._path)
    pd.read_csv(small_cohort.new_table)[empty.columns].to_excel("filled.xlsx", index=False)
    page.give("batch", 0, small_cohort.new_scans)
    page.give("batch", 1, Path("filled.xlsx").resolve())
    page.press("Predict for all")
    assert f"{row['id']} {expected.probability:.0%}" in page.text("batch")


def test_a_second_patients_scan_leaves_nothing_of_the_first(trained_folder, small_cohort):
    page = Page("predict", model=trained_folder / "model.radnest")
    page.cells.model(), page.cells.one_patient(), page.cells.several_patients()
    expected = predict_scans(load_model(trained_folder), small_cohort.new_scans, small_cohort.new_table)
    for number, row in pd.read_csv(small_cohort.new_table, dtype=str).head(2).iterrows():
        page.give("patient", 0, small_cohort.new_scans / row["id"] / "T1C.nii.gz")
        assert page.all(FileInput, "patient")[1].value is None
        assert {page.beside(label).value for label in [*FIELDS, "Patient"]} == {""}
        page.give("patient", 1, small_cohort.new_scans / row["id"] / "mask.nii.gz")
        for label, value in zip(
            [*FIELDS, "Patient"], [*row.drop(["id", "treatment_date"]), "A"], strict=True
        ):
            page.beside(label).value = value
        page.press("Predict")
        assert f"{expected[number].probability:.0%} probability" in page.text("patient")

    page.give("batch", 0, small_cohort.new_scans)
    page.give("batch", 1, small_cohort.new_table)
    page.press("Predict for all")
    page.give("batch", 0, small_cohort.scans)
    assert page.all(FileInput, "batch")[1].value is None


def test_a_colleague_validates_the_model_and_repeats_the_study_with_clicks(tmp_path):
    theirs, _ = table_study(tmp_path / "theirs", feature_table(), {"seed": 41})
    theirs.run("train")
    mine = feature_table(seed=1)
    mine = mine.drop(columns="y").assign(Result=mine["y"].map({0: "poor", 1: "good"}))
    mine.to_csv("mine.csv", index=False)
    page = Page("predict", model=write_bundle(theirs))
    page.cells.model(), page.cells.validation()
    page.press("Test the model on my patients")
    page.give("validation", 0, tmp_path / "mine.csv")
    page.press("Test the model")
    assert "no column" in page.text("validation").lower()
    page.pick("Outcome", "Result")
    page.pick("The event to predict", "good")
    page.press("Test the model")
    auc = roc_auc_score(mine["Result"] == "good", load_model(theirs.folder.path).predictor.predict(mine))
    assert f"AUC {auc:.2f}" in page.text("validation")

    page = first_notebook()
    page.press("I want to repeat")
    page.give("files", 2, theirs.folder.path / "bundle.zip")
    assert Study(page.study.folder.path).protocol == theirs.protocol.changed({"table.proposed": {}})


def test_on_colab_the_study_goes_to_drive_and_the_results_are_downloaded(colab, tmp_path):
    feature_table().to_csv("features.csv", index=False)
    page = first_notebook(table="features.csv", outcome="y", settings=QUICK)
    page.cells.whole_study(), page.cells.download()
    assert all("Google" in box.notice for box in page.all(Upload))
    page.press("All is right")
    assert page.study.folder.path == tmp_path / "content/drive/MyDrive/radnest/my_study"
    assert [Path(path).name for path in colab.downloads] == ["my_study_results.zip"]


def test_on_colab_every_panel_is_drawn_by_the_custom_widget_manager(colab):
    Page("start", data="my own files").cells.files()
    assert colab.managers == ["custom", "custom"]


def test_what_papermill_passes_is_checked():
    form = Form.read({"use_drive": "false", "seed": 7, "test_share": 0, "predictors": ["a", "b"]})
    assert (form.use_drive, form.seed, form.test_share, form.predictors) == (False, "7", "0", "a,b")
    with pytest.raises(Stopped, match=r"no parameter called outcom\. Did you mean outcome"):
        Page(In=["", '# Parameters\noutcom = "y"\n'])
    with pytest.raises(Stopped, match="use_drive cannot be 'perhaps'"):
        Page(use_drive="perhaps")


def test_sequences_and_a_second_reader_are_chosen_with_clicks(tmp_path):
    cohort = write_cohort(tmp_path / "files", 3, extras=["sequences", "second_reader"])
    page = first_notebook(table=cohort.table)
    page.give("files", 1, cohort.scans)
    page.beside("T1C").value = True
    page.beside("Measure several").value = True
    page.beside("T2").value = True
    page.press("I have a second reader")
    page.give("files", 2, cohort.second_masks)
    assert Study(page.study.folder.path).protocol.scans.sequence == ("T1C", "T2")
    page.press("All is right")
    assert "2 sequences: T1C and T2" in page.text("prepare") and "median Dice" in page.text("prepare")

    page.beside("Measure several").value = False
    page.beside("FLAIR").value = True
    assert page.study.protocol.scans.sequence == ("T1C|FLAIR",)


def test_a_column_that_the_outcome_needs_is_offered_and_named_by_its_label(small_cohort, tmp_path):
    sheet = pd.read_csv(small_cohort.table).rename(columns={"last_follow_up_date": "Seen"})
    sheet.assign(last_volume_cm3=sheet["initial_volume_cm3"]).to_csv("sheet.csv", index=False)
    page = first_notebook()
    page.give("files", 0, tmp_path / "sheet.csv")
    assert "no values under “Date of the last scan”" in page.text("columns")
    assert "table." not in page.text("columns") and "(--" not in page.text("columns")
    page.pick("Date of the last scan", "Seen")
    assert "0 “Responder”" in page.text("columns") and "each outcome" in page.text("columns")


def test_a_spelling_that_is_not_ticked_is_pointed_out_before_preparing(tmp_path):
    for name, structure in [("A", "GTV"), ("B", "Tumour")]:
        write_series(tmp_path / "scans" / name / "MR", PatientID=name)
        outlines = {structure: ball(CENTRE, 7, 2.0), "Cochlea": ball(CENTRE, 3, 2.0)}
        write_rtstruct(tmp_path / "scans" / name / "RS.dcm", outlines, PatientID=name)
    Path("sheet.csv").write_text("id,age,y\nA,50,yes\nB,60,no\n")
    page = first_notebook(outcome="y")
    page.give("files", 0, tmp_path / "sheet.csv")
    page.give("files", 1, tmp_path / "scans")
    page.beside("GTV").value = True
    assert "Nothing is ticked yet for 1 patient." in page.text("pairs")
    page.press("All is right")
    assert "Left out, B" in page.text("prepare") and "(--" not in page.text()
    assert "Slice thickness (mm)" in page.text("prepare")
    page.beside("Tumour").value = True
    assert "Nothing is ticked" not in page.text("pairs")


def test_the_first_cell_imports_nothing_that_only_the_work_needs():
    script = "import sys, radnest.app.cells; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"sklearn", "numba", "matplotlib", "scipy.ndimage", "scipy.spatial", "scipy.stats"} & set(
        loaded
    )


def test_two_open_notebooks_keep_each_others_choices(small_cohort):
    first = first_notebook(table=small_cohort.table)
    second = first_notebook()
    second.beside("sex").value = False
    first.study.save()  # As another panel does, which leaves the columns as they were drawn.
    first.beside("age").value = False
    assert {"sex", "age"} <= set(Study(first.study.folder.path).cohort().left_out)
