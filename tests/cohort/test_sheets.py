import pandas as pd
import pytest

from radnest.errors import InputError
from tests.cohort.builders import FILLED, load, load_text, write_xlsx


def test_a_dose_is_never_guessed(tmp_path):
    text = "id,y,fractions,Margin dose,Margin dose per fraction\n" + "".join(
        f"{name},1,3,2100,700\n" for name in "ABC"
    )
    cohort = load_text(tmp_path, text, outcome="y")
    assert list(cohort.predictors) == ["hypofractionated", "fractions"]
    assert "margin_dose_per_fraction_gy or total_margin_dose_gy" in cohort.left_out["Margin dose"]
    columns = {"total_margin_dose_gy": "margin dose"}
    with pytest.raises(InputError, match=r"'2100' is too high.*table.units.total_margin_dose_gy"):
        load_text(tmp_path, text, outcome="y", columns=columns)
    cohort = load_text(tmp_path, text, outcome="y", columns=columns, units={"total_margin_dose_gy": "cGy"})
    assert cohort.predictors.at["A", "margin_dose_per_fraction_gy"] == 7


def test_units_in_headers_and_cells(tmp_path):
    text = (
        "id,y,Total margin dose (cGy),Initial volume (mm³),coverage\nA,1,1800 cGy,4250,96\nB,0,1250,80,0.96\n"
    )
    assert load_text(tmp_path, text, outcome="y").predictors.drop(columns="size_class").to_dict("list") == {
        "total_margin_dose_gy": [18, 12.5],
        "coverage": [0.96, 0.96],
        "initial_volume_cm3": [4.25, 0.08],
    }


@pytest.mark.parametrize(
    ("header", "cell", "problem"),
    [
        ("coverage", "1.4", "is not a fraction"),
        ("age", "720", "is too high for an age"),
        ("fractions", "0", "is not a whole number"),
        ("initial_volume_cm3", "-1", "is below zero"),
        ("initial_volume_cm3", "800 Gy", "is not a number"),
    ],
)
def test_a_column_of_impossible_values_is_asked_about(tmp_path, header, cell, problem):
    with pytest.raises(InputError, match=f"row 2, column '{header}': '{cell}' {problem}"):
        load_text(tmp_path, f"id,y,{header}\nA,1,{cell}\nB,1,{cell}\nC,0,{cell}\n", outcome="y")


def test_two_columns_for_one_meaning_are_asked_about(tmp_path):
    text = "id,y,age,age\nA,1,50,55\n"
    with pytest.raises(InputError, match=r"more than one column for age.*table.columns.age"):
        load_text(tmp_path, text, outcome="y")
    assert load_text(tmp_path, text, outcome="y", columns={"age": "age [2]"}).predictors.at["A", "age"] == 55


def test_a_mapping_to_a_column_that_we_do_not_have_is_refused(tmp_path):
    with pytest.raises(InputError, match="names Alter, but its keys are id"):
        load_text(tmp_path, "id,y,Alter\nA,1,50\n", outcome="y", columns={"Alter": "age"})


def test_of_several_sheets_with_patients_the_user_picks_one(tmp_path):
    path = write_xlsx(tmp_path / "a.xlsx", Readme=[["About"], ["Text"]], Old=FILLED[:2], New=FILLED)
    with pytest.raises(InputError, match=r"several sheets: Old and New.*table.sheet"):
        load(path)
    assert (len(load(path, sheet="old").rows), len(load(path, sheet="New").rows)) == (1, 4)
    with pytest.raises(InputError, match="no sheet 'Newer'"):
        load(path, sheet="Newer")


def test_another_date_for_the_split_does_not_move_the_follow_up(tmp_path):
    text = "id,y,age,treatment_date,MRI,last_follow_up_date\nA,1,50,2016-01-01,2015-01-01,2020-01-01\n"
    cohort = load_text(tmp_path, text, outcome="y", date="MRI", predictors="all")
    assert cohort.rows.loc["A", ["date", "follow_up_months"]].tolist() == [pd.Timestamp("2015-01-01"), 48]
    assert list(cohort.predictors) == ["age"]
