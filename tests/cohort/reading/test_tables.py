import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from radnest.cohort.reading.tables import Table
from radnest.errors import InputError
from tests.cohort.builders import FILLED, PATIENTS, load, load_text, write_csv, write_xlsx

HEADERS = [
    *("Patient ID ", "Treatment Date", "AGE (years)", "Gender", "Number of fractions"),
    *("Margin dose per fraction (Gy)", "Maximum dose per fraction [Gy]", "Coverage (%)", " selectivity"),
    *(
        "Initial volume (cm³)",
        "Last volume, cc",
        "Last follow-up date",
        "SalvageDate",
        "Salvage for growth (Y/N)",
    ),
]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_an_untidy_sheet_gives_the_same_cohort(tmp_path, suffix):
    table = [HEADERS, PATIENTS[0], [], PATIENTS[1], HEADERS, *PATIENTS[2:], ["Mean", None, 59.8]]
    rows = [["Meningiomas, 2015 to 2018"], ["Unit", "Gamma Knife"], [], *([None, *row] for row in table)]
    rows += [[], ["Volumes by the planning system"]]
    path = tmp_path / f"a.{suffix}"
    write_csv(path, rows) if suffix == "csv" else write_xlsx(path, S=rows)
    untidy, clean = load(path), load(write_csv(tmp_path / "clean.csv", FILLED))
    pd.testing.assert_frame_equal(untidy.rows, clean.rows)
    pd.testing.assert_frame_equal(untidy.predictors, clean.predictors)
    assert untidy.notes == ["Read as totals or footnotes, not as patients: row 11 and row 13."]


def test_headers_over_several_rows_are_joined(tmp_path):
    text = "ID,y,First,,Second,\n,,dose,n,dose,n\nA,1,12,1,14,2\n"
    cohort = load_text(tmp_path, text, outcome="y", header_row=1, header_rows=2, predictors="all")
    assert cohort.predictors.loc["A"].to_dict() == {
        "First dose": 12,
        "First n": 1,
        "Second dose": 14,
        "Second n": 2,
    }


def numbers(tmp_path, cells, **settings):
    text = "id;y;x\n" + "".join(f"P{row};1;{cell}\n" for row, cell in enumerate(cells))
    return load_text(tmp_path, text, outcome="y", predictors=["x"], **settings).predictors["x"].tolist()


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234", "2,5"], [1.234, 2.5]),
        (["1,234", "2.5"], [1234, 2.5]),
        (["1.234", "2,5"], [1234, 2.5]),
        (["1.234", "7"], [1.234, 7]),
        (["1.234,5", "1 234,5", "−0,125"], [1234.5, 1234.5, -0.125]),
        (["４．５", "٤٫٥", "１２", "४२"], [4.5, 4.5, 12, 42]),
        (["18%", "12", "7"], [18, 12, 7]),
        (["96%", "0.96", "96.1 %"], [0.96, 0.96, 0.961]),
        (["n/a", "-", "?", "", "#DIV/0!", "inf", "3"], [np.nan] * 6 + [3]),
    ],
)
def test_numbers_as_people_type_them(tmp_path, cells, values):
    np.testing.assert_array_equal(numbers(tmp_path, cells), values)


def test_an_ambiguous_comma_is_asked_about(tmp_path):
    with pytest.raises(
        InputError, match=r"row 2, column 'x': '1,234' could mean 1.234 or 1234.*table.decimal"
    ):
        numbers(tmp_path, ["1,234", "7"])
    assert numbers(tmp_path, ["1,234", "7"], decimal="comma") == [1.234, 7]
    assert numbers(tmp_path, ["1,234", "7"], decimal="point") == [1234, 7]


def test_a_slip_among_numbers_does_not_turn_them_into_categories(tmp_path):
    np.testing.assert_array_equal(
        numbers(tmp_path, [3, 1, 4, 1, 5, 9, 2, 6, "1O"]), [3, 1, 4, 1, 5, 9, 2, 6, np.nan]
    )


def test_a_row_split_by_an_unquoted_comma_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"Row 3 of .* 4 values under 3 headers"):
        load_text(tmp_path, "id,age,y\nA,61,1\nB,61,5,0\n", outcome="y")


def test_a_misspelt_column_gets_the_nearest_header(tmp_path):
    with pytest.raises(InputError, match=r"no column 'Respons' \(asked for by table.outcome\).*Response"):
        load_text(tmp_path, "id,age,Response\nA,61,1\n", outcome="Respons")


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_floats_are_read_exactly(value):
    assert Table.of_one({"x": value})["x"].numbers.values[0] == value


def test_an_answer_that_reads_total_is_no_totals_row(tmp_path):
    text = "Resection,id,y,age\nTotal,A,1,50\nPartial,B,0,60\nTotal,C,0,70\n"
    assert list(load_text(tmp_path, text, outcome="y").rows.index) == ["A", "B", "C"]


def test_commas_in_a_title_and_in_numbers_do_not_make_the_separator(tmp_path):
    text = "Meningiomas, all\nid;y;age;Volume, cc\nA;1;50,5;1,5\nB;0;60;2,5\n"
    assert load_text(tmp_path, text, outcome="y").predictors["age"].tolist() == [50.5, 60]


def test_examples_excluded_patients_and_summaries_are_no_patients(tmp_path):
    text = "id,y,age\nBeispiel,1,50\nA,1,61\nB,0,72\nExcluded patients,,\nC,1,40\nSecond series,,\nD,0,55\n"
    cohort = load_text(tmp_path, text + "Mittelwert,0.4,60\nMax,1,72\n", outcome="y")
    assert list(cohort.rows["outcome"].dropna().index) == ["A", "B", "D"]
