import shutil

import pytest

from radnest.app.itinerary import ITINERARIES
from tests.app.clicking import AppPage


def test_it_offers_an_example_own_files_and_a_prediction_and_writes_nothing(tmp_path):
    page = AppPage()
    assert {"Start a study", "Try the synthetic example", "Predict with a model"} <= set(page.labels())
    assert list(tmp_path.iterdir()) == []


def test_a_study_needs_a_name_of_its_own_which_stays_on_the_shelf(reported, tmp_path):
    page = AppPage()
    page.press("Start a study")
    assert "Give the study a name first" in page.text()
    page.type("Name of the study", "reported")
    page.press("Start a study")
    assert "There is a study called “reported” already" in page.text()
    page.type("Name of the study", "../Grade I/II")
    page.press("Start a study")
    assert page.title == "Add your files" and page.folder == tmp_path / "studies" / "Grade I II"


def test_the_chosen_study_is_handed_on_to_every_other_notebook(reported):
    other = shutil.copytree(reported, reported.with_name("Other"))
    first = AppPage("04_explain", study_folder="Reported")
    assert AppPage("06_report").folder == reported
    first.pick("Study", "Other")
    assert {AppPage(notebook).folder for notebook in ITINERARIES} == {other}


def test_deleting_asks_first_and_leaves_files_that_lie_elsewhere(untrained):
    page = AppPage(study_folder=untrained)
    page.press("Start page")
    page.press("Delete")
    assert "Delete the study “Untrained” for good?" in page.text()
    page.press("Cancel")
    assert untrained.is_dir()
    page.press("Delete")
    page.press("Delete the study")
    assert not untrained.exists() and untrained.with_suffix(".csv").is_file()
    assert "Carry on" not in page.labels() and AppPage().title == "What would you like to do?"


@pytest.mark.slow
def test_the_examples_result_is_two_clicks_away():
    page = AppPage()
    page.press("Try the synthetic example")
    assert "Start training" in page.labels() and "SYNTHETIC" in page.text()
    assert not (page.folder / "model.radnest").exists()


@pytest.mark.parametrize(
    ("words", "example"),
    [("Try a time to an event", "synthetic-time"), ("Try a measurement", "synthetic-measurement")],
)
def test_the_examples_of_other_outcomes_are_folded_away(monkeypatch, words, example):
    page = AppPage()
    assert words not in page.labels()
    page.press("Outcomes other than yes or no")
    started = []
    monkeypatch.setattr(page.panel, "start", lambda *arguments, then: started.append(arguments[-1]))
    page.press(words)
    assert started == [example]
