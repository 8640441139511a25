"""The notebook of lessons, worked without a browser and run by papermill."""

import re

import ipywidgets as widgets
import pytest

from radnest.app.teaching.lessons import read_lessons
from radnest.lessons.experiments import NAMES
from radnest.lessons.experiments.cohorts import invent_cohort
from radnest.study.study import Study
from tests.app.teaching.opening import LESSONS, executed, faded, files_in, opened


@pytest.fixture
def table(tmp_path):
    data = invent_cohort(80, 60, 0, real=2, auc=0.85)
    sheet = data.features.assign(grade=data.outcome.map({0: "low", 1: "high"}))
    sheet.rename_axis("id").to_csv(tmp_path / "table.csv")
    return tmp_path / "table.csv"


@pytest.mark.slow
def test_every_lesson_has_a_question_sliders_a_picture_and_an_answer():
    lessons = read_lessons()
    assert tuple(lesson.name for lesson in lessons) == NAMES
    page = opened(LESSONS)
    for number, lesson in enumerate(lessons, start=1):
        assert f"{number}. {lesson.title} {lesson.question}" in page.text()
        assert page.text().endswith(f"Check yourself. {lesson.check} Click for the answer {lesson.answer}")
        assert len(page.all(widgets.FloatSlider)) >= 2
        assert any("<img" in shown.value for shown in page.all(widgets.HTML))
        if number < len(lessons):
            page.press("Next lesson")
    assert "Next lesson" not in page.labels()
    page.press("2. Boxes")
    assert "2. Box counting" in page.text()


def test_a_slider_changes_the_answer_and_the_button_puts_it_back():
    page = opened(LESSONS, "boxes")
    first, slider = page.text(), page.control(widgets.FloatSlider, "Diameter")
    page.slide("Diameter", 5)
    assert "leaves this feature empty" in page.text()
    assert page.control(widgets.FloatSlider, "Diameter") is slider
    page.press("Back to the start")
    assert page.text() == first and slider.value == 24


def test_the_answer_for_other_positions_is_faded_and_that_of_another_lesson_is_gone():
    page = opened(LESSONS, "boxes")
    page.control(widgets.FloatSlider, "Diameter").value = 5
    page.panel.draw()  # The slider has not come to rest yet.
    assert "24 mm across" in faded(page)
    page.wait()
    assert faded(page) == ""
    page.press("Back to the start", wait=False)
    assert "leaves this feature empty" in faded(page)
    page.press("Next lesson", wait=False)
    assert "leaves this feature empty" not in page.text() and "Working it out" in page.text()
    page.wait()


def test_sliders_of_the_same_label_belong_each_to_its_own_lesson():
    page = opened(LESSONS, "boxes")
    page.slide("Lobulation", 40)
    page.press("Back")
    assert page.control(widgets.FloatSlider, "Lobulation").value == 0
    page.press("Next lesson")
    assert page.control(widgets.FloatSlider, "Lobulation").value == 40


@pytest.mark.slow
def test_leakage_on_a_table_after_a_bad_file(table, tmp_path):
    (tmp_path / "bad.csv").write_text("id,age\n1,50\n2,60\n3,70\n")
    page = opened(LESSONS, table=str(tmp_path / "bad.csv"))
    assert "bad.csv needs an outcome column with two values" in page.text()
    page.drop("table", table)
    page.pick("Outcome", "grade")
    assert "80 rows and 62 features" in page.text()
    right, selected = map(float, re.findall(r"is (\d\.\d\d)", page.text()))
    assert 0.7 < right < selected
    page.drop("table", table)
    assert page.picked("Outcome") == "Choose a column" and "80 rows" not in page.text()


def test_leakage_on_a_study_leaves_out_its_test_set_and_writes_nothing(table, tmp_path):
    study = Study(tmp_path / "studies/mine")
    study.use_table(table)
    study.set({"table.outcome": "grade", "table.positive": "high", "table.predictors": "all"})
    study.set({"split.test_share": 0.25})
    study.save()
    assert "Run 02_extract first" in opened(LESSONS, study_folder="mine").text()
    study.run("extract")
    before = files_in(tmp_path / "studies")
    page = opened(LESSONS, study_folder="mine")
    assert "60 rows" in page.text() and page.picked("Data") == "My study mine"
    assert before == files_in(tmp_path / "studies")


@pytest.mark.slow
def test_papermill_runs_the_lessons(tmp_path):
    words, pictures = executed(LESSONS, tmp_path)
    assert "Done right, the AUC is 0.5" in words
    assert words.count("Check yourself.") == len(NAMES)
    assert pictures == len(NAMES) + 2
