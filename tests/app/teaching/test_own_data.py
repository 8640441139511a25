"""What the lesson on leakage prints for papermill's parameters."""

import pytest

from radnest.app.form import Form
from radnest.app.studies import StudyShelf
from radnest.app.teaching.own_data import printed
from radnest.app.widgets.parts import as_html
from radnest.errors import InputError
from radnest.lessons.experiments.cohorts import invent_cohort
from radnest.study.parallel import Workers
from tests.app.clicking import words_in


def test_a_table_its_outcome_and_its_patients_are_taken_from_the_parameters(tmp_path):
    data = invent_cohort(80, 10, 0, real=2, auc=0.85)
    sheet = data.features.assign(grade=data.outcome, person=[f"P{row // 2}" for row in range(80)])
    sheet.rename_axis("id").to_csv(tmp_path / "table.csv")

    def words(**parameters):
        form = Form(table="table.csv", **parameters)
        return words_in(as_html(printed(Workers(1), form, StudyShelf(tmp_path))))

    assert words() == "Name the outcome too. These columns have two values: grade."
    assert "80 rows and 12 features" in words(outcome="grade", group="person")
    with pytest.raises(InputError, match="absent"):
        words(outcome="grade", group="absent")
