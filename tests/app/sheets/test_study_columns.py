import re
from pathlib import Path

import ipywidgets as widgets
import numpy as np
import pandas as pd
import pytest
from radnest.app.stages import Stopped

from radnest.cohort import sheets
from radnest.study.study import Study
from tests.app.clicking import Page

ROWS = 80


def patients(**columns):
    random = np.random.default_rng(0)
    table = {"id": [f"P{row:03}" for row in range(ROWS)], "age": random.integers(30, 85, ROWS)}
    for name in ("Mean", "Energy", "Range"):
        table[f"original_firstorder_{name}"] = random.normal(10, 2, ROWS).round(3)
    return pd.DataFrame(table | {"Result": [0, 1] * (ROWS // 2)} | columns)


def panel(table, outcome="Result"):
    table.to_csv("sheet.csv", index=False)
    page = Page("start", data="my own files")
    page.cells.files(), page.cells.columns(), page.cells.pairs()
    page.give("files", 0, Path("sheet.csv").resolve())
    if outcome:
        page.pick("Outcome", outcome)
    assert_plain(page)
    return page


def assert_plain(page):
    for stage in ("files", "columns"):
        assert not re.search(r"--[a-z]|table\.[a-z]", page.everything_shown(stage))


def saved(page):
    return Study(page.study.folder.path).cohort()


def test_the_outcome_is_asked_for_first_and_image_features_take_one_row():
    page = panel(patients(), outcome=None)
    assert page.text("columns").startswith("1 question to answer Which column holds the outcome")
    page.pick("Outcome", "Result")
    assert page.text("columns").startswith("The sheet can be read: 40")
    assert "Predictors" in page.row("3 image features")
    page.press("List")
    page.beside("original_firstorder_Energy").value = False
    assert list(saved(page).predictors) == ["age", "original_firstorder_Mean", "original_firstorder_Range"]


def test_a_leak_is_answered_with_a_button_and_what_is_kept_is_warned_of():
    page = panel(patients(coverage=[0.95, None] * 30 + [0.9, 0.97, 0.97, 0.9] * 5))
    assert "'coverage' is empty mostly for one outcome" in page.text("columns")
    assert "Waiting" in page.text("pairs") and "30 of 80" in page.row("coverage")
    page.press("Keep it: it was known before")
    assert "The report will warn" in page.text("columns") and "coverage" in saved(page).predictors
    page.press("Undo my last change")
    page.press("Leave it out")
    assert "coverage" not in saved(page).predictors


def test_every_value_of_the_outcome_is_shown_and_can_be_changed():
    page = panel(patients(Result=["worse", "stable", "lost to follow-up", "zzz"] * 20))
    page.pick("The event to predict", "worse")
    assert_plain(page)
    page.press("“zzz” counts as unknown")
    assert page.beside("“lost to follow-up” (20 rows)").label.startswith("unknown")
    assert saved(page).rows["outcome"].head(4).fillna(-1).tolist() == [1, 0, -1, -1]
    page.beside("“zzz”").label = "the event"
    page.beside("“lost to follow-up”").label = "no event"
    assert saved(page).rows["outcome"].head(4).tolist() == [1, 0, 0, 1]


def test_a_value_counts_as_no_event_where_the_event_is_the_answer_no():
    page = panel(patients(Result=["no", "yes", "lost", "yes"] * 20))
    page.pick("The event to predict", "no")
    page.beside("“lost”").label = "no event"
    assert saved(page).rows["outcome"].head(4).tolist() == [1, 0, 0, 0]


def test_codes_become_categories_which_are_merged_or_marked_unknown():
    page = panel(patients(Location=np.repeat([1, 2, 3, 4, 7], ROWS // 5)))
    page.beside("Location").value = True
    page.unfold("Location")
    page.pick("It holds", "Categories or codes")
    page.beside("“3”").label = "counts as 2"
    page.beside("“2”").label = "counts as 1"
    page.beside("“7”").label = "counts as unknown"
    assert saved(page).predictors["Location"].value_counts().to_dict() == {"1": 48, "4": 16}
    assert "Category 16 of 80" in page.row("Location")
    page.beside("“7”").label = "as it stands"
    assert saved(page).predictors["Location"].notna().all()


def test_an_odd_cell_leaves_its_column_in_the_table_and_is_pointed_out():
    table = patients(Weight=np.linspace(50, 99, ROWS).round(1)).astype({"age": object, "Weight": object})
    table.loc[3, "age"] = "72 yrs"
    table.loc[4, "Weight"] = "heavy"
    page = panel(table)
    page.beside("Weight").value = True
    assert "Predictor" in page.row("age") and saved(page).predictors.loc["P003", "age"] == 72
    assert "Number 1 of 80" in page.row("Weight") and "'heavy' is not a number" in page.text("columns")


def test_a_unit_is_chosen_and_a_derived_predictor_unticked():
    page = panel(patients(fractions=[1, 1, 3, 3] * 20, total_margin_dose_gy=[1300, 1300, 2500, 2500] * 20))
    assert "too high for a dose" in page.text("columns")
    page.pick("Its unit is", "cGy")
    assert saved(page).predictors["total_margin_dose_gy"].max() == 25
    page.beside("Biologically effective dose").value = False
    assert "bed_gy" not in saved(page).predictors
    page.beside("Biologically effective dose").value = True
    assert "bed_gy" in saved(page).predictors


def test_hospital_numbers_are_neither_shown_nor_a_click_from_being_a_predictor():
    numbers = np.random.default_rng(1).choice(np.arange(7_000_000, 8_000_000), ROWS, replace=False)
    page = panel(patients(Nummer=numbers))
    assert str(numbers[0]) not in page.everything_shown("columns")
    assert page.beside("Nummer").layout.visibility == "hidden"


def test_the_grouping_of_rows_can_be_undone():
    table = patients(
        id=[f"P{row // 2:02}_L{row % 2 + 1}" for row in range(ROWS)], age=np.repeat(range(40, 80), 2)
    )
    page = panel(table)
    assert "80 rows are of 40 patients" in page.text("columns")
    page.beside("Keep rows together").value = False
    assert len(set(saved(page).patients)) == 80
    page.beside("Keep rows together").value = True
    assert len(set(saved(page).patients)) == 40


def test_the_order_of_day_and_month_is_asked_with_its_control():
    page = panel(patients(treatment_date=["03/04/2020", "05/06/2021"] * 40))
    page.pick("03/04/2020 means", "3 April")
    assert saved(page).rows["date"].iloc[0] == pd.Timestamp("2020-04-03")


def test_a_further_sheet_with_a_row_for_each_structure_is_joined_and_taken_out():
    table = patients()
    features = table.drop(columns=["age", "Result"]).iloc[1:].replace("P079", "X1")
    parts = [features.assign(Structure=name) for name in ("Parotid", "GTV-1", "Cord")]
    pd.concat(parts).to_csv("features.csv", index=False)
    page = panel(table[["id", "age", "Result"]])
    page.press("I have a further sheet")
    page.give("files", 1, Path("features.csv").resolve())
    assert_plain(page)
    page.pick("Keep only the rows with", "GTV-1 (79 rows)")
    assert "Only in sheet.csv, and left out: P000 and P079." in page.text("files")
    assert "Only in features.csv, and left out: X1." in page.text("files")
    assert "0 without an outcome; 4 predictors. Not counted: 3 rows (not in every" in page.text("columns")
    assert saved(page).rows["outcome"].notna().sum() == 78 and page.beside("GTV-1").value

    page.give("files", 0, Path("sheet.csv").resolve())
    assert saved(page).predictors.shape[1] == 4
    page.press("Take this sheet out")
    assert_plain(page)
    page.press("Forget the columns that are gone")
    assert list(saved(page).predictors) == ["age"] and page.study.protocol.table.outcome == "Result"


def test_rows_are_picked_in_the_panel_of_files():
    page = panel(patients(Grade=["I", "I", "II", "III"] * 20))
    page.pick("Read only some rows", "Grade")
    page.pick("Keep only the rows with", "I (40 rows)")
    page.beside("II (20)").value = True
    assert len(saved(page).rows) == 60
    page.press("Read all rows again")
    assert len(saved(page).rows) == 80


def test_a_change_reads_the_sheet_once_and_an_edited_file_is_read_again(monkeypatch):
    patients().to_csv("sheet.csv", index=False)
    page = Page("start", table="sheet.csv", outcome="Result")
    page.cells.files(), page.cells.columns()
    readings = []
    read_grids = sheets.read_grids
    monkeypatch.setattr(sheets, "read_grids", lambda path: readings.append(path) or read_grids(path))
    page.beside("age").value = False
    page.unfold("age")
    assert len(readings) == 1
    patients().head(50).to_csv("sheet.csv", index=False)
    page.named(widgets.Button, "Done").click()
    assert "read: 25" in page.text("columns")


def test_an_unattended_run_shows_the_dictionary_or_stops_with_the_option_to_give(monkeypatch):
    for module in ("stages", "panels.columns"):
        monkeypatch.setattr(f"radnest.app.{module}.unattended", lambda: True)
    table = patients(Location=np.repeat([1, 2, 3, 4], ROWS // 4))
    table[["id", "Location", "Result"]].to_csv("clinical.csv", index=False)
    features = table.drop(columns=["Location", "Result"])
    pd.concat([features.assign(Structure=name) for name in ("GTV", "Cord")]).to_csv(
        "features.csv", index=False
    )
    form = {"table": ["clinical.csv", "features.csv"], "outcome": "Result"}
    with pytest.raises(Stopped, match='--keep-rows "Structure=GTV"'):
        Page("start", **form).cells.columns()

    column = ["Location: category", "Location: predictor"]
    page = Page("start", **form, keep_rows=["Structure=GTV"], column=column)
    page.cells.files(), page.cells.columns()
    assert "80 rows in both" in page.text("files")
    assert re.search(r"Location 1, 2, 3… Predictor you chose it.* Category none", page.text("columns"))
