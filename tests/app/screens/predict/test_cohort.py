import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import radnest
from radnest.model.frozen import load_model
from radnest.study.sharing.bundle import write_bundle
from tests.app.clicking import AppPage
from tests.imaging.dicom_files import CENTRE, ball, write_rtstruct, write_series
from tests.imaging.scan_files import grey, placed
from tests.studies import QUICK, feature_table, opened

pytestmark = pytest.mark.slow


def export(folder, count, tumour, first_seed=0):
    """Write synthetic DICOM with two structures for each patient, and give their sheet."""
    rows = []
    for seed in range(first_seed, first_seed + count):
        name = f"P{seed}"
        structures = {"Cochlea": ball(CENTRE, 3, 2.0), tumour: ball(CENTRE, 5 + seed % 2 + seed % 5 / 5, 2.0)}
        write_series(folder / name, placed(grey(seed)), PatientID=name)
        write_rtstruct(folder / name / "rs.dcm", structures, PatientID=name)
        rows.append({"id": name, "age": 45 + 12 * (seed % 2) + seed % 17, "y": seed % 2})
    return pd.DataFrame(rows)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rtstructs")
    settings = {
        "table.outcome": "y",
        "scans.structure": ["GTV"],
        "extraction.classes": ["firstorder"],
        "preparation.bias_correction": False,
    }
    study, _ = opened(folder / "study", QUICK | settings)
    study.use_table(export(folder / "scans", 42, "GTV"))
    study.add_scans(folder / "scans")
    study.run("train")
    return study.folder.path / "model.radnest"


@pytest.fixture(scope="module")
def colleague(model, tmp_path_factory):
    """Scans and a sheet under other names, with the outcomes and the right probabilities."""
    folder = tmp_path_factory.mktemp("colleague")
    sheet = export(folder / "scans", 20, "Tumor, links", first_seed=100)
    right = radnest.predict_scans(model, folder / "scans", sheet, structure="Tumor*", jobs=1).set_index("id")
    theirs = {
        "Nummer": sheet["id"],
        "Jahre": sheet["age"],
        "Ergebnis": np.where(sheet["y"], "gut", "schlecht"),
    }
    pd.DataFrame(theirs).to_csv(folder / "theirs.csv", index=False)
    return folder, sheet.set_index("id").assign(probability=right["probability"])


def give_files(page, task, folder):
    page.press("Continue")
    assert "scans and outlines first" in page.text()
    page.drop(f"{task} scans", folder / "scans")
    page.drop(f"{task} sheet", folder / "theirs.csv")
    assert "20 patients with a scan and an outline" in page.text()
    page.press("Continue")
    page.pick("Patient ID", "Nummer")
    page.pick("Age", "Jahre")


def test_a_batch_of_rtstructs_with_other_names_and_headers_is_predicted(model, colleague):
    folder, right = colleague
    page = AppPage("05_predict", model=model)
    page.press("Several patients")
    give_files(page, "several", folder)
    page.press("Continue")
    assert "In the model's study it was called GTV" in page.text()
    assert not page.is_ticked("Cochlea") and not page.is_ticked("Tumor, links")
    page.tick("Tumor, links")
    page.press("Continue")
    page.press("Predict for all")
    page.press("Download the table")
    found = pd.read_csv(io.BytesIO(page.downloaded()[1]), index_col="id")
    assert found["probability"].to_dict() == pytest.approx(right["probability"].to_dict(), abs=1e-3)

    page.press("Other patients")
    page.press("Empty everything")
    assert "Take out" not in page.labels()
    assert [path for path in page.panel.scratch.rglob("*") if path.is_file()] == []


def test_so_is_a_model_tested_and_another_structure_takes_the_result_away(model, colleague):
    folder, right = colleague
    page = AppPage("05_predict", model=model)
    page.press("Test the model")
    give_files(page, "test", folder)
    page.pick("The outcome's column", "Ergebnis")
    page.pick("The event to predict", "gut")
    page.press("Continue")
    page.tick("Tumor, links")
    page.press("Continue")
    page.press("Test the model")
    assert f"AUC {roc_auc_score(right['y'], right['probability']):.2f}" in page.text()
    page.press("Download the predictions")
    found = pd.read_csv(io.BytesIO(page.downloaded()[1]))
    assert sorted(found["probability"]) == pytest.approx(sorted(right["probability"]), abs=1e-3)

    page.go("Outlines")
    page.tick("Cochlea")
    page.go("Results")
    assert "AUC" not in page.text()


def test_the_empty_sheet_once_filled_in_gives_the_predictions(trained_folder, small_cohort):
    page = AppPage("05_predict", model=trained_folder / "model.radnest")
    page.press("Several patients")
    page.press("Download an empty sheet")
    empty = pd.read_excel(io.BytesIO(page.downloaded()[1]))
    pd.read_csv(small_cohort.new_table)[empty.columns].to_excel("filled.xlsx", index=False)
    page.drop("several sheet", "filled.xlsx")
    page.drop("several scans", small_cohort.new_scans)
    page.go("Results")
    page.press("Predict for all")
    first = radnest.predict_scans(trained_folder, small_cohort.new_scans, "filled.xlsx", jobs=1).iloc[0]
    assert f"{first['id']} {first['probability']:.0%}" in page.text()


def test_a_colleague_tests_the_model_in_a_bundle(reported):
    mine = feature_table(seed=1)
    mine = mine.drop(columns="y").assign(Result=mine["y"].map({0: "poor", 1: "good"}))
    mine.to_csv("mine.csv", index=False)
    page = AppPage("05_predict", model=write_bundle(opened(reported)[0]))
    page.press("Test the model")
    page.drop("test sheet", Path("mine.csv"))
    page.press("Continue")
    assert "no column" in page.text().lower()
    page.pick("The outcome's column", "Result")
    page.pick("The event to predict", "good")
    page.press("Continue")
    page.press("Test the model")
    auc = roc_auc_score(mine["Result"] == "good", load_model(reported).predictor.predict(mine))
    assert f"AUC {auc:.2f}" in page.text()
