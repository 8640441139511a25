"""Notebooks 07 and 08, worked without a browser and run by papermill."""

import html
import re

import ipywidgets as widgets
import pandas as pd
import papermill
import pytest
from radnest.app.widgets.file_input import FileInput

from radnest.app.hosts import colab, lesson_cells, published_cells, stages
from radnest.lessons.experiments import NAMES, load_experiment
from radnest.lessons.experiments.cohorts import invent_cohort
from radnest.study.study import Study
from tests.app.clicking import Page
from tests.studies import QUICK, feature_table
from tools.make_notebooks import notebooks


class Cell(Page):
    def __init__(self, box):
        self._box = box

    def all(self, kind, stage=None):
        return [widget for widget in stages._descendants([self._box]) if isinstance(widget, kind)]


@pytest.fixture
def run(monkeypatch, tmp_path):
    """Makes a cell's call, and gives what it shows."""
    shown = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(colab, "show", shown.append)

    def call(function, *arguments):
        function(*arguments)
        return Cell(shown[-1])

    return call


@pytest.fixture
def table(tmp_path):
    data = invent_cohort(80, 60, 0, real=2, auc=0.85)
    sheet = data.features.assign(grade=data.outcome.map({0: "low", 1: "high"}))
    sheet.rename_axis("id").to_csv(tmp_path / "table.csv")
    return tmp_path / "table.csv"


def executed(name, folder, **parameters):
    """The words under the notebook's cells, and the number of pictures."""
    (folder / name).write_text(notebooks()[name], encoding="utf-8")
    done = papermill.execute_notebook(folder / name, None, parameters, cwd=folder, progress_bar=False)
    outputs = [output for cell in done.cells for output in cell.get("outputs", [])]
    assert not [output for output in outputs if output.get("name") == "stderr"]
    markup = " ".join(output.get("data", {}).get("text/html", "") for output in outputs)
    words = html.unescape(re.sub(r"<style>.*?</style>|<[^>]*>", " ", markup, flags=re.DOTALL))
    return " ".join(words.split()), markup.count("<img")


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_every_lesson_has_a_question_sliders_and_an_answer():
    text = notebooks()["08_lessons.ipynb"]
    assert text.count("**Check yourself.**") == text.count("<details>") == len(NAMES)
    for name in NAMES:
        assert re.search(rf'lesson\(\\"{name}\\"\)|{name}_lesson\(', text)
        assert sum(bool(field.metadata) for field in load_experiment(name).model_fields.values()) >= 2


def test_a_slider_changes_the_answer_and_the_button_puts_it_back(run):
    cell = run(lesson_cells.lesson, "boxes")
    first, slider = cell.text(), cell.named(widgets.IntSlider, "Diameter")
    slider.value = 5
    assert "leaves this feature empty" in cell.text()
    assert cell.named(widgets.IntSlider, "Diameter") is slider
    cell.press("Back to the start")
    assert cell.text() == first


@pytest.mark.slow
def test_leakage_on_a_table_after_a_bad_file(run, table, tmp_path):
    (tmp_path / "bad.csv").write_text("id,age\n1,50\n2,60\n3,70\n")
    cell = run(lesson_cells.leakage_lesson, {"table": str(tmp_path / "bad.csv")})
    assert "bad.csv needs an outcome column with two values" in cell.text()
    cell.all(FileInput)[0].choose(table)
    cell.pick("Outcome", "grade")
    assert "80 rows and 62 features" in cell.text()
    right, selected = map(float, re.findall(r"is (\d\.\d\d)", cell.text()))
    assert 0.7 < right < selected


def test_leakage_on_a_study_leaves_out_its_test_set_and_writes_nothing(run, table, tmp_path):
    study = Study(tmp_path / "studies/mine")
    study.use_table(table)
    study.set({"table.outcome": "grade", "table.positive": "high", "table.predictors": "all"})
    study.set({"split.test_share": 0.25})
    study.save()
    assert "Run 02_extract first" in run(lesson_cells.leakage_lesson, {"study_folder": "mine"}).text()
    study.run("extract")
    before = files_in(study.folder.path)
    assert "60 rows" in run(lesson_cells.leakage_lesson, {"study_folder": "mine"}).text()
    assert before == files_in(study.folder.path)


def test_a_pasted_row_fills_the_boxes_and_bad_text_is_refused(run):
    cell = run(published_cells.any_paper)
    assert "One confusion matrix of 30 patients" in cell.text()
    cell.all(widgets.Textarea)[0].value = "<b>hello</b>"
    cell.press("Check the pasted row")
    assert "No metric is named" in cell.text()
    cell.all(widgets.Textarea)[0].value = "n = 86, events 52, sensitivity 78.8%, specificity 88.2%"
    cell.press("Check the pasted row")
    assert "52 41 11 4 30" in cell.text() and cell.beside("MCC").value == ""
    cell.beside("Specificity").value = "89.9%"
    cell.press("Check these numbers")
    assert "No confusion matrix of 86 patients" in cell.text()


def test_the_calculator_follows_the_printed_formula(run):
    cell = run(published_cells.calculator)
    assert "12.2%" in cell.text() and "low risk." in cell.text()  # −2.50 + 0.53
    cell.pick("Extracranial progression", "Yes")
    assert "29.1%" in cell.text() and "that is high risk" in cell.text()  # and + 1.08


def test_a_workflow_waits_for_its_button_and_refuses_what_it_cannot_run(run, tmp_path):
    cell = run(published_cells.on_other_patients, {"study_folder": "absent"})
    assert "This workflow follows: Individualized" in cell.text()
    cell.press("Run it")
    assert "has no sheet yet" in cell.text() and not list(tmp_path.iterdir())
    assert "follows no paper" in run(published_cells.on_other_patients, {"preset": "recommended"}).text()


@pytest.mark.slow
def test_papermill_runs_the_lessons(tmp_path):
    words, pictures = executed("08_lessons.ipynb", tmp_path)
    assert "Done right, the AUC is 0.5" in words
    assert pictures == len(NAMES) + 2


@pytest.mark.slow
def test_papermill_runs_the_published_tables_and_a_workflow_that_leaves_the_study_alone(tmp_path):
    feature_table().to_csv(tmp_path / "features.csv", index=False)
    study = Study(tmp_path / "studies/mine")
    study.use_table(tmp_path / "features.csv")
    study.set({"table.outcome": "y", "table.predictors": "all"})
    study.save()
    before, preset = files_in(study.folder.path), "gamma-knife-consensus"
    words, pictures = executed(
        "07_published_tables.ipynb", tmp_path, study_folder="mine", preset=preset, settings=QUICK, jobs=1
    )
    assert "30 patients with 6 responders" in words and "One confusion matrix" in words and pictures == 1
    assert "Different patients." in words
    own = pd.read_csv(study.folder.path / "published_workflows" / preset / "results/performance.csv")
    row = own.query("classifier == 'logistic' and split == 'test'").iloc[0]
    assert f"{row.auc:.3f} {row.accuracy:.3f} {row.balanced_accuracy:.3f}" in words.partition("Yours:")[2]
    assert before.items() <= files_in(study.folder.path).items()
