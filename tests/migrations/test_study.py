"""A study of format 1 goes on as it was.

format_1_study.zip is synthetic, and was trained by release 0.2.0. Two of its patients have two rows. It has
two sequences, a second reader for three patients, perturbed outlines, and one patient who is left out. Its
first batch was deleted before spellings were added for the second, and then that was deleted too.
"""

import shutil
from pathlib import Path

import pytest

from radnest.errors import InputError
from radnest.migrations.study import STUDY_FORMAT, training_key_in_use
from radnest.protocol import Protocol
from radnest.study.store import folder as folder_module
from radnest.study.store.batches import Store
from tests.cohort.builders import load_text
from tests.studies import every_file, opened

KEPT = ["features.csv", "split.csv", "test_log.csv", "cohort.csv", "model.radnest", "results/outlines.csv"]


@pytest.fixture
def folder(tmp_path):
    shutil.unpack_archive(Path(__file__).parent / "format_1_study.zip", tmp_path / "study")
    return tmp_path / "study"


def contents(folder):
    return {name: (folder / name).read_bytes() for name in KEPT}


def test_opening_writes_nothing(folder):
    before = every_file(folder)
    study, _ = opened(folder)
    assert len(study.patients().included()) == len(study.predictions()) == 33
    assert every_file(folder) == before


def test_nothing_is_done_again_or_retired(folder):
    before = contents(folder)
    for _ in range(2):
        study, watch = opened(folder)
        study.run("train")
        assert watch.jobs == {} and contents(folder) == before and not (folder / "previous").exists()
    assert f'"format_version": {STUDY_FORMAT}' in (folder / "study.json").read_text()


def test_its_folds_and_other_outlines_serve_again_and_the_test_set_is_not_logged_twice(folder):
    before = contents(folder)
    opened(folder)[0].run("train")
    (folder / "results/outlines.csv").unlink()
    study, watch = opened(folder)
    study.run("train")
    assert watch.jobs == {} and (folder / "test_log.csv").read_bytes() == before["test_log.csv"]


def test_a_further_spelling_needs_no_files_but_another_structure_does(folder):
    prepared = set(Store(folder / "prepared"))
    study, watch = opened(folder, {"scans.structure": ["GTV", "Tumour", "TV"]})
    study.run("extract")
    assert watch.jobs == {}
    study.set({"scans.structure": ["GTV", "Tumour", "core"]})
    with pytest.raises(InputError, match="must be read again"):
        study.run("extract")
    assert set(Store(folder / "prepared")) == prepared


@pytest.mark.parametrize("writes_before_the_kill", range(0, 8))
def test_a_run_that_is_killed_while_it_upgrades_loses_nothing(folder, monkeypatch, writes_before_the_kill):
    before = contents(folder)
    write_whole = folder_module.write_whole
    written = []

    def write_or_die(path, content):
        if len(written) == writes_before_the_kill:
            raise KeyboardInterrupt
        written.append(path)
        write_whole(path, content)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(folder_module, "write_whole", write_or_die)
        opened(folder)[0].run("train")
    study, watch = opened(folder)
    study.run("train")
    assert watch.jobs == {} and contents(folder) == before


@pytest.mark.parametrize(
    ("second_id", "stored", "in_use"),
    [("B", "1", "1"), ("B", "2", "2"), ("A", "1", "new"), ("A", "2", "2"), ("B", "other", "new")],
)
def test_a_model_of_algorithm_1_stands_only_where_each_patient_has_one_row(
    tmp_path, second_id, stored, in_use
):
    cohort = load_text(tmp_path, f"id,y,age\nA,1,50\n{second_id},0,60\n", outcome="y")
    assert (
        training_key_in_use("new", lambda algorithm, _: str(algorithm), cohort, Protocol(), stored) == in_use
    )
