"""The notebooks' last cell as under papermill. `test_notebooks.py` runs them with papermill itself."""

import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from radnest.app.hosts.page import CellStoppedError
from radnest.model.frozen import load_model
from radnest.model.predict import predict_scans, predict_table
from tests.app.clicking import printed_by
from tests.studies import QUICK, feature_table, opened, published, result
from tests.study.small_scans import IDS, write_patients


@pytest.mark.parametrize("notebook", ["04_explain", "06_report"])
def test_a_stale_study_is_refused_and_its_test_set_is_not_scored(notebook, reported):
    opened(reported, {"validation.repeats": 2})[0].save()
    scorings = (reported / "test_log.csv").read_bytes()
    before = published(reported)
    with pytest.raises(CellStoppedError, match=r"Nothing was trained or scored\. Run 03_train first"):
        printed_by(notebook, study_folder=reported)
    assert (reported / "test_log.csv").read_bytes() == scorings and published(reported) == before


def test_settings_that_would_need_another_model_are_refused_by_the_report_and_not_kept(reported):
    scorings = (reported / "test_log.csv").read_bytes()
    with pytest.raises(CellStoppedError, match="Run 03_train first"):
        printed_by("06_report", study_folder=reported, settings="validation.repeats: 2")
    assert (reported / "test_log.csv").read_bytes() == scorings
    assert not opened(reported)[0].is_out_of_date("train")


@pytest.mark.slow
def test_settings_of_the_report_alone_score_nothing(reported):
    scorings = (reported / "test_log.csv").read_bytes()
    assert "The study is complete" in printed_by(
        "06_report", study_folder=reported, settings="report.analyses: correlations"
    )
    assert opened(reported)[0].protocol.report.analyses == ("correlations",)
    assert (reported / "test_log.csv").read_bytes() == scorings


def test_a_notebook_out_of_order_names_the_one_to_run(untrained, tmp_path):
    assert "Run 01_preprocess first" in printed_by("03_train")
    printed_by("01_preprocess", study_folder=untrained)
    for notebook in ("04_explain", "05_predict", "06_report"):
        assert "Run 03_train first" in printed_by(notebook)
    assert not (untrained / "test_log.csv").exists()


def test_the_dictionary_is_shown_or_the_run_stops_with_the_option_to_give():
    table = feature_table(80).assign(Location=np.repeat([1, 2, 3, 4], 20))
    table[["id", "Location", "y"]].to_csv("clinical.csv", index=False)
    features = table.drop(columns=["Location", "y"])
    pd.concat([features.assign(Structure=name) for name in ("GTV", "Cord")]).to_csv(
        "features.csv", index=False
    )
    form = {"table": ["clinical.csv", "features.csv"], "outcome": "y"}
    with pytest.raises(CellStoppedError, match='--keep-rows "Structure=GTV"'):
        printed_by("01_preprocess", **form)

    column = ["Location: category", "Location: predictor"]
    shown = printed_by("01_preprocess", **form, keep_rows=["Structure=GTV"], column=column)
    assert "80 rows in both" in shown
    assert re.search(r"Location 1, 2, 3… Predictor you chose it.* Category none", shown)


def test_every_parameter_about_the_sheet_reaches_the_study(tmp_path):
    table = feature_table().rename(columns={"id": "Code"})
    rows = len(table)
    table.assign(
        Result=table.pop("y").map({0: "poor", 1: "good"}),
        Treated=pd.date_range("2015-01-13", periods=rows, freq="17D"),
        Person=[f"X{row // 2}" for row in range(rows)],
        Centre=["North", "North", "South", "South", "South"] * (rows // 5),
        Weight=np.linspace(50, 99, rows).round(1)[np.random.default_rng(0).permutation(rows)],
    ).to_csv("sheet.csv", index=False)
    Path("theirs.yaml").write_text("seed: 11\n")
    sheet = {"id": "Code", "outcome": "Result", "positive": "good", "date": "Treated", "group": "Person"}
    sheet["site"] = "Centre"
    printed_by(
        "01_preprocess",
        data="my own files",
        study_folder="named",
        use_drive="false",
        protocol="theirs.yaml",
        table="sheet.csv",
        predictors="Weight",
        exclude="P003: Motion; P004",
        settings="validation.repeats: 1; validation.outer_folds=3",
        **sheet,
    )
    study, _ = opened(tmp_path / "studies/named")
    protocol = study.protocol
    assert {name: getattr(protocol.table, name) for name in sheet} == sheet
    assert (protocol.seed, protocol.validation.repeats, protocol.validation.outer_folds) == (11, 1, 3)
    assert "Weight" in study.cohort().predictors
    assert list(study.inputs.excluded) == ["P003", "P004"] and study.inputs.excluded["P003"] == "Motion"


@pytest.mark.slow
def test_every_parameter_about_the_scans_reaches_the_study(tmp_path):
    write_patients(tmp_path / "scans", IDS)
    for name in IDS:
        Path("second", name).mkdir(parents=True)
        shutil.copy(f"scans/{name}/mask_GTV.nii.gz", f"second/{name}")
    treated = {"id": IDS, "treatment_date": "2015-01-20", "initial_volume_cm3": 4}
    pd.DataFrame(treated).to_csv("sheet.csv", index=False)
    pd.DataFrame({"id": IDS, "date": "2019-01-20", "volume_cm3": [1, 5, 1, 5]}).to_csv(
        "volumes.csv", index=False
    )
    files = {"table": "sheet.csv", "scans": "scans", "second_masks": "second", "volumes": "volumes.csv"}
    shown = printed_by(
        "01_preprocess", preset="gamma-knife-consensus", structure="GTV", sequence="T2", **files
    )
    assert "4 patients can be used" in shown and "Dice" in shown
    assert "for each of 4 patients" in printed_by("02_extract", settings="extraction.classes: firstorder")
    study, _ = opened(tmp_path / "studies/my_study")
    assert (study.protocol.preset, study.protocol.scans.sequence) == ("gamma-knife-consensus", ("T2",))
    assert study.cohort().rows["outcome"].tolist() == [1, 0, 1, 0]
    assert not any("glcm" in name for name in result(study, "features.csv"))


@pytest.mark.slow
def test_the_parameters_of_training_and_a_new_split(reported):
    changes = {"study_folder": reported, "test_share": 0.3, "repeats": 2, "seed": 7}
    with pytest.raises(CellStoppedError, match="redraw"):
        printed_by("03_train", **changes)
    assert "better than chance" in printed_by("03_train", **changes, redraw_split=True)
    study, _ = opened(reported)
    assert (study.protocol.seed, study.protocol.validation.repeats) == (7, 2)
    assert result(study, "split.csv")["split"].eq("test").sum() == 22


@pytest.mark.slow
def test_a_feature_table_goes_straight_to_training():
    feature_table().to_csv("features.csv", index=False)
    shown = printed_by("03_train", study_folder="mine", table="features.csv", outcome="y", settings=QUICK)
    assert "better than chance" in shown and "Final model" in shown


def test_a_studys_model_predicts_for_a_table(reported):
    feature_table(5, seed=3).to_csv("new.csv", index=False)
    shown = printed_by("05_predict", study_folder="Reported", table="new.csv")
    for prediction in predict_table(load_model(reported), Path("new.csv")):
        assert re.search(rf"{prediction.id} \D*{100 * min(max(prediction.value, 0.01), 0.99):.0f}%", shown)


@pytest.mark.slow
def test_the_parameters_of_a_prediction_from_scans(trained_folder, small_cohort):
    expected = predict_scans(load_model(trained_folder), small_cohort.new_scans, small_cohort.new_table)[1]
    given = {"model": trained_folder / "model.radnest", "table": small_cohort.new_table}
    assert f"{expected.id} {expected.value:.0%}" in printed_by(
        "05_predict", scans=small_cohort.new_scans, **given
    )

    folder = shutil.copytree(small_cohort.new_scans / expected.id, Path("new"))
    shutil.copy(small_cohort.scans / "SYNTHETIC-001/T1C.nii.gz", folder / "other.nii.gz")
    one = {"scan": folder, "mask": folder / "mask.nii.gz", "sequence": "T1C", "patient": expected.id}
    assert f"{expected.value:.0%} probability" in printed_by("05_predict", **one, **given)
