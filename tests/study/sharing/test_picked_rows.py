import pandas as pd

from radnest.study.sharing.private_names import without_private_names
from tests.studies import feature_table, table_study


def shared(tmp_path, table, keep_rows):
    study, _ = table_study(tmp_path / "study", table, {"table.keep_rows": keep_rows})
    return without_private_names(study.protocol, study.patients()).table.keep_rows


def test_values_that_picked_whole_patients_stay_in_the_study(tmp_path):
    table = feature_table(30).assign(Doctor=["Quibble"] * 24 + ["Jablonski"] * 3 + ["Other"] * 3)
    assert shared(tmp_path, table, {"Doctor": ["Quibble", "Jablonski"]}) == {}


def test_a_common_structure_leaves_and_a_rare_one_does_not(tmp_path):
    tumours = feature_table(30).assign(Structure=["GTV"] * 29 + ["GTV Smith"])
    table = pd.concat([tumours, feature_table(30, seed=1).assign(Structure="Brainstem")])
    assert shared(tmp_path, table, {"Structure": ["GTV", "GTV Smith"]}) == {"Structure": ("GTV",)}
