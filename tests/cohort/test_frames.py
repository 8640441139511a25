import numpy as np
import pandas as pd
import pytest

import radnest
from tests.studies import feature_table, opened, table_study


def cohort_of(frame, folder, changes=None):
    study, _ = opened(folder, {"table.outcome": "y"} | (changes or {}))
    study.use_table(frame)
    return study.cohort()


@pytest.mark.parametrize("decimal", [None, "point", "comma"])
@pytest.mark.parametrize("dtype", [float, "Float64"])
def test_numbers_keep_their_values_whatever_the_decimal_setting(tmp_path, decimal, dtype):
    values = [4.911, -12.345, 123.456, 1000.0, 1e-7, 1.5e22, 0.1 + 0.2, np.nan]
    frame = pd.DataFrame({"y": [0, 1] * 4, "original_glcm_Contrast": pd.Series(values, dtype=dtype)})
    found = cohort_of(frame, tmp_path, {"table.decimal": decimal}).predictors["original_glcm_Contrast"]
    np.testing.assert_array_equal(found, values)


def test_whole_number_ids_stay_the_same_when_pandas_makes_floats_of_them(tmp_path):
    frame = feature_table(6).assign(id=np.arange(1.0, 7))
    assert list(cohort_of(frame, tmp_path).rows.index) == list("123456")


@pytest.mark.parametrize("name", ["Study code", "Patient ID", "id"])
def test_a_named_index_gives_the_ids(tmp_path, name):
    frame = feature_table(4).drop(columns="id").set_axis(pd.Index([1007, 1002, 1005, 1001], name=name))
    assert list(cohort_of(frame, tmp_path).rows.index) == ["1007", "1002", "1005", "1001"]


def test_false_can_be_the_event(tmp_path):
    frame = feature_table(4).assign(y=[True, False, False, True])
    assert list(cohort_of(frame, tmp_path, {"table.positive": False}).rows["outcome"]) == [0, 1, 1, 0]


@pytest.mark.parametrize("given", [None, {"y": [0, 1]}, pd.Series([1])])
def test_what_is_no_table_is_refused_in_words(tmp_path, given):
    with pytest.raises(radnest.InputError, match="data frame or the path"):
        opened(tmp_path)[0].use_table(given)


def test_an_empty_row_keeps_its_place_among_predictions(tmp_path):
    study, _ = table_study(tmp_path / "study", feature_table())
    study.run("train")
    model, rows = radnest.load_model(study), feature_table(3).drop(columns=["id", "y"])
    whole = radnest.predict_table(model, rows)
    rows.iloc[1] = np.nan
    found = radnest.predict_table(model, rows)
    assert list(found["probability"][[0, 2]]) == list(whole["probability"][[0, 2]])
    assert not found["reliable"][1]
