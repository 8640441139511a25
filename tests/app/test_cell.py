import subprocess
import sys

import pytest

from radnest.app.itinerary import ITINERARIES
from tests.app.clicking import AppPage, run_cell, words_in
from tests.studies import QUICK, feature_table, opened, published


def test_the_first_cell_imports_nothing_that_only_the_work_needs():
    script = "import sys, radnest.app.cell; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    heavy = {"sklearn", "numba", "matplotlib", "scipy.ndimage", "scipy.spatial", "scipy.stats"}
    assert not heavy & set(loaded)


@pytest.mark.parametrize("notebook", ITINERARIES)
def test_opening_a_notebook_trains_and_scores_nothing(notebook, reported, untrained):
    opened(reported, {"validation.repeats": 2})[0].save()
    scorings = (reported / "test_log.csv").read_bytes()
    before = published(reported)
    for folder in (reported, untrained):
        page = AppPage(notebook, study_folder=folder)
        for step in page.steps():
            page.go(step)
            assert "95% interval" not in page.text()
    assert published(reported) == before and (reported / "test_log.csv").read_bytes() == scorings
    assert not {"model.radnest", "test_log.csv", "split.csv"} & {path.name for path in untrained.iterdir()}


def test_a_filled_in_form_leads_straight_to_training_but_does_not_start_it():
    feature_table().to_csv("features.csv", index=False)
    page = AppPage(study_folder="mine", table="features.csv", outcome="y", settings=QUICK)
    assert "Start training" in page.labels() and "8 image features from the sheet" in page.text()
    assert not (page.folder / "model.radnest").exists()


def test_a_notebook_out_of_order_names_the_one_to_run(tmp_path):
    assert "open the notebook 01_preprocess" in AppPage("03_train").text()
    assert "There is no study called “typo”" in AppPage("03_train", study_folder="typo").text()
    assert list(tmp_path.iterdir()) == []
    AppPage("01_preprocess", data="my own files")
    assert "Open the notebook 01_preprocess" in AppPage("04_explain").text()


def test_results_that_are_lacking_name_the_notebook_that_trains(untrained):
    assert "Open the notebook 03_train" in AppPage("06_report", study_folder=untrained).text()


def test_a_saved_notebook_shows_the_last_results_for_as_long_as_they_hold(reported, colab):
    page = run_cell(colab, "00_whole_study", study_folder=reported, use_drive=False)
    panel, saved = colab.outputs
    assert panel is page.panel.widget and repr(panel) == ""
    assert "better than chance" in words_in(saved["text/html"]) and "Run all to go on" in words_in(
        saved["text/html"]
    )
    page.press("Train")
    page.pick("Repeats", "2")
    assert "better than chance" not in colab.outputs[1]["text/html"]


def test_running_the_cell_again_leaves_one_panel_at_work(colab):
    first = run_cell(colab, "00_whole_study")
    second = run_cell(colab, "00_whole_study")
    assert first.labels() == [] and "started again elsewhere" in first.text()
    assert "Start a study" in second.labels()
