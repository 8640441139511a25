import pytest

from radnest.model.applicability import Range
from radnest.model.frozen import load_model
from radnest.model.predict import predict_table
from radnest.report.pages.reasons import _number, main_reasons, standing_in, values_given
from tests.studies import feature_table, table_study


@pytest.mark.parametrize(
    ("value", "words", "place"),
    [
        (-10, "Far below the others", 0),
        (35, "Very low", 0),
        (45, "Low", (0.05 + 1 / 3) / 2),
        (55, "Typical", 0.5),
        (80, "High", 0.95),
        (90, "Very high", 1),
        (200, "Far above the others", 1),
    ],
)
def test_a_value_is_placed_among_the_studys(value, words, place):
    standing = standing_in(Range(low=40, lower_third=50, upper_third=60, high=80), value)
    assert (standing.words, standing.place, standing.usual) == (words, pytest.approx(place), "40 to 80")


def test_a_value_that_most_patients_share_is_typical():
    standing = standing_in(Range(low=1, lower_third=1, upper_third=1, high=5), 1)
    assert standing.words == "Typical" and 1 / 3 <= standing.place <= 2 / 3


def test_numbers_have_no_powers_of_ten():
    assert [_number(value) for value in (12345678, -0.00001234, 3.0)] == ["12,300,000", "−0.0000123", "3"]


def test_a_sheets_own_columns_are_given_in_their_own_terms(tmp_path):
    table = feature_table(features=2, signal=0.5)
    table["oedema"] = table["y"].map({0: "no", 1: "yes"}).where(table.index % 4 > 0, "no")
    table["diameter (mm)"] = 20 + 4 * table["y"] + table.index % 9
    study, _ = table_study(tmp_path, table, {"table.predictors": ["oedema", "diameter (mm)"]})
    study.run("train")
    model = load_model(study.folder.path)
    values = {"original_glcm_F0": "0", "original_glcm_F1": "0", "oedema": "yes", "diameter (mm)": "31"}
    (prediction,) = predict_table(model, values)
    assert sorted(values_given(model, prediction.row)) == ["diameter: 31 mm", "oedema: yes"]
    reasons = {reason.name: reason for reason in main_reasons(model, prediction.row)}
    assert reasons["oedema"].towards == 1 and reasons["oedema"].standing.place is None
    assert max(reason.weight for reason in reasons.values()) == 1
