"""From an empty notebook to a new patient's prediction, with the mouse alone.

With SCREENSHOTS set to a folder, the pictures for the docs are saved there.
"""

import filecmp
import os
import random
import re
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

from radnest.app.notebooks import copy_out
from radnest.model.frozen import load_model
from radnest.model.predict import predict_scans
from radnest.study.study import Study
from tests.browser.harness import WIDTH
from tests.studies import FIELDS, QUICK

pytestmark = [pytest.mark.browser, pytest.mark.slow]


def output(notebook, title):
    cells = notebook.page.evaluate(f"() => {notebook.front_end.cells}")
    place = next(
        at for at, cell in enumerate(cells) if "".join(cell["source"]).startswith(f"#@title {title}")
    )
    return notebook.output(place)


def shoot(notebook, title, name):
    if folder := os.environ.get("SCREENSHOTS"):
        notebook.page.set_viewport_size({"width": WIDTH, "height": 2600})
        notebook.wait_until_idle()
        output(notebook, title).screenshot(path=Path(folder, f"{name}.png"))


def pick(notebook, label, words):
    notebook.page.get_by_label(label, exact=True).select_option(label=words)
    notebook.wait_until_idle()


def drop(notebook, title, words, path):
    box = output(notebook, title).locator(".widget-vbox", has_text=words).last
    notebook.drop(box.locator(".radnest-zone"), path)
    expect(output(notebook, title)).to_contain_text(f"Using the uploaded file {path.name}", timeout=180_000)
    notebook.wait_until_idle()


@pytest.fixture
def export(small_cohort, tmp_path):
    """A ZIP of 200 MB, and a sheet with the hospital's own headers."""
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        for path in small_cohort.scans.rglob("*.nii.gz"):
            archive.write(path, path.relative_to(small_cohort.scans))
        archive.writestr("viewer/setup.bin", random.Random(0).randbytes(200_000_000 - archive.start_dir))
    sheet = pd.read_csv(small_cohort.table).rename(columns={"id": "Code", "age": "Age at SRS"})
    sheet.to_excel(tmp_path / "patients.xlsx", index=False)
    yield tmp_path / "export.zip", tmp_path / "patients.xlsx"
    (tmp_path / "export.zip").unlink()


def test_a_study_and_a_prediction_with_clicks_alone(jupyter, export, small_cohort, tmp_path):
    copy_out(jupyter.folder)
    begun = Study(jupyter.folder / "studies/my_study")  # With fewer folds than usual, to save time.
    begun.set(QUICK)
    begun.save()
    (jupyter.folder / "studies/last_study.txt").write_text("my_study")

    with jupyter.open(jupyter.folder / "00_whole_study.ipynb") as notebook:
        notebook.run_all()
        assert notebook.errors() == []
        expect(output(notebook, "Prepare")).to_contain_text("Waiting for your sheet")
        drop(notebook, "Files", "The sheet of patients", export[1])
        drop(notebook, "Files", "Scans and outlines", export[0])
        (arrived,) = begun.folder.path.glob("uploads/*/export.zip")
        assert filecmp.cmp(export[0], arrived, shallow=False)
        shoot(notebook, "Files", "files")

        pick(notebook, "Patient ID", "Code")
        pick(notebook, "Age (years)", "Age at SRS")
        expect(output(notebook, "Columns")).to_contain_text("The sheet can be read")
        expect(output(notebook, "Pairs")).to_contain_text("60 of them have a scan and an outline")
        shoot(notebook, "Columns", "columns")
        shoot(notebook, "Pairs", "pairs")

        notebook.page.get_by_role("button", name="All is right: go on").click()
        expect(output(notebook, "Download")).to_contain_text("my_study_results.zip", timeout=300_000)
        expect(output(notebook, "Run the study")).to_contain_text("AUC")
        for title, name in [("Prepare", "prepared"), ("Check", "outlines"), ("Run the study", "results")]:
            shoot(notebook, title, name)
        with notebook.page.expect_download() as download:
            output(notebook, "Download").get_by_role("button").click()
        with zipfile.ZipFile(download.value.path()) as results:
            assert "report.html" in results.namelist()
            model = Path(results.extract("model.radnest", tmp_path))
        assert notebook.errors() == [] and "Traceback" not in "".join(notebook.outputs())
    arrived.unlink()

    expected = predict_scans(load_model(model), small_cohort.new_scans, small_cohort.new_table)[0]
    row = pd.read_csv(small_cohort.new_table, dtype=str).iloc[0]
    with jupyter.open(jupyter.folder / "05_predict.ipynb") as notebook:
        notebook.run_all()
        drop(notebook, "One patient", "The scan (a file", small_cohort.new_scans / row["id"] / "T1C.nii.gz")
        drop(notebook, "One patient", "Its outline", small_cohort.new_scans / row["id"] / "mask.nii.gz")
        patient = output(notebook, "One patient")
        for label, value in zip(FIELDS, row.drop(["id", "treatment_date"]), strict=True):
            control = patient.locator(".widget-hbox", has_text=re.compile(f"^{label}")).last.locator(
                "input, select"
            )
            control.select_option(label=value) if label == "Sex" else control.fill(value)
        notebook.wait_until_idle()
        patient.get_by_role("button", name="Predict").click()
        expect(patient).to_contain_text(f"{expected.probability:.0%} probability of “Responder”")
        shoot(notebook, "One patient", "prediction")
        assert notebook.errors() == []
