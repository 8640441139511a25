"""From an empty app to a new patient's prediction, with the mouse alone, in each place where the app runs.

With SCREENSHOTS set to a folder, the pictures for the docs are saved there.
"""

import filecmp
import random
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

import radnest
from radnest.model.frozen import load_model
from radnest.model.predict import predict_scans
from radnest.study.study import Study
from tests.browser.viewing import Looking
from tests.browser.working import User
from tests.studies import FIELDS, QUICK

pytestmark = [pytest.mark.browser, pytest.mark.slow]

NOTEBOOKS = Path(radnest.__file__).parent / "app/notebooks"


@pytest.fixture
def export(small_cohort, tmp_path):
    """A ZIP of 60 MB, and a sheet with the hospital's own headers."""
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        for path in small_cohort.scans.rglob("*.nii.gz"):
            archive.write(path, path.relative_to(small_cohort.scans))
        archive.writestr("viewer/setup.bin", random.Random(0).randbytes(60_000_000 - archive.start_dir))
    sheet = pd.read_csv(small_cohort.table).rename(columns={"id": "Code", "age": "Age at SRS"})
    sheet.to_excel(tmp_path / "patients.xlsx", index=False)
    return tmp_path / "export.zip", tmp_path / "patients.xlsx"


def bring_in_files(user, export, studies):
    user.wait()
    user.shoot("start")
    user.type("Name of the study", "Meningiomas")
    user.press("Start a study", then="Add your files")
    study = Study(studies / "Meningiomas")  # Fewer folds than usual save time.
    study.set(QUICK)
    study.save()
    user.drop("sheet", export[1])
    user.choose("scans", "Choose files", export[0])  # This follows before the sheet has been read.
    user.sees("60 of them have a scan and an outline")
    (arrived,) = study.folder.path.glob("uploads/*/export.zip")
    assert filecmp.cmp(export[0], arrived, shallow=False)
    user.shoot("files")

    user.press("Continue", then="Check the columns")
    user.pick("Age (years)", "Age at SRS")
    user.shoot("columns")
    user.press("Continue", then="What is to be predicted?")
    user.shoot("outcome")
    user.app.locator(".ui-slider-handle, .noUi-handle").last.press("ArrowRight")
    expect(user.app.locator(".widget-readout").last).to_have_text("13")
    user.wait()
    user.press("Continue", then="Check the outlines")
    endpoint = Study(study.folder.path).protocol.endpoint
    assert (endpoint.min_months, endpoint.percent_smaller) == (13, None)

    user.press("Prepare the scans", then="60 patients can be used")
    user.shoot("outlines")
    user.press("Look closer", then="The outline of")
    number = Looking(user).slice_number()
    user.app.locator(".rn-glass").press("ArrowUp")
    user.sees(f"Axial {number + 1} of")
    user.press("Edit the outline")
    user.shoot("viewer", ".rn-viewer")
    user.press("Back to all outlines", then="60 patients can be used")
    assert not (study.folder.path / "model.radnest").exists()
    user.press("The outlines are right: continue")


def train_and_download(user):
    user.sees("Train the model")
    user.shoot("train")
    user.button("Start training").click()
    user.press("Stop", then="Stopped.")
    user.press("Start training", then="Enough patients: no")
    user.shoot("results")
    user.press("Continue", then="Take your results home")
    name, path = user.download(
        user.app.locator(".rn-item", has_text="The full results").get_by_role("button")
    )
    assert name == "Meningiomas_results.zip"
    with zipfile.ZipFile(path) as results:
        assert {"report.html", "model.radnest"} <= set(results.namelist())


def predict(user, small_cohort, study):
    expected = predict_scans(load_model(study), small_cohort.new_scans, small_cohort.new_table)[0]
    row = pd.read_csv(small_cohort.new_table, dtype=str).iloc[0]
    user.press("One patient", then="Predict for one patient")
    user.choose("scan", "Choose files", small_cohort.new_scans / row["id"] / "T1C.nii.gz")
    user.sees("Its outline is still needed")
    user.drop("outline", small_cohort.new_scans / row["id"] / "mask.nii.gz")
    user.sees("The outline: 1 structure")
    for label, value in zip(FIELDS, row.drop(["id", "treatment_date"]), strict=True):
        user.pick(label, value) if label == "Sex" else user.type(label, value)
    user.wait()
    user.press("Predict", then=f"{expected.value:.0%}")
    user.shoot("prediction", ".rn-result", 1100)
    _, page = user.download(user.button("Download a page to print"))
    printed = page.read_text(encoding="utf-8")
    assert "T1C.nii.gz" in printed and printed.index("rests on few patients") < printed.index("Main reasons")
    user.type("Age", "70")
    expect(user.app.locator(".rn-result")).to_have_count(0)


def test_in_a_tab_of_its_own(open_app, export, small_cohort, tmp_path):
    with open_app(tmp_path) as running:
        user = User(running.page)
        bring_in_files(user, export, tmp_path / "studies")
        train_and_download(user)
        running.page.reload()
        user.sees("Enough patients: no")

        # While the page is out of sight, another notebook changes the study, and then takes that back.
        study = Study(tmp_path / "studies/Meningiomas")
        for seed, words in [
            (study.protocol.seed + 1, "out of date"),
            (study.protocol.seed, "Enough patients"),
        ]:
            user.wait()
            running.page.evaluate("document.body.hidden = true")
            running.page.wait_for_timeout(500)
            study.set({"seed": seed})
            study.save()
            running.page.evaluate("document.body.hidden = false")
            user.sees(words)

        user.press("Share")
        user.press("Predict for a new patient", then="Choose a model")
        predict(user, small_cohort, tmp_path / "studies/Meningiomas")
        assert "import" not in running.page.inner_text("body")


def test_in_one_notebook_after_another_as_on_colab(jupyter, export, small_cohort, tmp_path):
    """Each notebook gets a new machine, which finds only what the last one flushed to Drive."""
    folder = jupyter.folder / "colab"
    shutil.copytree(NOTEBOOKS, folder)
    studies = folder / "drive/MyDrive/radnest"
    with jupyter.as_colab(tmp_path / "cloud") as violations:
        with jupyter.open(folder / "01_preprocess.ipynb") as notebook:
            notebook.run_all()
            user = User(notebook.page)
            bring_in_files(user, export, studies)
            user.press("Save to Drive and finish", then="open the notebook 02_extract")
            assert notebook.errors() == []

        with jupyter.open(folder / "03_train.ipynb") as notebook:
            notebook.run_all()
            user = User(notebook.page)
            user.press("Start training", then="The model is trained")
            expect(notebook.page.locator(".rn-last")).to_be_hidden()
            user.press("Save and leave", then="safe on your Drive")
            notebook.save()

        with jupyter.open(folder / "03_train.ipynb") as notebook:  # As it was saved, on a new machine.
            saved = notebook.page.locator(".rn-last")
            expect(saved).to_be_visible()
            expect(saved).to_contain_text("Run all to go on")
            expect(saved).to_contain_text("Better than chance")
            assert "rror" not in "".join(notebook.outputs())

        with jupyter.open(folder / "05_predict.ipynb") as notebook:
            notebook.run_all()
            predict(User(notebook.page), small_cohort, studies / "Meningiomas")
            assert notebook.errors() == []
        assert violations() == []
