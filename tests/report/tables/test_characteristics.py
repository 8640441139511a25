import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact

from radnest.report.tables.characteristics import characteristics

GROUPS = {"A": pd.RangeIndex(10), "B": pd.RangeIndex(10, 20)}


def lines(values, groups=GROUPS):
    table = characteristics({"x": pd.Series(values)}, groups, pd.Series(range(len(values))), with_tests=True)
    return {line[0]: line[1:] for line in table.to_numpy().tolist()}


def test_shares_are_of_those_recorded():
    p = fisher_exact([[6, 2], [1, 9]]).pvalue
    assert lines([1] * 6 + [0] * 2 + [np.nan] * 2 + [1] + [0] * 9) == {
        "x: yes": ["6 (75%)", "1 (10%)", f"{p:.3f}"],
        "x: not recorded": ["2", "0", ""],
    }


def test_a_rare_category_is_not_named():
    assert list(lines(["clinic"] * 19 + ["Dr Who's own patient"])) == ["x: clinic", "x: rarer values"]


def test_rarer_values_are_counted_only_if_enough_patients_have_one():
    assert lines(["clinic"] * 19 + ["home"])["x: rarer values"] == ["–", "–", ""]
    assert lines(["clinic"] * 15 + list("abcde"))["x: rarer values"] == ["0 (0%)", "5 (50%)", ""]


def test_a_tiny_groups_values_are_not_shown():
    groups = {"A": pd.RangeIndex(18), "B": pd.RangeIndex(18, 20)}
    assert lines(np.arange(20) + 0.5, groups)["x"][:2] == ["9.0 (4.8 to 13.2)", "–"]


def test_one_patients_many_lesions_make_nothing_common():
    columns = {"primary": pd.Series(["thymus"] * 8 + ["lung"] * 8), "age": pd.Series([31.5] * 8 + [60.5] * 8)}
    patients = pd.Series([0] * 8 + list(range(1, 9)))
    table = characteristics(columns, {"One": patients.index[:8], "Others": patients.index[8:]}, patients)
    assert list(table["Characteristic"]) == ["primary: lung", "primary: rarer values", "age"]
    assert "31.5" not in table.to_string() and "60.5" in table.to_string()


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("pixel_mm", "x: 1"),
        ("T2_slice_thickness_mm", "x: 1"),
        ("field_strength_t", "x: 1"),
        ("fractions", "x: 1"),
        ("Midline shift (mm)", "x: 1"),
        ("hypofractionated", "x: yes"),
        ("Prior surgery", "x: yes"),
    ],
)
def test_a_quantity_that_is_always_1_is_not_a_yes(name, line):
    assert lines(pd.Series([1.0] * 20, name=name)) == {line: ["10 (100%)", "10 (100%)", "–"]}


def test_grades_are_shown_in_capitals():
    assert list(lines(["i", "ii", "iii", "iv"] * 5)) == ["x: I", "x: II", "x: III", "x: IV"]
