"""Two `Study` objects on one folder lose none of each other's changes."""

import subprocess
import sys

import pytest

from radnest.errors import InputError
from radnest.study.parallel import Workers
from radnest.study.study import Study
from tests.studies import feature_table, opened, result, table_study
from tests.study.small_scans import rerun, scan_study, write_patients


@pytest.fixture
def folder(tmp_path):
    table_study(tmp_path / "study", feature_table())[0].save()
    return tmp_path / "study"


@pytest.fixture
def both(folder):
    return opened(folder)[0], opened(folder)[0]


def test_each_saves_only_its_own_changes_and_sees_the_others(folder, both):
    first, second = both
    first.set({"seed": 4, "table.units": {"a": "Gy"}, "table.leave_out": ["a"]})
    first.exclude("P001", "Motion")
    second.set({"validation.repeats": 2, "table.units": {"b": "mm3"}, "table.leave_out": ["b"]})
    second.exclude("P002", "Metal")
    for study in (first, second, first):
        study.save()
    for study in (first, second, Study(folder)):
        assert (study.protocol.seed, study.protocol.validation.repeats) == (4, 2)
        assert study.protocol.table.units == {"a": "Gy", "b": "mm3"}
        assert study.protocol.table.leave_out == ("a", "b")
        assert study.inputs.excluded == {"P001": "Motion", "P002": "Metal"}


def test_going_back_to_what_was_first_read_is_a_change(folder, both):
    first, second = both
    first.set({"seed": 4})
    first.exclude("P001", "Motion")
    first.use_volumes(feature_table())
    first.save()
    second.set({"seed": 0})
    second.include("P001")
    second.use_volumes(None)
    second.save()
    first.save()
    saved = Study(folder)
    assert (saved.protocol.seed, saved.inputs.excluded, saved.inputs.volumes) == (0, {}, None)


def test_a_run_follows_a_hand_edit_and_the_others_exclusion(folder, both):
    first, second = both
    protocol = folder / "protocol.yaml"
    protocol.write_text(protocol.read_text().replace("seed: 0", "seed: 9"))
    second.exclude("P002", "Metal")
    second.save()
    first.run("extract")
    assert Study(folder).protocol.seed == 9
    assert result(first, "cohort.csv").set_index("id").loc["P002", "reason"] == "Metal"


@pytest.mark.parametrize("moment", ["The table has", "Training in"])
def test_what_is_saved_during_a_run_is_kept_and_the_results_are_called_old(folder, moment):
    opened(folder)[0].run("extract")

    def change_meanwhile(sentence):
        if sentence.startswith(moment):
            other, _ = opened(folder, {"seed": 7})
            other.use_table(feature_table(seed=1))
            other.save()

    running = Study(folder, Workers(1, change_meanwhile))
    running.exclude("P001", "Motion")
    assert "changed elsewhere" in running.run("train")["train"][-1]
    saved = Study(folder)
    assert (saved.protocol.seed, saved.inputs.excluded) == (7, {"P001": "Motion"})
    assert saved.table_path.name == "table.csv"
    with pytest.raises(InputError, match="have changed"):
        running.performance()


def test_a_frame_that_is_not_yet_saved_outlasts_the_others_tidying(both):
    first, second = both
    second.use_table(feature_table(50))
    first.run("extract")
    assert len(second.cohort().rows) == 50


def test_changes_that_do_not_fit_together_can_be_mended(folder):
    first, _ = opened(folder, {"endpoint.percent_smaller": 20, "endpoint.at_months": 12})
    first.save()
    second, _ = opened(folder, {"endpoint.kind": "change"})
    first.set({"endpoint.percent_smaller": None, "endpoint.at_months": None})
    first.save()
    with pytest.raises(InputError, match="saved elsewhere"):
        second.save()
    second.set({"endpoint.percent_smaller": 20})
    second.save()
    assert Study(folder).protocol.endpoint.kind == "change"


def test_each_adds_its_own_batch_of_scans(tmp_path):
    first = scan_study(tmp_path / "study", write_patients(tmp_path / "a", ["P1", "P2"]))
    first.run("extract")
    second, _ = opened(tmp_path / "study")
    first.add_scans(write_patients(tmp_path / "b", ["P3"]))
    second.add_scans(write_patients(tmp_path / "c", ["P4"]))
    first.save()
    second.save()
    assert Study(tmp_path / "study").inputs.scans == tuple(str(tmp_path / name) for name in "abc")


def test_an_older_look_at_the_scans_does_not_replace_a_newer_one(tmp_path):
    idle = scan_study(tmp_path / "study", write_patients(tmp_path / "scans", ["P1", "P2"]))
    idle.run("extract")
    write_patients(tmp_path / "scans", ["P3"])
    rerun(idle)
    (tmp_path / "scans").rename(tmp_path / "away")
    idle.save()
    assert Study(tmp_path / "study").patients().included() == ["P1", "P2", "P3"]


def test_two_processes_lose_no_exclusion(folder):
    script = """
import sys
from radnest.study.study import Study
study = Study(sys.argv[1])
for number in range(15):
    study.exclude(f"{sys.argv[2]}{number}", "Motion")
    study.save()
"""
    processes = [subprocess.Popen([sys.executable, "-c", script, folder, letter]) for letter in "AB"]
    assert [process.wait() for process in processes] == [0, 0]
    assert len(Study(folder).inputs.excluded) == 30


def test_comments_in_the_protocol_are_not_lost(folder):
    protocol = folder / "protocol.yaml"
    opened(folder, {"table.leave_out": ["Lesion #"]})[0].save()
    commented = protocol.read_text().replace("seed: 0", "seed: 3  # As agreed")
    protocol.write_text(commented)
    Study(folder).save()
    assert protocol.read_text() == commented
    for repeats in (2, 3):
        opened(folder, {"validation.repeats": repeats})[0].save()
    assert [path.read_text() for path in folder.glob("protocol_edited_*")] == [commented]
    assert (Study(folder).protocol.seed, Study(folder).protocol.validation.repeats) == (3, 3)


def test_a_sheet_is_refused_where_the_study_would_write_over_it(folder):
    feature_table().to_csv(folder / "features.csv")
    with pytest.raises(InputError, match="another name"):
        Study(folder).use_table(folder / "features.csv")


def test_a_form_that_shows_old_settings_removes_no_newer_entry(folder, both):
    first, second = both
    shown = first.protocol
    second.set({"table.leave_out": ["a"], "table.units.a": "Gy"})
    second.save()
    first.catch_up()
    first.set({"table.leave_out": ["b"], "table.units": {"b": "mm3"}}, shown=shown)
    first.save()
    table = Study(folder).protocol.table
    assert (table.leave_out, table.units) == (("a", "b"), {"a": "Gy", "b": "mm3"})
