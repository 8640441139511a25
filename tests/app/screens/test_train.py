import shutil
from itertools import permutations

import ipywidgets as widgets
import pandas as pd
import psutil
import pytest

from radnest.protocol import load_preset
from radnest.protocol.workflows import WORKFLOWS
from tests.app.clicking import AppPage
from tests.studies import QUICK, feature_table, opened, result, table_study

RESULTS = ("results/predictions.csv", "model.radnest")


def is_alive(process):
    return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


def start_training(page):
    """Press the button, and give the process that trains once some of the folds are done."""
    page.press("Start training", wait=False)
    task = page.panel._work.task
    page.wait_until(lambda: task.progress and 0 < task.progress.done < task.progress.total)
    return psutil.Process(task._process.pid)


@pytest.fixture
def long_study(tmp_path):
    changes = {"split.test_share": 0.2, "validation.repeats": 3}
    study, _ = table_study(tmp_path / "long", feature_table(), changes)
    study.save()
    return study.folder.path


def test_the_workflow_the_test_set_and_the_repeats_are_chosen_by_mouse(untrained):
    page = AppPage("03_train", study_folder=untrained)
    titles = [workflow.title for workflow in WORKFLOWS.values()]
    page.pick("Repeats", "5")
    page.pick("Test set", "30%")
    assert (page.study.protocol.validation.repeats, page.study.protocol.split.test_share) == (5, 0.3)
    assert "Set aside as the test set 22 patients" in page.text()
    assert "The test set has been scored Never." in page.text() and "Time About" in page.text()
    for name, workflow in reversed(WORKFLOWS.items()):
        page.pick("Workflow", workflow.title)
        assert page.study.protocol.preset == name and workflow.summary in page.text()
        assert workflow.paper in page.text()
        assert [words for words, _ in page.control(widgets.Dropdown, "Workflow").options] == titles
    assert page.study.protocol.table.outcome == "y" and not (untrained / "test_log.csv").exists()


def test_any_workflow_can_follow_any_other(untrained):
    study, _ = opened(untrained)
    for first, second in permutations(WORKFLOWS, 2):
        for preset in (first, second):
            study.set({}, preset)
            study.save()
        assert list(study.protocol.model.named) == list(load_preset(second).model.named)


def test_a_change_makes_the_results_out_of_date_until_it_is_taken_back(reported):
    page = AppPage(study_folder=reported)
    assert page.title == "The results" and set(page.steps().values()) == {"done"}
    page.go("Train")
    assert "The test set has been scored Once." in page.text()
    page.pick("Repeats", "2")
    assert [page.steps()[step] for step in ("Train", "Results", "Share")] == ["attention"] * 3
    for step in ("Results", "Share"):
        page.go(step)
        assert "out of date" in page.text() and "AUC" not in page.text() and "Download" not in page.labels()
    page.press("Go to Train")
    page.pick("Repeats", "1")
    assert set(page.steps().values()) == {"done"} and len(result(page.study, "test_log.csv")) == 1


@pytest.mark.slow
def test_training_again_asks_first_and_is_counted(reported):
    page = AppPage("03_train", study_folder=reported)
    page.pick("Test set", "30%")
    page.press("Start training")
    assert "The report will say so" in page.text()
    page.press("Cancel")
    page.pick("Test set", "20%")
    page.pick("Repeats", "2")
    page.press("Start training")
    assert "scores the test set once more" in page.text() and len(result(page.study, "test_log.csv")) == 1
    page.press("Train again")
    assert "The test set has been scored 2 times." in page.text()
    page.press("Continue")
    assert "Next, open the notebook 04_explain" in page.text()


@pytest.mark.slow
def test_stop_ends_every_process_and_going_on_gives_the_same_bytes(long_study, tmp_path):
    undisturbed, _ = opened(shutil.copytree(long_study, tmp_path / "undisturbed"))
    undisturbed.run("train")
    page = AppPage(study_folder=long_study, jobs=2)
    worker = start_training(page)
    processes = [worker, *worker.children(recursive=True)]
    assert "<progress" in page.markup()
    page.press("Stop")
    assert "Stopped. What was finished is kept" in page.text() and page.steps()["Train"] == "open"
    psutil.wait_procs(processes, timeout=30)
    assert list(filter(is_alive, processes)) == []

    page.press("Start training")
    assert page.title == "The results" and len(result(page.study, "test_log.csv")) == 1
    for name in RESULTS:
        assert (long_study / name).read_bytes() == (undisturbed.folder.path / name).read_bytes(), name


@pytest.mark.slow
def test_nothing_can_be_changed_while_training_and_a_killed_worker_is_explained(long_study):
    page = AppPage(study_folder=long_study)
    worker = start_training(page)
    worker.suspend()
    try:
        page.control(widgets.Dropdown, "Repeats").index = 0
        assert "Wait until “Training” has finished, or stop it" in page.text()
        assert page.picked("Repeats").startswith("3") and page.study.protocol.validation.repeats == 3
        assert page.control(widgets.Button, "Start training").disabled
        page.press("Columns", wait=False)
        assert page.title == "Check the columns" and "Stop" in page.labels()
        for button in ("Start page", "Delete", "Delete the study"):
            if button in page.labels():
                page.press(button, wait=False)
        assert long_study.is_dir()
    finally:
        worker.kill()
    page.wait()
    assert page.tone_of("The work ended unexpectedly") == "problem"
    assert "Start training" in AppPage(study_folder=long_study).labels()


def test_training_that_ended_with_its_tab_is_named_when_the_study_is_opened_again(untrained):
    page = AppPage("03_train", study_folder=untrained)
    page.press("Start training", wait=False)
    page.panel.close()
    assert "Training was interrupted" in AppPage("03_train", study_folder=untrained).text()


def test_a_change_is_named_and_can_be_undone_and_own_choices_outlast_a_workflow(untrained):
    page = AppPage(study_folder=untrained)
    page.pick("Repeats", "2")
    page.pick("Repeats", "1")
    page.press("Start training")
    page.go("Train")
    page.pick("Workflow", "New brain metastases")
    page.pick("Workflow", "Recommended")
    assert page.study.protocol.validation.repeats == 1
    page.pick("Repeats", "2")
    page.go("Results")
    assert "the number of repeats" in page.text()
    page.press("Go back to the settings")
    page.press("Undo them")
    assert page.title == "The results" and len(pd.read_csv(untrained / "test_log.csv")) == 1


@pytest.mark.slow
def test_another_workflow_does_not_ask_for_the_same_outlines_to_be_checked_again(small_cohort):
    first = AppPage("01_preprocess", table=small_cohort.table, scans=small_cohort.scans)
    first.press("Prepare the scans")
    first.press("The outlines are right")
    page = AppPage("03_train")
    page.pick("Workflow", "New brain metastases")
    assert page.title == "Train the model" and page.study.protocol.endpoint.kind == "log-rate"


def test_training_ends_on_the_results_also_with_a_row_that_was_pasted_twice():
    table = feature_table()
    table.iloc[[*range(len(table)), 4]].to_csv("features.csv", index=False)
    page = AppPage(study_folder="mine", table="features.csv", outcome="y", settings=QUICK)
    page.press("Start training")
    assert page.title == "The results"
