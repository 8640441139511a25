import pandas as pd

from radnest.cohort.columns.mask_volumes import with_mask_volumes
from tests.cohort.builders import load_text

OUTLINED = pd.Series({"A": 4.1, "B": 12.0, "C": 3.0, "D": 1.0})
SHEET = "id,y,initial_volume_cm3\nA,1,3.9\nB,0,\nC,1,3000\nD,0,2\nE,1,\n"


def test_gaps_are_filled_and_contradictions_flagged(tmp_path):
    cohort = load_text(tmp_path, SHEET, outcome="y", with_scans=True)
    filled, flags = with_mask_volumes(cohort.predictors, OUTLINED, cohort.recipe)
    assert filled["initial_volume_cm3"].dropna().tolist() == [3.9, 12, 3000, 2]
    assert filled["size_class"].dropna().tolist() == [1, 3, 3, 1]
    assert list(flags) == ["C", "D"]
    assert "mm³" in flags["C"] and "mm³" not in flags["D"]


def test_a_model_that_needs_only_the_size_class_gets_the_same(tmp_path):
    cohort = load_text(tmp_path, SHEET, outcome="y", with_scans=True)
    filled, flags = with_mask_volumes(cohort.predictors[["size_class"]], OUTLINED, cohort.recipe)
    assert (filled["size_class"].dropna().tolist(), list(flags)) == ([1, 3, 3, 1], ["C"])


def test_the_outline_joins_clinical_predictors_but_does_not_make_them(tmp_path):
    for text, columns in (("id,y\nA,1\n", []), ("id,y,age\nA,1,50\n", [50, 2, 4.1])):
        cohort = load_text(tmp_path, text, outcome="y", with_scans=True)
        assert with_mask_volumes(cohort.predictors, OUTLINED, cohort.recipe)[0].loc["A"].tolist() == columns
