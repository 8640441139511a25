import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from radnest.cohort.columns.derived import derive, size_class
from radnest.columns import CLINICAL
from tests.cohort.builders import FILLED, load, load_text, write_csv


def test_the_template_gives_the_14_predictors(tmp_path):
    predictors = load(write_csv(tmp_path / "a.csv", FILLED)).predictors
    assert list(predictors) == list(CLINICAL)
    assert {name: str(dtype) for name, dtype in predictors.dtypes.items() if dtype != "float64"} == {
        "sex": "object"
    }
    assert predictors.at["007", "bed_gy"] == pytest.approx(104.2, abs=0.05)
    assert predictors.at["P1", "sfed_gy"] == pytest.approx(13.5, abs=0.05)
    assert predictors["total_margin_dose_gy"].tolist() == [18, 24, 12.5, 25]
    assert predictors["hypofractionated"].tolist() == [0, 1, 0, 1]
    np.testing.assert_allclose(predictors["paddick_index"], [0.833, 0.6727, 0.9, np.nan])


def test_alpha_beta_is_a_setting(tmp_path):
    cohort = load(write_csv(tmp_path / "a.csv", FILLED), alpha_beta_gy=10)
    assert cohort.predictors.at["P1", "bed_gy"] == pytest.approx(38.4)


@given(st.integers(1, 30), st.floats(0.5, 30), st.floats(1, 20))
def test_sfed_is_the_single_dose_with_the_same_bed(n, dose, ratio):
    values = derive({"fractions": np.array([n]), "margin_dose_per_fraction_gy": np.array([dose])}, ratio, ())
    assert values["sfed_gy"] * (1 + values["sfed_gy"] / ratio) == pytest.approx(values["bed_gy"])


def test_size_classes():
    np.testing.assert_array_equal(size_class(np.array([3.99, 4, 10, 10.01, np.nan])), [1, 2, 2, 3, np.nan])


def test_a_users_own_scale_is_not_mixed_with_ours(tmp_path):
    text = "id,y,size_class,initial_volume_cm3,bed_gy,fractions,total_margin_dose_gy\n"
    text += "A,1,Small,2,50,1,18\nB,0,,20,,1,18\n"
    predictors = load_text(tmp_path, text, outcome="y").predictors
    assert predictors["size_class"].tolist() == ["small", None]
    np.testing.assert_array_equal(predictors["bed_gy"], [50, np.nan])


def test_one_fraction_is_not_assumed(tmp_path):
    cohort = load_text(tmp_path, "id,y,total_margin_dose_gy\nA,1,18\n", outcome="y")
    assert list(cohort.predictors) == ["total_margin_dose_gy"]


def test_a_total_typed_as_a_dose_per_fraction_is_caught(tmp_path):
    text = "id,y,fractions,margin_dose_per_fraction_gy,total_margin_dose_gy\nA,1,5,25,{}\n"
    cohort = load_text(tmp_path, text.format(25), outcome="y")
    assert "is not the number of fractions times" in cohort.notes[0]
    assert cohort.predictors.filter(like="_gy").isna().all(axis=None)
    assert "may be the total dose" in load_text(tmp_path, text.format(""), outcome="y").notes[0]


def test_sex_has_one_spelling(tmp_path):
    cohort = load_text(tmp_path, "id,y,sex\nA,1,F\nB,0,female.\nC,1,MALE\nD,0,?\n", outcome="y")
    assert cohort.predictors["sex"].tolist() == ["female", "female", "male", None]


def test_a_dose_with_a_slipped_decimal_point_is_named(tmp_path):
    doses = [13, 12, 130, 14, 25, 1.3, 12.5]
    text = "id,y,total_margin_dose_gy\n" + "".join(f"P{n},{n % 2},{dose}\n" for n, dose in enumerate(doses))
    (note,) = load_text(tmp_path, text, outcome="y").notes
    assert note.startswith("Check P2 and P5:") and "decimal point" in note
