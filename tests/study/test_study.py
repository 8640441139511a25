"""The Python face of a study: paths as text, tables as data frames, and results as data frames."""

import numpy as np
import pandas as pd
import pytest

from radnest.errors import InputError
from tests.studies import QUICK, feature_table, opened, result, table_study


def frame_study(folder, frame):
    study, _ = opened(str(folder), {**QUICK, "table.outcome": "y"})
    study.use_table(frame)
    return study


@pytest.mark.parametrize(
    "arrange",
    [
        lambda table: table,
        lambda table: table.set_index("id"),
        lambda table: table.set_index("id", drop=False),
        lambda table: table.set_index("id").rename_axis(None),
        lambda table: table.astype({"original_glcm_F0": "float32"}),
    ],
)
def test_a_data_frame_loses_neither_a_digit_nor_its_ids(tmp_path, arrange):
    table = feature_table()
    table["original_glcm_F1"] *= 1e-12
    frame = arrange(table)
    frame_study(tmp_path / "study", frame).run("extract")

    reopened, _ = opened(tmp_path / "study")
    reopened.run("extract")
    features = reopened.features()
    assert list(features["id"]) == list(table["id"])
    assert np.array_equal(features.filter(like="glcm"), frame.filter(like="glcm").astype(float))


def test_each_result_names_the_step_that_makes_it(tmp_path):
    study = frame_study(tmp_path / "study", feature_table())
    with pytest.raises(InputError, match="step extract"):
        study.features()
    study.run("extract")
    for ask in (study.performance, study.predictions):
        with pytest.raises(InputError, match="step train"):
            ask()
    study.run("train")
    with pytest.raises(InputError, match="step explain"):
        study.importance()
    study.run("explain")
    for name in ("performance", "predictions", "importance"):
        pd.testing.assert_frame_equal(getattr(study, name)(), result(study, f"results/{name}.csv"))


def test_a_path_may_be_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    feature_table().to_csv("table.csv", index=False)
    (tmp_path / "scans").mkdir()
    study = frame_study("study", "table.csv")
    study.use_volumes("table.csv")
    study.add_scans("scans")
    study.use_second_masks("scans")
    assert study.table_path == study.volumes_path == tmp_path / "table.csv"
    assert study.inputs.scans == (study.inputs.second_masks,) == (str(tmp_path / "scans"),)
    study.remove_scans("scans")
    assert study.inputs.scans == ()


@pytest.mark.parametrize(
    "change", [lambda study: study.set({"seed": 5}), lambda study: study.exclude(3, "Motion")]
)
def test_results_of_other_settings_or_patients_are_not_given_as_the_present_ones(tmp_path, change):
    study, _ = table_study(tmp_path / "study", feature_table().assign(id=range(70)))
    study.run("train")
    assert len(study.predictions()) == 70
    change(study)
    with pytest.raises(InputError, match="have changed since"):
        study.performance()


@pytest.mark.slow
def test_a_report_that_is_redone_for_the_same_model_does_not_displace_an_earlier_models(tmp_path):
    study, _ = table_study(tmp_path / "study", feature_table())
    study.run()
    first_report = (study.folder.path / "report.html").read_bytes()
    study.set({"seed": 5})
    study.run()
    study.inputs = study.inputs.but(credit="Synthetic data")
    study.run("train")
    assert (study.folder.path / "previous/report.html").read_bytes() == first_report
    assert (study.folder.path / "previous/same_model/report.html").is_file()
