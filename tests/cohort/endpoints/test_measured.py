import numpy as np
import pytest

from radnest.errors import InputError
from tests.cohort.builders import load_text


def sheet(header, values):
    rows = [f'P{n},{40 + n * 7 % 31},"{value}"' for n, value in enumerate(values)]
    return "\n".join([f"id,age,{header}", *rows])


@pytest.mark.parametrize("spelling", ["{}", "{} %", "{}%", " {} "])
def test_many_different_numbers_are_a_measurement(tmp_path, spelling):
    values = np.arange(-15, 15) * 2.5
    typed = [*map(spelling.format, values), "n/a", ""]
    cohort = load_text(tmp_path, sheet("Shrinkage (%)", typed), outcome="Shrinkage (%)")
    assert (cohort.outcome_kind.name, cohort.outcome_kind.unit) == ("measurement", "%")
    np.testing.assert_equal(cohort.rows["outcome"].to_numpy(), [*values, np.nan, np.nan])


def test_several_classes_are_refused_with_the_offer_to_merge_them(tmp_path):
    text = sheet("Grade", [1, 2, 3] * 10)
    with pytest.raises(InputError, match=r"3 classes.*merge them.*Grade: number"):
        load_text(tmp_path, text, outcome="Grade")
    merged = {"Grade": {"values": {"1": "no", "2": "yes", "3": "yes"}}}
    assert load_text(tmp_path, text, outcome="Grade", dictionary=merged).rows["outcome"].sum() == 20
    as_numbers = load_text(tmp_path, text, outcome="Grade", dictionary={"Grade": {"kind": "number"}})
    assert list(as_numbers.rows["outcome"]) == [1, 2, 3] * 10


@pytest.mark.parametrize("header", ["OS (months)", "Survival days", "time_to_progression_months"])
def test_a_survival_time_is_not_taken_for_a_measurement(tmp_path, header):
    with pytest.raises(InputError, match="seems to hold times to an event"):
        load_text(tmp_path, sheet(header, range(3, 33)), outcome=header)


def test_cells_with_a_percent_sign_give_the_unit_and_a_fraction_among_them_is_asked_about(tmp_path):
    typed = [f"{value}%" for value in range(-15, 15)]
    cohort = load_text(tmp_path, sheet("Shrinkage", [*typed, "40"]), outcome="Shrinkage")
    assert cohort.outcome_kind.unit == "%" and list(cohort.rows["outcome"]) == [*range(-15, 15), 40]
    with pytest.raises(InputError, match=r"0\.4.* could be a fraction or a percentage"):
        load_text(tmp_path, sheet("Shrinkage", [*typed, "0.4"]), outcome="Shrinkage")


@pytest.mark.parametrize("negatives", [4, 25])
def test_negatives_in_an_accountants_brackets_are_never_just_left_out(tmp_path, negatives):
    typed = [f"({value})" if value <= negatives else value for value in range(1, 31)]
    with pytest.raises(InputError, match=r"'\(1\)' is not a plain number"):
        load_text(tmp_path, sheet("Change", typed), outcome="Change")


def test_volumes_that_could_be_excels_dates_are_a_measurement(tmp_path):
    cohort = load_text(tmp_path, sheet("Residual (mm3)", range(30000, 30030)), outcome="Residual (mm3)")
    assert cohort.outcome_kind.unit == "mm3"


def test_a_value_that_would_decide_the_result_is_asked_about_and_then_stands_in_the_verdict(tmp_path):
    text = sheet("Shrinkage", [*range(10, 70), 455])
    with pytest.raises(InputError, match=r"row 62.*'455' lies so far"):
        load_text(tmp_path, text, outcome="Shrinkage")

    def said(counts_as):
        dictionary = {"Shrinkage": {"values": {"455": counts_as}}}
        return load_text(tmp_path, text, outcome="Shrinkage", dictionary=dictionary)

    assert said("45.5").rows["outcome"].iloc[-1] == 45.5 and not said("45.5").outcome_cautions
    assert said("unknown").rows["outcome"].count() == 60
    assert "in 1 patient. That alone makes up 89%" in said("455").outcome_cautions[0]
