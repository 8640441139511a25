"""What users stored with a released version must open in every later one. All of it is synthetic."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from radnest.model.frozen import load_model
from radnest.model.predict import predict_scans, predict_table
from tests.studies import opened, result

VERSIONS = sorted(Path(__file__).parent.glob("v*"))


@pytest.fixture(params=VERSIONS, ids=lambda path: path.name)
def stored(request, tmp_path):
    shutil.unpack_archive(request.param / "study.zip", tmp_path / "study")
    return request.param


def test_the_studys_model_predicts_from_scans_as_it_did(stored, tmp_path):
    model = load_model(tmp_path / "study")
    found = predict_scans(model, stored / "new_scans", stored / "new.csv")
    assert model.installation_doubts == []
    expected = pd.read_csv(stored / "expected.csv")["probability"]
    assert [one.value for one in found] == pytest.approx(list(expected), abs=1e-6)


def test_each_presets_model_predicts_as_it_did(stored):
    for preset, expected in pd.read_csv(stored / "expected_rows.csv").items():
        found = predict_table(load_model(stored / f"{preset}.radnest"), stored / "rows.csv")
        assert [one.value for one in found] == pytest.approx(list(expected), abs=1e-9), preset


@pytest.mark.slow
def test_the_study_opens_whole_and_goes_on_without_its_scans(stored, tmp_path):
    study, watch = opened(tmp_path / "study")
    assert study.inputs.excluded == {"SYNTHETIC-30": "Motion"} and study.protocol.split.test_share == 0.2
    kept = ["split.csv", "features.csv", "test_log.csv", "cohort.csv", "results/predictions.csv"]
    before = {name: result(study, name) for name in kept}
    study.run()
    assert watch.jobs == {} and not (tmp_path / "study/previous").exists()
    for name, table in before.items():
        pd.testing.assert_frame_equal(result(study, name), table, check_exact=True)
    study.set({"extraction.bin_width": 20})
    study.run("extract")
    assert len(result(study, "features.csv")) == 30


def test_looking_at_the_scans_again_leaves_the_model_in_place(stored, tmp_path):
    before = (tmp_path / "study/model.radnest").read_bytes()
    opened(tmp_path / "study")[0].run("prepare")
    assert (tmp_path / "study/model.radnest").read_bytes() == before
