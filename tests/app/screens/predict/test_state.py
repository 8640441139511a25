"""What belongs to some new patients goes when they do, and only after a question."""

import re
import shutil
from pathlib import Path

import ipywidgets as widgets
import pytest

from radnest.app.background.tasks import FaultError
from radnest.app.screens.predict.cohort import files
from radnest.app.screens.predict.cohort.given import reading_of
from radnest.model.frozen import load_model
from radnest.model.predict import predict_table
from tests.app.clicking import AppPage
from tests.studies import feature_table
from tests.study.small_scans import write_patients

NEW = feature_table(seed=5).drop(columns="y")


def predict_for(page, rows):
    rows.to_csv("new.csv", index=False)
    page.drop("several sheet", "new.csv")
    page.press("Continue")
    page.press("Predict for all")


def test_another_sheet_of_the_same_name_gets_its_own_predictions(reported):
    page = AppPage("05_predict", study_folder=reported)
    page.press("Several patients")
    predict_for(page, NEW.head(3))
    page.go("Files")
    page.press("Take out")
    page.press("Take it out")
    predict_for(page, NEW.tail(7))
    assert "P069" in page.text() and "P000" not in page.text()


def test_correcting_a_sheet_where_it_lies_takes_the_result_away(reported):
    NEW.head(3).to_csv("new.csv", index=False)
    page = AppPage("05_predict", study_folder=reported, table=Path("new.csv").absolute())
    for words in ("Several patients", "Continue", "Predict for all"):
        page.press(words)
    assert "P000" in page.text()
    NEW.tail(7).to_csv("new.csv", index=False)
    page.go("Results")
    assert "P000" not in page.text()


def test_another_model_asks_before_the_patients_go(reported):
    shutil.copytree(reported, reported.with_name("Other"))
    page = AppPage("05_predict", study_folder=reported)
    page.press("Several patients")
    predict_for(page, NEW.head(3))
    page.go("Model")
    page.pick("Model", "My study “Other”")
    page.press("Cancel")
    assert page.picked("Model") == "My study “Reported”" and list(page.panel.scratch.glob("*/new.csv"))
    page.pick("Model", "My study “Other”")
    page.press("Change the model")
    assert page.picked("Model") == "My study “Other”" and not list(page.panel.scratch.glob("*/new.csv"))


def test_a_studys_small_model_can_be_picked_and_gives_its_own_predictions(reported):
    page = AppPage("05_predict", study_folder=reported)
    page.pick("Model", "The small model of “Reported”")
    page.press("Several patients")
    predict_for(page, NEW.head(3))
    small = load_model(reported / "small_model.radnest")
    for prediction in predict_table(small, Path("new.csv")):
        assert f"{prediction.value:.0%}" in page.text()


@pytest.mark.slow
def test_the_next_scans_structures_are_its_own(trained_folder):
    page = AppPage("05_predict", model=trained_folder / "model.radnest")
    page.press("One patient")
    for structures in (["GTV", "core"], ["Tumour", "Brain"]):
        folder = write_patients(Path(structures[0]), ["P1"], ["T1"], structures)
        page.drop("scan", *(folder / "P1").iterdir())
        assert set(structures) <= set(page.labels(widgets.Checkbox))
        page.press("Take out")


def test_a_row_that_must_not_be_relied_on_is_named_above_a_long_table_and_stands_out(reported):
    rows = NEW.copy()
    rows.loc[rows.index[-1], rows.columns.drop("id")] = 10_000
    page = AppPage("05_predict", study_folder=reported)
    page.press("Several patients")
    predict_for(page, rows)
    assert page.tone_of("must not be relied on") == "problem"
    assert re.search(r"must not be relied on: [^.]*P069\.", page.text())
    assert (
        '<tr class="rn-row-problem"><td>P069' in page.markup() and 'class="rn-scrolls"' not in page.markup()
    )
    page.tick("Show only the rows with a warning")
    assert "DO NOT RELY ON IT" in page.text() and '<tr class="rn-row-">' not in page.markup()


def test_a_sheet_on_which_radnest_fails_can_be_taken_out(reported, monkeypatch):
    def fail(*_):
        raise FaultError("Traceback")

    page = AppPage("05_predict", study_folder=reported)
    page.press("Several patients")
    predict_for(page, NEW.head(3))
    page.go("Files")
    monkeypatch.setattr(files, "reading_of", fail)
    page.panel.draw()
    assert "through no mistake of yours" in page.text()
    page.press("Take the files out")
    assert not list(page.panel.scratch.glob("*/new.csv"))
    monkeypatch.setattr(files, "reading_of", reading_of)
    predict_for(page, NEW.tail(7))
    assert "P069" in page.text()
