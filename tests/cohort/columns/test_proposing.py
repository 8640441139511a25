import pandas as pd
import pytest

from radnest.errors import InputError
from tests.cohort.builders import load, write_csv

COLUMNS = {
    "id": lambda n: f"P{n}",
    "age": lambda n: 40 + n,
    "original_glcm_Contrast": lambda n: n / 7,
    "binROI3D_Db_D": lambda n: 2 + n / 70,
    "Location": lambda n: ("Convexity", "convexity ", "Skull base")[n % 3],
    "Oedema": lambda n: ("yes", "N", "Y", "no")[n % 4],
    "KPS": lambda n: 60 + n,
    "T1 post contrast": lambda n: n,
    "Comments": lambda n: f"seen by team {n}",
    "MRI": lambda n: f"2020-01-{n + 1:02}",
    "Date of birth": lambda n: 20000 + n,
    "Lesion ID code": lambda n: n,
    "diagnostics_Image-original_Mean": lambda n: n,
    "last_volume_cm3": lambda n: n,
    "Volume 12 months": lambda n: n,
    "FU_original_shape_Sphericity": lambda n: n,
    "Recurrent tumour": lambda n: n % 2,
    "Blank": lambda n: "",
    "": lambda n: n,
}
AUTOMATIC = ["age", "original_glcm_Contrast", "binROI3D_Db_D"]


def cohort(tmp_path, outcome=lambda n: n % 5 == 0, **settings):
    columns = COLUMNS | {"y": outcome}
    rows = [list(columns), *([make(n) for make in columns.values()] for n in range(12))]
    return load(write_csv(tmp_path / "a.csv", rows), outcome="y", **settings)


def test_only_radiomic_names_and_the_templates_columns_enter_by_themselves(tmp_path):
    found = cohort(tmp_path)
    assert found.kinds == dict(zip(AUTOMATIC, ["clinical", "radiomics", "fractal"], strict=True))
    assert {*found.left_out, *found.predictors} == {*COLUMNS, "y", "column 19"} - {""}


def test_all_leaves_out_ids_dates_and_follow_up(tmp_path):
    predictors = cohort(tmp_path, predictors="all").predictors
    assert list(predictors) == [*AUTOMATIC, "Location", "Oedema", "KPS", "T1 post contrast"]
    assert predictors["Location"].tolist()[:3] == ["convexity", "convexity", "skull base"]
    assert predictors["Oedema"].tolist()[:4] == [1, 0, 1, 0]


def test_named_columns_enter_and_others_can_be_left_out(tmp_path):
    found = cohort(tmp_path, predictors=["kps", "Recurrent tumour"], leave_out=["Age"])
    assert list(found.predictors) == [*AUTOMATIC[1:], "KPS", "Recurrent tumour"]
    assert (found.kinds["KPS"], found.left_out["age"]) == ("clinical", "listed in table.leave_out")


@pytest.mark.parametrize("name", ["y", "id", "last_volume_cm3", "Comments", "MRI"])
def test_some_columns_cannot_be_asked_for(tmp_path, name):
    with pytest.raises(InputError, match=f"The column '{name}'"):
        cohort(tmp_path, predictors=[name])


def test_predictors_and_recipe_do_not_depend_on_outcomes(tmp_path):
    one, other = (
        cohort(tmp_path, outcome, predictors="all") for outcome in (lambda n: n < 3, lambda n: n % 2 or "")
    )
    pd.testing.assert_frame_equal(one.predictors, other.predictors)
    assert (one.recipe, one.left_out) == (other.recipe, other.left_out)


def test_the_recipe_holds_no_id_and_no_rare_category(tmp_path):
    recipe = cohort(tmp_path, predictors="all").recipe
    assert recipe["categories"] == {"Location": ["convexity"]}
    assert "P1" not in str(recipe)


def test_an_outcome_under_one_of_our_names_is_no_predictor_even_if_derivable(tmp_path):
    path = write_csv(tmp_path / "a.csv", [["id", "age", "hypofractionated", "fractions"], ["A", 50, 1, 3]])
    assert "hypofractionated" not in load(path, outcome="hypofractionated").predictors
