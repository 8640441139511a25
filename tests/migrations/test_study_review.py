"""A study of release 0.2.0 opens whole: silently if its sheet was read rightly, and else with the cause."""

import io
import json
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from radnest.errors import InputError
from radnest.model.frozen import load_model
from radnest.model.predict import predict_table
from radnest.packing import pack, unpack
from radnest.study.sharing.bundle import write_bundle
from radnest.study.sharing.readiness import model_to_share
from radnest.study.sharing.results_zip import write_results_zip
from tests.app.clicking import AppPage
from tests.migrations.stored_studies import SOUND, sheet_of, stored_study
from tests.studies import every_file, opened, result

KEPT = ["features.csv", "split.csv", "test_log.csv", "model.radnest", "results/performance.csv"]
MISREAD = {
    "lesions": ["counted 60 patients where there are 30", "--redraw-split"],
    "twins": ["counted 60 patients where there are 30, because some were entered twice"],
    "lost": ["an outcome to 10 rows whose outcome is not known", "-99, for true values of 'age' (10 rows)"],
    "numbers": ["'S.No'", "'Hospital No'", "'post_original_shape_MeshVolume'"],
    "gaps": ["The predictor 'coverage' is empty mostly for one outcome"],
    "site": ["Site and outcome cannot be told apart"],
    "dates": ["day and month swapped"],
}


def contents(folder):
    return {name: (folder / name).read_bytes() for name in KEPT}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_study_opens_silently_with_its_results(tmp_path, name):
    folder = stored_study(name, tmp_path)
    before = every_file(folder)
    study, watch = opened(folder)
    assert list(study.features())[1:] == list(study.cohort().predictors)
    assert list(study.predictions()["id"].sort_values()) == sorted(study.patients().included())
    model = load_model(folder, watch.said.append)
    assert watch.said == model.card.validation.misreadings == [] and every_file(folder) == before


@pytest.mark.parametrize("name", ["defaults", "no_ids"])
def test_better_defaults_change_nothing_in_a_stored_study(tmp_path, name):
    folder = stored_study(name, tmp_path)
    before = contents(folder)
    for _ in range(2):
        study, watch = opened(folder)
        study.run("train")
        assert watch.jobs == {} and contents(folder) == before and not (folder / "previous").exists()


def test_a_kept_reading_gives_way_to_the_user(tmp_path):
    study, _ = opened(stored_study("defaults", tmp_path))
    kept = study.protocol.table.kept_readings
    assert kept["unused"] == ("pretreatment_score",) and kept["as_spelt"] == ("Location",)
    study.set_column("pretreatment_score", "predictor")
    study.set_column("Kennung", "id")
    assert "pretreatment_score" in study.cohort().predictors and study.cohort().rows.index[0] == "P000"
    study.set({"table.kept_readings": {}})
    assert study.cohort().predictors["Location"].nunique() == 2


def test_a_changed_setting_still_puts_sound_results_out_of_date(tmp_path):
    study, _ = opened(stored_study("no_ids", tmp_path), {"seed": 7})
    with pytest.raises(InputError, match="have changed"):
        study.performance()


def test_a_row_that_is_deleted_before_the_first_new_run_moves_nobody(tmp_path):
    folder = stored_study("no_ids", tmp_path)
    sides = pd.read_csv(folder / "split.csv").set_index("id")["split"].drop("row-1")
    pd.read_csv(sheet_of(folder))[1:].to_csv(sheet_of(folder), index=False)
    study, watch = opened(folder)
    assert watch.said == []
    study.run("train")
    assert study.exclusions().reasons == {"row-4": "moved away"}
    expected = {f"row-{int(name[4:]) - 1}": side for name, side in sides.items()}
    assert result(study, "split.csv").set_index("id")["split"].to_dict() == expected


@pytest.mark.parametrize("name", MISREAD)
def test_a_misread_study_opens_whole_and_says_why(tmp_path, name):
    folder = stored_study(name, tmp_path)
    before = every_file(folder)
    study, watch = opened(folder)
    (said,) = watch.said
    assert all(words in said for words in MISREAD[name])
    assert ("--redraw-split" in said) == (name == "lesions")
    assert len(study.predictions()) == len(study.features()) == 60 and len(study.performance())
    assert every_file(folder) == before

    study.save()  # A notebook does this on opening.
    assert opened(folder)[1].said == [said]
    with pytest.warns(UserWarning, match="Do not rely on this model") as caught:
        model = load_model(folder)
    assert MISREAD[name][0] in str(caught[0].message)
    assert all(prediction.doubts for prediction in predict_table(model, sheet_of(folder)))


@pytest.mark.parametrize("name", [*SOUND, *sorted(MISREAD.keys() - {"lost"})])
def test_the_model_predicts_what_it_did(tmp_path, name):
    folder = stored_study(name, tmp_path)
    predictions = predict_table(load_model(folder, print), sheet_of(folder))
    expected = json.loads((folder / "predicted.json").read_text())
    assert [prediction.value for prediction in predictions] == pytest.approx(expected, abs=1e-9)


def test_a_run_says_so_first_and_then_leaves_a_sound_study(tmp_path):
    folder = stored_study("lesions", tmp_path)
    study, watch = opened(folder)
    bundle = write_bundle(study)
    before = contents(folder)
    watch.said.clear()
    with pytest.raises(InputError, match="--redraw-split"):
        study.run("train")
    assert "where there are 30" in watch.said[0] and contents(folder) == before

    study.run("train", redraw_split=True)
    assert opened(folder)[1].said == load_model(folder).card.validation.misreadings == []
    assert not bundle.exists()
    for earlier in (folder / "previous", folder / "previous" / bundle.name):
        with pytest.warns(UserWarning, match="where there are 30"):
            load_model(earlier)


def test_hospital_numbers_do_not_leave_in_an_earlier_releases_results(tmp_path):
    study, _ = opened(stored_study("numbers", tmp_path))
    for write in (write_bundle, write_results_zip):
        with pytest.raises(InputError, match="cannot be shared"):
            write(study)


def test_a_result_that_was_edited_before_any_new_run_is_shared_as_it_was_written(tmp_path):
    folder = stored_study("no_ids", tmp_path)
    before = contents(folder)
    (folder / "results/performance.csv").write_text("my,own\n1,2\n")
    study, watch = opened(folder)
    for write in (write_results_zip, write_bundle):
        with zipfile.ZipFile(write(study)) as archive:
            shared = pd.read_csv(archive.open("results/performance.csv"))
        pd.testing.assert_frame_equal(shared, pd.read_csv(io.BytesIO(before["results/performance.csv"])))
    assert next(folder.glob("results/performance_edited_*")).read_text() == "my,own\n1,2\n"
    assert watch.jobs == {} and (folder / "test_log.csv").read_bytes() == before["test_log.csv"]


def test_a_rare_spelling_stays_out_of_the_bundle_of_an_earlier_model(tmp_path):
    folder = stored_study("no_ids", tmp_path)
    state = unpack((folder / "model.radnest").read_bytes())
    state["protocol"]["scans"]["structure"] = ["GTV", "GTV Zqxname"]
    (folder / "model.radnest").write_bytes(pack(state))
    assert model_to_share(opened(folder)[0]).protocol.scans.structure == ("GTV",)


@pytest.mark.parametrize("archive", ["migrations/format_1_study.zip", "formats/v1/study.zip"])
def test_a_sound_study_of_scans_opens_silently(tmp_path, archive):
    shutil.unpack_archive(Path(__file__).parents[1] / archive, tmp_path)
    study, watch = opened(tmp_path)
    assert watch.said == [] and study.earlier_results.kept_readings == {}


def test_a_notebook_says_what_was_misread(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = stored_study("lesions", tmp_path)
    page = AppPage(study_folder=folder)
    page.go("Files")
    assert "counted 60 patients where there are 30" in page.text()
    page.go("Train")
    assert "counted 60 patients where there are 30" in page.text() and "Start training" in page.labels()
