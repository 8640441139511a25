"""A time to an event and a measurement are worked by mouse, from the sheet to a new cohort."""

import io

import ipywidgets as widgets
import pandas as pd
import pytest

import radnest
from tests.app.clicking import AppPage, new_study, words_in
from tests.studies import QUICK, table_study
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
    assert page.tone_of("none of 160 patients") == "problem"
    page.press("Undo my last change")
    assert page.study.protocol.endpoint.horizon_months is None and "the competing event" in page.text()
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
    assert ("By 24 months" in page.text()) == (kind == "time")
    assert "Download for Excel" in " ".join(page.labels(widgets.Button))


def dated(seed, event, seen, died, treated):
    """Give the sheet of times with dates in their place, under these headers."""
    table = sheet("time", 80, seed)
    start = pd.Timestamp("2012-01-01") + pd.to_timedelta(table.index * 9, "D")
    end = (start + pd.to_timedelta(table["time (months)"] * 30, "D")).dt.date
    dates = {event: end.where(table.status == "yes"), seen: end, died: end.where(table.status == "died")}
    return table.drop(columns=COLUMNS["time"]).assign(**dates, **{treated: start.date})


def test_a_new_cohorts_dates_may_have_other_headers(tmp_path):
    settings = {
        "outcome": "Date of relapse",
        "time": "Last seen",
        "competing": "Date of death",
        "date": "SRS",
    }
    changes = {f"table.{name}": header for name, header in settings.items()} | {"model.classifiers": []}
    study, _ = table_study(tmp_path / "study", dated(0, *settings.values()), changes)
    study.run("train")
    theirs = dated(1, "LF date", "Last FU", "DOD", "First fraction")
    theirs.to_csv("theirs.csv", index=False)

    page = AppPage("05_predict", model=tmp_path / "study/model.radnest")
    page.press("Test the model")
    page.drop("test sheet", "theirs.csv")
    page.press("Continue")
    for label in ("The event: yes or no, or its date", "Time to it", "What can prevent it"):
        assert page.picked(label).startswith("(choose: there is no column")
    page.pick("The event: yes or no, or its date", "LF date")
    page.pick("Time to it", "Last FU")
    page.pick("What can prevent it", "DOD")
    page.pick("Treatment date", "First fraction")
    page.press("Test the model")
    assert "your cohort of 80 patients" in page.text()
    page.press("Download the report")
    report = words_in(page.downloaded()[1].decode())
    assert f"{theirs['DOD'].count()} had a competing event first" in report and "The observed risk" in report


def test_an_event_takes_the_time_that_is_named_after_it():
    table = sheet("time").rename(columns={"time (months)": "relapse (months)"})
    table = table.assign(relapse=table.pop("status") == "yes", death=[0, 1] * 80, death_months=range(5, 165))
    table.to_csv("sheet.csv", index=False)
    page = new_study("sheet.csv")
    page.go("Outcome")
    page.pick("The outcome comes from", "The time until an event")
    for event, time in (("death", "death_months"), ("relapse", "relapse (months)")):
        page.pick("The event: yes or no", event)
        assert page.picked("Time to it") == time


def test_a_study_without_image_features_shows_no_clinical_only_model():
    table = sheet("measurement")
    table.columns = [f"Lab {chr(65 + n)}" if "original" in name else name for n, name in enumerate(table)]
    table.to_csv("sheet.csv", index=False)
    page = new_study("sheet.csv")
    outcome = {"table.outcome": "shrinkage (%)", "table.predictors": "all"}
    page.app.workspace.set({**QUICK, **outcome, "model.classifiers": ["linear_ridge"]})
    page.go("Train")
    page.press("Start training")
    assert "Your model" in page.text() and "Clinical-only model" not in page.text()


def test_dates_under_other_words_become_the_events_at_one_click():
    table = dated(0, "Regrowth seen", "Last seen", "Date of death", "SRS")
    relapsed = table["Regrowth seen"].notna()
    table["Relapse"] = relapsed.map({True: "yes", False: "no"})
    table["Last seen"] = table["Last seen"].mask(relapsed, pd.Timestamp("2024-01-01").date())
    table.to_csv("sheet.csv", index=False)
    page = new_study("sheet.csv")
    page.app.workspace.set({"table.outcome": "Relapse", "table.time": "Last seen", "table.date": "SRS"})
    page.go("Outcome")
    page.pick("What can prevent it", "Date of death")
    page.press("Yes, that is the event's date")
    assert page.picked("The event: yes or no") == "Regrowth seen"
    rows = page.study.cohort().rows
    assert (rows["outcome"] == 1).sum() == relapsed.sum() and rows["months"].max() < 72
