import pandas as pd
import pytest

from radnest.cohort.columns.recipe import Recipe
from radnest.cohort.columns.suggesting import fitting_suggestions
from radnest.cohort.new_patients import Needs, read_new_patients


def read(tmp_path, header, needed):
    pd.DataFrame({"id": ["A", "B"], header: [0.4, 0.5]}).to_csv(tmp_path / "new.csv", index=False)
    return read_new_patients(tmp_path / "new.csv", Needs([needed], Recipe()))


@pytest.mark.parametrize(
    ("header", "name", "is_offered"),
    [
        ("Tumour vol (cc)", "initial_volume_cm3", True),
        ("Vol change at 2y (%)", "initial_volume_cm3", False),
        ("Volume (%)", "initial_volume_cm3", False),
        ("Volume at 12 months", "initial_volume_cm3", False),
        ("volume_ratio", "initial_volume_cm3", False),
        ("Age at death", "age", False),
        ("Dose at salvage", "total_margin_dose_gy", False),
        ("Dose at the 50% isodose", "total_margin_dose_gy", True),
        ("Target coverage (%)", "coverage", True),
        ("Vol at last scan", "last_volume_cm3", True),
    ],
)
def test_nothing_later_or_relative_is_offered_as_a_value_before_treatment(tmp_path, header, name, is_offered):
    assert (name in fitting_suggestions(read(tmp_path, header, "kps").sheet, header)) == is_offered


@pytest.mark.parametrize(("header", "similar"), [("Karnofski", ["Karnofski"]), ("Karnofsky after", [])])
def test_nor_for_a_column_of_the_studys_own(tmp_path, header, similar):
    assert read(tmp_path, header, "Karnofsky").absent == {"Karnofsky": similar}
