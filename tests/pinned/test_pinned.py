"""Features, predictions and Tables 2 and 3 stay what release 0.2.0 gave, for every preset."""

import pandas as pd
import pytest
import sklearn

from tests.pinned.cases import CASES, EXPECTED

# scikit-learn's SGD and forests draw differently after 1.6, which is Colab's and gave the expected values.
HAS_THE_PINNED_SKLEARN = sklearn.__version__.startswith("1.6.")
DRAWN_BY_SKLEARN = ["sgd", "random_forest"]


def comparable(table):
    if "classifier" in table and not HAS_THE_PINNED_SKLEARN:
        table = table[~table["classifier"].isin(DRAWN_BY_SKLEARN)]
    return table.drop(columns="direction", errors="ignore").infer_objects()


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_results_are_those_of_the_release(case, tmp_path):
    if case == "training-grade-grid" and not HAS_THE_PINNED_SKLEARN:
        pytest.skip("this preset's final model is chosen among scikit-learn's forests")
    found = CASES[case](tmp_path)
    assert set(found) == {path.stem for path in (EXPECTED / case).glob("*.csv")}
    for name, table in found.items():
        expected = pd.read_csv(EXPECTED / case / f"{name}.csv")
        options = {"check_dtype": False, "check_names": False, "obj": name}
        pd.testing.assert_frame_equal(
            comparable(table), comparable(expected), rtol=1e-6, atol=1e-8, **options
        )
        if "direction" in table:  # It ranks SHAP values, and rounding decides whether equal ones tie.
            pd.testing.assert_series_equal(table["direction"], expected["direction"], atol=0.2, **options)
