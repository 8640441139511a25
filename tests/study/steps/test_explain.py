import pandas as pd
import pytest
from shap import Explanation

from radnest.learning.importance import Importance
from radnest.study.steps.explain import _table_files
from tests.studies import feature_table, table_study


@pytest.mark.filterwarnings("error::pandas.errors.PerformanceWarning")
def test_shap_values_joined_from_many_pieces_are_written_without_a_warning():
    pieces = pd.concat([pd.Series([1.5], ["A"], name=f"x{number}") for number in range(150)], axis=1)
    shap = Explanation(pieces.to_numpy(), feature_names=list(pieces), instance_names=["A"])
    importance = pd.DataFrame({"feature": ["x0"]})
    files = _table_files(Importance(importance, importance, None, shap, "nested"), False)
    assert files["results/shap_values.csv"].decode().splitlines()[1] == "A" + ",1.5" * 150


def test_the_beeswarm_says_which_colour_each_category_has(tmp_path):
    table = feature_table()
    table["oedema"] = ["none" if y == (row % 5 == 0) else "marked" for row, y in enumerate(table["y"])]
    study, _ = table_study(tmp_path / "study", table, {"table.predictors": ["oedema"]})
    study.run("explain")
    assert "oedema (low to high: marked, none)" in (tmp_path / "study/results/beeswarm.svg").read_text()
