import ipywidgets as widgets
import pandas as pd

from tests.app.clicking import AppPage, new_study


def test_the_threshold_is_moved_with_a_slider_and_every_rule_can_be_chosen(small_cohort):
    page = AppPage("01_preprocess", table=small_cohort.table)
    page.go("Outcome")
    before = page.study.cohort().rows["outcome"].sum()
    page.slide("A responder's tumour shrinks by", 20)
    endpoint = page.study.protocol.endpoint
    assert (endpoint.percent_smaller, endpoint.at_months) == (20, 48)
    after = page.study.cohort().rows["outcome"].sum()
    assert after > before and f"“Responder” {after:.0f}" in page.text()
    assert "change in volume against its follow-up" in page.markup()
    page.slide("Shortest follow-up", 40)
    too_short = page.study.cohort().rows["outcome"].isna().sum()
    assert too_short > 1 and f"Left out, {too_short} rows" in page.text()
    for rule, _ in page.control(widgets.Dropdown, "The outcome is").options:
        page.pick("The outcome is", rule)
        assert page.picked("The outcome is") == rule and "cannot be" not in page.text()


def test_a_column_that_the_outcome_needs_is_offered_and_named_by_its_label(small_cohort):
    sheet = pd.read_csv(small_cohort.table).rename(columns={"last_follow_up_date": "Seen"})
    sheet.assign(last_volume_cm3=sheet["initial_volume_cm3"]).to_csv("sheet.csv", index=False)
    page = new_study("sheet.csv")
    page.go("Outcome")
    page.pick("The outcome comes from", "The follow-up")
    page.pick("Date of the last scan", "Seen")
    assert "“Responder” 0" in page.text() and "A model needs patients with each outcome" in page.text()
    page.press("Continue")
    assert page.title == "What is to be predicted?" and page.steps()["Outcome"] != "done"


def test_words_are_asked_about_once_and_a_slip_among_the_columns_costs_nothing():
    status = ["Controlled", "Progressed", "progressed", "Controlled", "lost"] * 6
    sheet = {"id": [f"P{n}" for n in range(30)], "Operated": ["yes", "no"] * 15, "Status": status}
    pd.DataFrame(sheet).assign(age=range(40, 70)).to_csv("sheet.csv", index=False)
    page = new_study("sheet.csv")
    assert page.steps()["Outcome"] == "open"
    page.go("Columns")
    assert "not used unless you tick them: Operated" in page.text()
    page.tick("Operated")
    page.go("Outcome")
    page.pick("The outcome's column", "Status")
    assert page.picked("The event to predict is") == "(choose)" and "Choose which" in page.text()
    assert not any("counts as" in label for label in page.labels(widgets.Dropdown))
    page.pick("The event to predict is", "Progressed")
    assert "“Progressed” (12 rows) counts as" in page.labels(widgets.Dropdown)
    settled = page.study.cohort()

    page.pick("The outcome's column", "Operated")
    page.pick("The outcome's column", "Status")
    page.pick("The outcome comes from", "The follow-up")
    page.pick("The outcome comes from", "A column")
    after = page.study.cohort()
    assert "Operated" in after.predictors and after.rows["outcome"].equals(settled.rows["outcome"])
    assert page.steps()["Outcome"] == "done"


def test_undo_is_offered_only_on_the_screen_that_shows_the_change(small_cohort):
    page = AppPage("01_preprocess", table=small_cohort.table)
    page.go("Columns")
    page.tick("sex")
    page.go("Outcome")
    assert page.control(widgets.Button, "Undo my last change").disabled
    page.go("Columns")
    page.press("Undo my last change")
    assert "sex" in page.study.cohort().predictors
