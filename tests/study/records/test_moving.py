"""A study that is moved or copied reads the files that went with it, and says what it reads."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

from tests.imaging.scan_files import blob, save
from tests.studies import opened, radnest, result
from tests.study.small_scans import IDS, rerun, scan_study, write_patients


def write_sheet(folder, outcomes):
    pd.DataFrame({"id": IDS, "y": outcomes}).to_csv(folder / "sheet.csv", index=False)


@pytest.fixture(params=["format 2", "format 1"])
def old(tmp_path, request):
    """A folder with a study, and its sheet and scans beside it."""
    old = tmp_path / "old"
    study = scan_study(old / "study", write_patients(old / "data/scans", IDS))
    write_sheet(old, [0, 1, 0, 1])
    study.use_table(old / "sheet.csv")
    study.run("extract")
    if request.param == "format 1":
        state = json.loads((old / "study/study.json").read_text())
        del state["made_with"]
        for name in ("work/seen_from.json", "work/spare/work/seen_from.json.zip"):
            (old / "study" / name).unlink()
        (old / "study/study.json").write_text(json.dumps(state | {"format_version": 1}))
    return old


def run(folder):
    """Give the outcomes that a run uses, and all that it says."""
    study, watch = opened(folder)
    study.run("extract")
    return result(study, "cohort.csv")["outcome"].tolist(), " ".join(watch.said)


@pytest.mark.parametrize("bring", [shutil.move, shutil.copytree])
def test_corrections_count_after_the_whole_folder_is_moved_or_copied(old, tmp_path, bring):
    new = tmp_path / "new"
    bring(old, new)
    write_sheet(new, [1, 1, 0, 0])
    save(np.roll(blob(), 1, axis=1), new / "data/scans/P2/mask_GTV.nii.gz")
    shutil.rmtree(new / "data/scans/P3")

    study, watch = opened(new / "study")
    study.run("extract")
    assert result(study, "cohort.csv")["outcome"].tolist() == [1, 1, 0, 0]
    assert watch.jobs["Preparing"] == 1
    assert result(study, "features.csv")["id"].tolist() == IDS
    assert f"It now reads {new / 'sheet.csv'}" in " ".join(watch.said)
    assert rerun(study) == {}
    assert "moved" not in run(new / "study")[1]


def test_a_study_that_is_moved_alone_keeps_reading_its_own_files(old, tmp_path):
    shutil.move(old / "study", tmp_path / "other/study")
    write_sheet(tmp_path / "other", [0, 0, 1, 1])
    write_sheet(old, [1, 1, 0, 0])
    outcomes, said = run(tmp_path / "other/study")
    assert outcomes == [1, 1, 0, 0]
    assert f"goes on reading {old / 'sheet.csv'}" in said


def test_falling_back_on_the_copy_is_said_on_every_run(old):
    (old / "sheet.csv").unlink()
    shutil.rmtree(old / "data")
    for _ in range(2):
        outcomes, said = run(old / "study")
        assert outcomes == [0, 1, 0, 1]
        assert "sheet.csv is no longer there, so the study uses its own copy" in said
        assert "scans is no longer there" in said


def test_a_sheet_that_follows_the_study_later_is_found(old, tmp_path):
    new = old.rename(tmp_path / "new")
    (new / "sheet.csv").unlink()
    run(new / "study")
    write_sheet(new, [1, 1, 0, 0])
    assert run(new / "study")[0] == [1, 1, 0, 0]


def test_a_folder_from_windows_is_followed(old):
    for record in (old / "study/study.json", *old.glob("study/work/seen_from.json")):
        record.write_text(record.read_text().replace(str(old), "D:/Work").replace("/", "\\\\"))
    write_sheet(old, [1, 1, 0, 0])
    assert run(old / "study")[0] == [1, 1, 0, 0]


def test_paths_in_the_sheet_follow_a_move_unless_they_are_full_ones(tmp_path):
    old = tmp_path / "old"
    write_patients(old / "scans", IDS)
    folders = [old / "scans/P1", "scans/P2", "scans/P3", "scans/P4"]
    sheet = pd.DataFrame({"id": IDS, "y": [0, 1, 0, 1]})
    sheet["scan"] = [f"{folder}/T1.nii.gz" for folder in folders]
    sheet["mask"] = [f"{folder}/mask_GTV.nii.gz" for folder in folders]
    sheet.to_csv(old / "sheet.csv", index=False)
    study, _ = opened(old / "study", {"table.outcome": "y", "extraction.classes": ["firstorder"]})
    study.use_table(old / "sheet.csv")
    study.run("extract")

    new = old.rename(tmp_path / "new")
    save(np.roll(blob(), 1, axis=1), new / "scans/P2/mask_GTV.nii.gz")
    study, watch = opened(new / "study")
    assert "no longer there for P1, so" in " ".join(study.run("extract")["extract"])
    assert watch.jobs["Preparing"] == 1


def test_the_command_says_a_move_once(old, tmp_path):
    shutil.move(old, tmp_path / "new")
    done = radnest("run", tmp_path / "new/study", "--exclude", "P1", "--until", "prepare", "--jobs", "1")
    assert done.stderr.count(f"It now reads {tmp_path / 'new/sheet.csv'}") == 1
