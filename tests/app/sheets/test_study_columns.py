import ipywidgets as widgets
import numpy as np
import pandas as pd

from radnest.app.jobs.intake import read_sheets
from radnest.cohort import sheets
from radnest.study.parallel import Workers
from tests.app.clicking import AppPage, new_study

ROWS = 80


def patients(**columns):
    random = np.random.default_rng(0)
    table = {"id": [f"P{row:03}" for row in range(ROWS)], "age": random.integers(30, 85, ROWS)}
    for name in ("Mean", "Energy", "Range"):
        table[f"original_firstorder_{name}"] = random.normal(10, 2, ROWS).round(3)
    return pd.DataFrame(table | {"Result": [0, 1] * (ROWS // 2)} | columns)


def columns_of(table, outcome="Result"):
    """The screen of columns, after the sheet was uploaded and the outcome chosen."""
    table.to_csv("sheet.csv", index=False)
    page = new_study("sheet.csv")
    if outcome:
        page.go("Outcome")
        page.pick("The outcome's column", outcome)
    page.go("Columns")
    return page


def saved(page):
    return page.study.cohort()


def test_the_outcome_is_asked_for_in_its_own_step_and_image_features_take_one_row():
    page = columns_of(patients(), outcome=None)
    assert "to answer" not in page.text() and "3 image features" in page.text()
    assert page.labels(widgets.Checkbox) == ["age", "Result"]
    page.press("List")
    page.tick("original_firstorder_Energy")
    page.press("Continue")
    page.press("Continue")
    assert page.tone_of("Choose an outcome") == "problem"
    page.pick("The outcome's column", "Result")
    assert "“Result: yes” 40" in page.text()
    assert list(saved(page).predictors) == ["age", "original_firstorder_Mean", "original_firstorder_Range"]


def test_a_leak_is_answered_with_a_button_and_what_is_kept_is_warned_of():
    page = columns_of(patients(coverage=[0.95, None] * 30 + [0.9, 0.97, 0.97, 0.9] * 5))
    assert "'coverage' is empty mostly for one outcome" in page.text()
    assert page.text().index("1 question to answer") < page.text().index("Your columns")
    assert "30 of 80" in page.row("coverage") and page.steps()["Columns"] == "attention"
    page.press("Continue")
    assert "Answer the questions at the top first" in page.text()
    page.go("Train")
    assert "Start training" not in page.labels()

    page.press("Go to Columns")
    page.press("Keep it: it was known before")
    page.go("Outcome")
    assert "The report will warn" in page.text() and "coverage" in saved(page).predictors
    page.go("Columns")
    page.press("Undo my last change")
    page.press("Leave it out")
    assert "coverage" not in saved(page).predictors


def test_every_value_of_the_outcome_is_shown_and_can_be_changed():
    page = columns_of(patients(Result=["worse", "stable", "lost to follow-up", "zzz"] * 20))
    page.go("Outcome")
    page.pick("The event to predict", "worse")
    assert page.picked("“zzz” (20 rows)") == "(choose)" and page.picked("“stable” (20 rows)") == "no event"
    page.press("“zzz” counts as unknown")
    assert page.picked("“lost to follow-up” (20 rows)").startswith("unknown")
    assert saved(page).rows["outcome"].head(4).fillna(-1).tolist() == [1, 0, -1, -1]
    assert "Left out, 40 rows" in page.text()
    page.pick("“zzz”", "the event")
    page.pick("“lost to follow-up”", "no event")
    assert saved(page).rows["outcome"].head(4).tolist() == [1, 0, 0, 1]


def test_a_value_counts_as_no_event_where_the_event_is_the_answer_no():
    page = columns_of(patients(Result=["no", "yes", "lost", "yes"] * 20))
    page.go("Outcome")
    page.pick("The event to predict", "no")
    page.pick("“lost”", "no event")
    assert saved(page).rows["outcome"].head(4).tolist() == [1, 0, 0, 0]


def test_codes_become_categories_which_are_merged_or_marked_unknown():
    page = columns_of(patients(Location=np.repeat([1, 2, 3, 4, 7], ROWS // 5)))
    page.tick("Location")
    page.unfold("Location")
    page.pick("It holds", "Categories or codes")
    page.pick("“3”", "counts as 2")
    page.pick("“2”", "counts as 1")
    page.pick("“7”", "counts as unknown")
    assert saved(page).predictors["Location"].value_counts().to_dict() == {"1": 48, "4": 16}
    assert "Category 16 of 80" in page.row("Location")
    page.pick("“7”", "as it stands")
    assert saved(page).predictors["Location"].notna().all()


def test_an_odd_cell_leaves_its_column_among_the_predictors_and_is_pointed_out():
    weights = np.linspace(50, 99, ROWS).round(1)
    table = patients(Weight=weights, Alter=np.arange(ROWS) % 37 + 40).astype(object)
    table.loc[3, ["age", "Alter"]] = "72 yrs"
    table.loc[4, "Weight"] = "heavy"
    page = columns_of(table)
    page.tick("Weight")
    page.tick("Alter")
    for header in ("age", "Alter"):
        assert "Predictor" in page.row(header) and "Number" in page.row(header)
        assert saved(page).predictors.loc["P003", header] == 72
    assert "Number 1 of 80" in page.row("Weight") and "'heavy' is not a number" in page.text()
    page.go("Train")
    assert "Age" in page.text() and "Weight" in page.text() and "Alter" in page.text()


def test_a_unit_is_chosen_and_a_derived_predictor_unticked():
    page = columns_of(
        patients(fractions=[1, 1, 3, 3] * 20, total_margin_dose_gy=[1300, 1300, 2500, 2500] * 20)
    )
    assert "too high for a dose" in page.text()
    page.pick("Its unit is", "cGy")
    assert saved(page).predictors["total_margin_dose_gy"].max() == 25
    assert "Predictors that radnest works out" in page.text()
    page.tick("Biologically effective dose")
    assert "bed_gy" not in saved(page).predictors
    page.tick("Biologically effective dose")
    assert "bed_gy" in saved(page).predictors


def test_hospital_numbers_are_neither_shown_nor_a_click_from_being_a_predictor():
    numbers = np.random.default_rng(1).choice(np.arange(7_000_000, 8_000_000), ROWS, replace=False)
    page = columns_of(patients(Nummer=numbers))
    page.unfold("Nummer")
    assert not any(str(number) in page.everything_shown() for number in numbers)
    assert "Nummer" not in page.labels(widgets.Checkbox)


def test_the_grouping_of_rows_can_be_undone():
    ids = [f"P{row // 2:02}_L{row % 2 + 1}" for row in range(ROWS)]
    page = columns_of(patients(id=ids, age=np.repeat(range(40, 80), 2)))
    assert "80 rows are of 40 patients" in page.text()
    page.tick("Keep rows together")
    assert len(set(saved(page).patients)) == 80
    page.tick("Keep rows together")
    assert len(set(saved(page).patients)) == 40


def test_the_order_of_day_and_month_is_asked_with_its_control():
    page = columns_of(patients(treatment_date=["03/04/2020", "05/06/2021"] * 40))
    page.pick("03/04/2020 means", "3 April")
    assert saved(page).rows["date"].iloc[0] == pd.Timestamp("2020-04-03")


def test_a_further_sheet_with_a_row_for_each_structure_is_joined_and_taken_out():
    table = patients()
    features = table.drop(columns=["age", "Result"]).iloc[1:].replace("P079", "X1")
    parts = [features.assign(Structure=name) for name in ("Parotid", "GTV-1", "Cord")]
    pd.concat(parts).to_csv("features.csv", index=False)
    page = columns_of(table[["id", "age", "Result"]])
    page.go("Files")
    page.press("More options")
    page.drop("further sheet", "features.csv")
    page.go("Columns")
    page.pick("Keep only the rows with", "GTV-1 (79 rows)")
    page.press("More options: rows")
    assert saved(page).rows["outcome"].notna().sum() == 78 and page.is_ticked("GTV-1")
    page.go("Outcome")
    assert "Not counted, 3 rows: not in every" in page.text()
    page.go("Files")
    assert "Only in sheet.csv, and left out: P000 and P079." in page.text()
    assert "Only in features.csv, and left out: X1." in page.text()

    page.press("Replace")
    page.drop("sheet", "sheet.csv")
    assert saved(page).predictors.shape[1] == 4
    page.press("Take out", 1)
    page.press("Take the sheet out")
    page.go("Columns")
    page.press("Forget the columns that are gone")
    assert list(saved(page).predictors) == ["age"] and page.study.protocol.table.outcome == "Result"


def test_rows_are_picked():
    page = columns_of(patients(Grade=["I", "I", "II", "III"] * 20))
    page.press("More options: rows")
    page.pick("Read only some rows", "Grade")
    page.pick("Keep only the rows with", "I (40 rows)")
    page.tick("II (20)")
    assert len(saved(page).rows) == 60
    page.press("Read all rows again")
    assert len(saved(page).rows) == 80


def test_a_change_reads_the_sheet_once_and_an_edited_file_is_read_again(monkeypatch):
    patients().to_csv("sheet.csv", index=False)
    page = AppPage(table="sheet.csv", outcome="Result")
    page.go("Columns")
    readings = []
    read_grids = sheets.read_grids
    monkeypatch.setattr(sheets, "read_grids", lambda path: readings.append(path) or read_grids(path))
    page.tick("age")
    page.unfold("age")
    assert readings == []  # The sheet is read in the background, and never during a click.
    read_sheets(Workers(1), page.folder)
    assert len(readings) == 1
    patients().head(50).to_csv("sheet.csv", index=False)
    page.go("Outcome")
    assert "“Result: yes” 25" in page.text()


def test_two_open_notebooks_keep_each_others_choices():
    first = columns_of(patients(sex=["f", "f", "m", "m"] * 20))
    second = AppPage("01_preprocess")
    second.go("Columns")
    second.tick("sex")
    first.tick("age")
    assert {"sex", "age"} <= set(saved(first).left_out)
    assert not first.is_ticked("sex")


def test_a_predictor_that_is_picked_as_the_date_by_a_slip_is_no_predictor_until_that_is_undone():
    page = columns_of(patients())
    page.pick("Treatment date", "age")
    assert "Predictor" not in page.row("age")
    page.press("Undo my last change")
    assert "age" in saved(page).predictors


def test_changes_are_undone_one_by_one_and_each_is_named():
    page = columns_of(patients(weight=range(100, 100 + 2 * ROWS, 2), Koos=[1, 2, 2, 3] * 20))
    assert page.control(widgets.Button, "Undo my last change").disabled
    page.tick("age")
    page.tick("Koos")
    assert "This takes back your change to “Koos”" in page.text()
    page.press("Undo my last change")
    assert "Undone: your change to “Koos”. This takes back your change to “age”" in page.text()
    assert not {"age", "Koos"} & set(saved(page).predictors)
    page.press("Undo my last change")
    assert "age" in saved(page).predictors and page.study.protocol.table.outcome == "Result"
    assert page.control(widgets.Button, "Undo my last change").disabled


def test_the_date_of_treatment_is_offered_but_not_that_of_birth_or_of_the_last_visit():
    days = pd.date_range("2015-01-13", periods=ROWS, freq="20D")
    dates = {"GK date": days, "Date of birth": days - pd.Timedelta(days=20_000)}
    page = columns_of(patients(**dates, **{"Last visit": days + pd.Timedelta(days=900)}))
    offers = [label for label in page.labels() if "as the treatment date" in label]
    assert offers == ["Use “GK date” as the treatment date"]
    page.press(offers[0])
    assert saved(page).rows["date"].tolist() == days.tolist() and offers[0] not in page.labels()


def test_a_step_gets_its_tick_only_once_it_has_been_seen_with_this_sheet():
    patients().to_csv("sheet.csv", index=False)
    page = new_study("sheet.csv", outcome="Result")
    assert (page.steps()["Columns"], page.steps()["Outcome"]) == ("open", "open")
    page.press("Continue")
    page.press("Continue")
    again = AppPage()
    assert again.title == "Train the model"
    assert (again.steps()["Columns"], again.steps()["Outcome"]) == ("done", "done")
    again.go("Files")
    again.press("Replace")
    again.drop("sheet", "sheet.csv")
    assert again.steps()["Columns"] == "open" and AppPage().title == "Check the columns"


def test_the_outcomes_get_short_names_which_stay_with_their_values():
    page = columns_of(patients(Result=["Progressed", "Stable", "Stable", "Stable"] * 20))
    page.go("Outcome")
    page.pick("The event to predict", "Progressed")
    page.type("Call “Result: Progressed”", "Progression")
    page.type("Call “Result: Stable”", "progression ")
    page.press("Use these names")
    assert page.tone_of("different names") == "problem" and not page.study.protocol.table.outcome_names
    page.type("Call “Result: Stable”", "Control")
    page.press("Continue")
    assert saved(page).outcome_kind.labels == ("Control", "Progression")
    page.go("Outcome")
    assert "“Progression” 20 “Control” 60" in page.text()
    page.pick("The event to predict", "Stable")
    assert "“Control” 60 “Progression” 20" in page.text()
