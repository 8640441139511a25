import pandas as pd
import pytest

from tests.studies import feature_table, table_study

FIRST, SECOND, THIRD = (f"original_glcm_F{number}" for number in range(3))


@pytest.fixture
def study(tmp_path):
    study, _ = table_study(tmp_path / "study", feature_table(30, 3))
    study.run("extract")
    return study


def open_copy(study):
    return pd.read_csv(study.folder.path / "columns.csv").set_index("column")


def predictors_after_saving(study, copy, header, role):
    copy.loc[header, "role"] = role
    copy.to_csv(study.folder.path / "columns.csv", sep=";")
    study.run("extract")
    return list(study.features())[1:]


def test_an_older_copy_undoes_no_later_change(study):
    copy = open_copy(study)
    study.set_column(SECOND, "unused")
    study.run("extract")
    assert predictors_after_saving(study, copy, FIRST, "unused") == [THIRD]
    assert predictors_after_saving(study, copy, FIRST, "predictor") == [FIRST, THIRD]


def test_a_change_can_be_undone_in_the_present_file(study):
    study.set_column(SECOND, "unused")
    study.run("extract")
    for role, count in [("predictor", 3), ("unused", 2), ("predictor", 3), ("unused", 2)]:
        assert len(predictors_after_saving(study, open_copy(study), SECOND, role)) == count
