import pandas as pd
import pytest

from radnest.learning.importance import Explanation, Shap
from radnest.study.explain import _table_files


@pytest.mark.filterwarnings("error::pandas.errors.PerformanceWarning")
def test_shap_values_joined_from_many_pieces_are_written_without_a_warning():
    shap = pd.concat([pd.Series([1.5], ["A"], name=f"x{number}") for number in range(150)], axis=1)
    importance = pd.DataFrame({"feature": ["x0"]})
    files = _table_files(Explanation(importance, importance, None, Shap(shap, shap), "nested"), False)
    assert files["results/shap_values.csv"].decode().splitlines()[1] == "A" + ",1.5" * 150
