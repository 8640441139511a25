"""Whole studies on small feature tables: leaks, the stored split, and what is redone."""

import numpy as np
import pandas as pd
import pytest

from radnest.errors import InputError
from radnest.model.frozen import load_model
from radnest.study.parallel import Workers
from tests.studies import feature_table, opened, published, result, table_study

HELD_OUT = {"split.test_share": 0.2}


@pytest.fixture
def done(tmp_path):
    study, _ = table_study(tmp_path / "study", feature_table(), HELD_OUT)
    study.run("train")
    return study


def sides(study):
    return result(study, "split.csv").set_index("id")["split"]


def test_changing_the_test_patients_changes_no_prediction_of_the_model(done, tmp_path):
    table, in_test = feature_table(), sides(done).to_numpy() == "test"
    before = load_model(done.folder.path).predictor.predict(table)
    changed = table.copy()
    changed.loc[in_test, "y"] = 1 - changed["y"]
    changed.loc[in_test, changed.filter(like="glcm").columns] *= -40

    (tmp_path / "other").mkdir()
    (tmp_path / "other/split.csv").write_bytes((done.folder.path / "split.csv").read_bytes())
    other, watch = table_study(tmp_path / "other", changed, HELD_OUT)
    other.run("train")

    assert watch.jobs["Training"] > 0
    after = load_model(other.folder.path)
    assert np.array_equal(after.predictor.predict(table), before)
    assert after.card.applicability == load_model(done.folder.path).card.applicability


@pytest.mark.slow
def test_the_number_of_jobs_changes_nothing(done, tmp_path):
    other, _ = table_study(tmp_path / "other", feature_table(), HELD_OUT)
    other.workers = Workers(jobs=2)
    other.run("train")
    ours, theirs = published(done.folder.path), published(other.folder.path)
    assert {name for name in ours if ours[name] != theirs[name]} == {"study.json"}


def test_a_second_run_does_no_work_and_touches_no_result(done):
    times = {name: (done.folder.path / name).stat().st_mtime_ns for name in published(done.folder.path)}
    again, watch = opened(done.folder.path)
    again.run("train")
    assert watch.jobs == {}
    assert times == {name: (done.folder.path / name).stat().st_mtime_ns for name in times}
    assert len(result(done, "test_log.csv")) == 1


def test_every_lost_or_cut_file_comes_back(done):
    folder, before = done.folder.path, published(done.folder.path)
    for name in before:
        for damage in (lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:40])):
            damage(folder / name)
            opened(folder)[0].run("train")
            assert published(folder) == before, name


def test_a_changed_setting_retires_what_rests_on_it(done):
    model = (done.folder.path / "model.radnest").read_bytes()
    study, _ = opened(done.folder.path, {"selection.votes_needed": 2})
    study.run("extract")
    assert not (done.folder.path / "model.radnest").exists()
    assert (done.folder.path / "previous/model.radnest").read_bytes() == model
    assert not (done.folder.path / "previous/features.csv").exists()
    study.run("train")
    assert result(study, "test_log.csv")["protocol"].nunique() == 2


def test_excluding_relabelling_and_reseeding_move_nobody(done):
    before, table = sides(done), feature_table()
    table.loc[:5, "y"] = 1 - table["y"]
    study, _ = table_study(done.folder.path, table, {"seed": 5})
    study.exclude("P010", "Motion")
    study.run("train")
    pd.testing.assert_series_equal(sides(study), before)
    assert "P010" not in set(result(study, "results/predictions.csv")["id"])
    assert result(study, "cohort.csv").set_index("id").loc["P010", "reason"] == "Motion"


def test_a_scored_test_set_is_replaced_only_on_request(done):
    before = published(done.folder.path)
    study, _ = opened(done.folder.path, {"split.test_share": 0.3})
    with pytest.raises(InputError, match="--redraw-split"):
        study.run("train")
    assert published(done.folder.path) == before
    study.run("train", redraw_split=True)
    assert (sides(study) == "test").sum() in (21, 22)
    assert result(study, "test_log.csv")["test_set"].nunique() == 2


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: table.assign(y=1), "both|one outcome|only"),
        (lambda table: table.head(12), "too few"),
        (lambda table: table.drop(columns="y"), "no column"),
        (lambda table: table.assign(original_shape_Leak=table["y"]), "all but equals the outcome"),
    ],
)
def test_bad_input_is_refused_and_costs_no_finished_work(done, tmp_path, spoil, message):
    before = published(done.folder.path)
    spoil(feature_table()).to_csv(tmp_path / "bad.csv", index=False)
    study, _ = opened(done.folder.path)
    study.use_table(tmp_path / "bad.csv")
    with pytest.raises(InputError, match=message):
        study.run("train")
    assert published(done.folder.path) == before


def test_a_moved_study_goes_on_without_its_sheet(done, tmp_path):
    (tmp_path / "study.csv").unlink()
    study, watch = opened(done.folder.path.rename(tmp_path / "moved"))
    study.run("train")
    assert watch.jobs == {} and len(result(study, "features.csv")) == 70


def test_a_patients_rows_stay_on_one_side(tmp_path):
    table = feature_table(80).assign(person=np.arange(80) // 2)
    study, _ = table_study(tmp_path / "study", table, {**HELD_OUT, "table.group": "person"})
    study.run("train")
    person = table.set_index("id")["person"]
    assert sides(study).groupby(person).nunique().max() == 1
    folds = result(study, "results/fold_predictions.csv")
    assert folds.groupby(folds["id"].map(person))["fold"].nunique().max() == 1


def test_one_patients_many_lesions_put_no_value_of_theirs_in_the_model(tmp_path):
    table = feature_table(80).assign(person=np.maximum(np.arange(80), 5), primary=["lung", "breast"] * 40)
    table.loc[:5, "primary"] = "thymus"
    settings = {"table.group": "person", "table.predictors": ["primary"], "split.test_share": 0}
    study, _ = table_study(tmp_path / "study", table, settings)
    study.run("train")
    model = load_model(study.folder.path)
    assert model.recipe.meaning("primary").categories == ("breast", "lung")
    assert "thymus" not in model.recipe.model_dump_json() + model.protocol.model_dump_json()
    assert "thymus" not in model.card.model_dump_json()


def test_a_column_added_later_is_listed_as_unused(tmp_path):
    table_study(tmp_path / "study", feature_table())[0].run("extract")
    study, _ = table_study(tmp_path / "study", feature_table().assign(follow_up_score=1.5))
    assert "follow_up_score" in " ".join(study.run("extract")["extract"])


def test_later_patients_who_swell_the_test_set_are_pointed_out(tmp_path):
    table = feature_table(120).assign(treatment_date=pd.date_range("2015-01-13", periods=120, freq="7D"))
    table_study(tmp_path / "study", table.head(60), HELD_OUT)[0].run("train")
    study, watch = table_study(tmp_path / "study", table, HELD_OUT)
    assert "test set now holds 60% of the patients" in " ".join(study.run("train")["train"])
    assert "Training" not in watch.jobs
