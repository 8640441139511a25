import numpy as np
import openpyxl
import pytest

from radnest.errors import InputError
from tests.cohort.builders import load, load_frame, meaning_of, noise_table, says

USUAL = [52, 61, 47, 70, 66, 58, 73, 41, 61]
NAN = np.nan


def cohort_with(folder, header, cells, **statement):
    table = noise_table(len(cells)).assign(**{header: cells})
    return load_frame(folder, table, predictors="all", dictionary={header: statement})


@pytest.mark.parametrize("header", ["age", "Alter"])
@pytest.mark.parametrize(
    ("cell", "value", "is_noted"),
    [
        ("72 yrs", 72, False),
        ("７２", 72, False),
        (">90", 90, True),
        ("-99", NAN, True),
        ("999", NAN, True),
        ("-1", NAN, True),
        ("old", NAN, True),
        ("7O", NAN, True),
        ("60-70", NAN, True),
        ("unbekannt", NAN, False),
        ("99", 99, False),
    ],
)
def test_one_odd_cell_costs_at_most_itself(tmp_path, header, cell, value, is_noted):
    cohort = cohort_with(tmp_path, header, [*USUAL, cell])
    np.testing.assert_array_equal(cohort.predictors[header], [*USUAL, value])
    assert says(cohort, f"row 11, column '{header}': '{cell}'") or not is_noted


@pytest.mark.parametrize(
    ("header", "cells", "values"),
    [
        ("initial_volume_cm3", ["4.5", "800 mm3", "2 cc", "3 Gy"], [4.5, 0.8, 2, NAN]),
        ("Oedema (mm³)", ["4500", "2 ml", "800"], [4500, 2000, 800]),
        ("Diameter", ["12 mm", "2 cm", "31mm"], [12, 20, 31]),
        ("Oedema", ["4.5", "3", "2", "800 mm3"], [4.5, 3, 2, NAN]),
        ("Hb", ["12.1 g/dl", "13 g/dl", "14"], [12.1, 13, 14]),
        ("age", ["50", "18 months", "130"], [50, 1.5, NAN]),
        ("coverage", ["0.9", "95", "97%", "1.4"], [0.9, 0.95, 0.97, NAN]),
        ("fractions", ["1", "3 fx", "0", "2.5"], [1, 3, NAN, NAN]),
        ("CRP (mg/L)", ["7.7 mg/l", "0.77 mg/dL", "3"], [7.7, NAN, 3]),
        ("Ki67 (%)", ["16%", "1", "8%"], [16, 1, 8]),
        ("Receptor", ["+", "-", "", "-"], [1, 0, NAN, 0]),
        ("Grade", [1, 2, 3, 99], [1, 2, 3, NAN]),
        ("Score", [-1, 0, 1, 2], [-1, 0, 1, 2]),
    ],
)
def test_units_and_limits(tmp_path, header, cells, values):
    np.testing.assert_array_equal(cohort_with(tmp_path, header, cells).predictors[header], values)


def test_the_user_can_say_what_a_number_is(tmp_path):
    cohort = cohort_with(
        tmp_path, "x", [1.5, 2.5, 999, 7, "<1"], values={999: 999, 7: "unknown", "<1": 0.5}, factor=2
    )
    np.testing.assert_array_equal(cohort.predictors["x"], [3, 5, 1998, NAN, 1])


def test_codes_become_categories_and_categories_are_merged(tmp_path):
    cohort = cohort_with(
        tmp_path, "Location", [1, 2, 3, 4, 9], kind="category", values={1: "Falx", 2: "falx", 9: "?"}
    )
    assert cohort.predictors["Location"].tolist() == ["falx", "falx", "3", "4", None]
    assert meaning_of(cohort, "Location").values == {
        "1": "falx",
        "2": "falx",
        "3": "3",
        "4": "4",
        "9": "unknown",
    }


@pytest.mark.parametrize(
    ("header", "cells", "categories"),
    [
        ("x", ["Skull base", "skull-base", "SKULL BASE", "Convexité", "convexite"], [0, 0, 0, 1, 1]),
        ("x", ["++", "-", "+"], [0, 1, 2]),
        ("x", ["AA", "Aa", "aa"], [0, 1, 2]),
        ("x", ["ER+", "ER-", "er+"], [0, 1, 0]),
        ("x", ["<65", ">=65", "<65"], [0, 1, 0]),
        ("x", ["1", "2a", "2b"], [0, 1, 2]),
        ("sex", ["F", "weiblich", "männlich", "Male", "女"], [0, 0, 1, 1, 0]),
        ("sex", ["H", "M", "mujer"], [0, 1, 1]),
    ],
)
def test_spellings_of_one_category_are_one_and_no_others(tmp_path, header, cells, categories):
    column = cohort_with(tmp_path, header, cells * 3).predictors[header]
    assert column.dtype == object and list(column.factorize()[0]) == categories * 3


def test_a_statement_about_a_column_that_is_not_there_is_refused(tmp_path):
    with pytest.raises(InputError, match="no column 'Locaton'"):
        load_frame(tmp_path, noise_table().assign(Location=1), dictionary={"Locaton": {"kind": "category"}})


def test_cells_that_excel_shows_as_percentages_are_on_the_scale_of_typed_ones(tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "y", "Ki67", "coverage"], ["A", 1, 0.09, 0.961], ["B", 0, 23, 0.9]):
        book.active.append(row)
    book.active["C2"].number_format = book.active["D2"].number_format = "0.0%"
    book.save(tmp_path / "a.xlsx")
    predictors = load(tmp_path / "a.xlsx", outcome="y", predictors="all").predictors
    assert predictors.to_dict("list") == {"coverage": [0.961, 0.9], "Ki67": [9, 23]}
