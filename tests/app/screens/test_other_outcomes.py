"""A time to an event and a measurement are worked by mouse, from the sheet to a new cohort."""

import io

import ipywidgets as widgets
import pandas as pd
import pytest

import radnest
from tests.app.clicking import AppPage, new_study
from tests.studies import QUICK
from tests.study.test_other_outcomes import COLUMNS, sheet

pytestmark = pytest.mark.slow


def at_the_outcome(kind):
    sheet(kind).to_csv("sheet.csv", index=False)
    page = new_study("sheet.csv")
    page.go("Outcome")
    if kind == "measurement":
        page.pick("The outcome comes from", "A column with a measurement")
        page.pick("The outcome's column", "shrinkage")
        return page
    page.pick("The outcome comes from", "The time until an event")
    page.pick("The event: yes or no", "status")
    page.press("Continue")
    assert "the column with its time" in page.text()
    page.pick("Time to it", "time (months)")
    page.pick("What can prevent it", "“died”")
    return page


def test_the_horizon_is_checked_at_once_and_a_time_can_be_made_a_yes_or_a_no():
    page = at_the_outcome("time")
    table = sheet("time")
    counts = table["status"].value_counts()
    assert f"{counts['yes']} with “status”, {counts['died']} with “status: died” first" in page.text()
    assert 'alt="The time to the event"' in page.markup()
    page.pick("By", "120 months")
    assert page.tone_of("only 0 of 160 patients") == "problem"
    page.pick("By", "24 months")
    page.pick("Predict", "Yes or no")
    too_short = ((table["status"] == "no") & (table["time (months)"] < 24)).sum()
    assert f"Left out, {too_short} rows: followed for under 24 months" in page.text()

    page.pick("The outcome comes from", "A column that says yes or no")
    assert page.study.protocol.table.time is None and page.study.protocol.endpoint.event_by_months is None
    page.pick("The outcome comes from", "The time until an event")
    assert page.study.cohort().outcome_kind.competing == "status: died"


@pytest.mark.parametrize(
    ("kind", "measure", "column"), [("time", "C-index", "probability"), ("measurement", "R²", "value")]
)
def test_the_model_is_trained_and_used_on_a_batch_and_a_new_cohort(kind, measure, column):
    page = at_the_outcome(kind)
    page.app.workspace.set({**QUICK, "model.classifiers": []})
    page.press("Continue")
    page.go("Train")
    page.press("Start training")
    model = radnest.load_model(page.folder)
    assert f"{measure} {model.card.validation.deciding.value:.2f}" in page.text()

    new = sheet(kind, 80, seed=5)
    new.to_csv("new.csv", index=False)
    expected = radnest.predict_table(model, new)[column]
    page = AppPage("05_predict", model=page.folder / "model.radnest")
    page.press("Test the model")
    page.drop("test sheet", "new.csv")
    page.press("Continue")
    page.press("Test the model")
    assert f"{measure} 0." in page.text() and "your cohort of 80 patients" in page.text()
    page.press("Download the predictions")
    assert sorted(pd.read_csv(io.BytesIO(page.downloaded()[1]))[column]) == pytest.approx(sorted(expected))

    new.drop(columns=COLUMNS[kind]).head(3).to_csv("three.csv", index=False)
    page.go("Model")
    page.press("Several patients")
    page.drop("several sheet", "three.csv")
    page.press("Continue")
    page.press("Predict for all")
    assert all(model.card.outcome_kind.show(value) in page.text() for value in expected[:3])
    assert "Download for Excel" in " ".join(page.labels(widgets.Button))
