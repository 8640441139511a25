"""Studies of scans: broken patients, batches, and what is redone."""

import shutil
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest
import SimpleITK as sitk

from radnest.errors import InputError
from radnest.imaging.inventory.catalogue import take_catalogue
from radnest.imaging.outlines.edges import OFF_THE_EDGES
from radnest.study.steps.cohort_table import cohort_table
from radnest.study.steps.prepare import gallery_cards
from tests.studies import QUICK_OPTIONS, opened, published, radnest, result

IDS = [f"SYNTHETIC-00{number}" for number in range(1, 7)]


@pytest.fixture
def study(small_cohort, tmp_path):
    for name in IDS:
        shutil.copytree(small_cohort.scans / name, tmp_path / "scans" / name)
    pd.DataFrame({"id": IDS, "y": [0, 1] * 3}).to_csv(tmp_path / "sheet.csv", index=False)
    made, _ = opened(tmp_path / "study", {"table.outcome": "y"})
    made.use_table(tmp_path / "sheet.csv")
    made.add_scans(tmp_path / "scans")
    return made


def rerun(study, changes=None):
    again, watch = opened(study.folder.path, changes)
    again.run("extract")
    return watch.jobs


def test_the_whole_cohort_has_the_papers_151_features(trained_folder):
    study, _ = opened(trained_folder)
    features = result(study, "features.csv")
    assert features.shape[1] == 1 + 151 and features.filter(like="original_").shape[1] == 107
    assert set(result(study, "results/performance.csv")["data"]) == {"synthetic"}


def test_broken_patients_are_listed_and_the_others_finish(study, tmp_path):
    scans = tmp_path / "scans"
    (scans / IDS[0] / "T1C.nii.gz").write_bytes((scans / IDS[0] / "T1C.nii.gz").read_bytes()[:5000])
    sitk.WriteImage(sitk.ReadImage(scans / IDS[1] / "mask.nii.gz") * 0, scans / IDS[1] / "mask.nii.gz")
    (scans / IDS[2] / "mask.nii.gz").unlink()
    (scans / IDS[3]).rename(scans / "STRANGER")
    findings = study.run("extract")
    cohort = result(study, "cohort.csv").set_index("id")
    assert list(result(study, "features.csv")["id"]) == IDS[4:]
    assert "T1C.nii.gz" in cohort.loc[IDS[0], "reason"] and "empty" in cohort.loc[IDS[1], "reason"]
    assert "outline" in cohort.loc[IDS[2], "reason"]
    assert list(cohort.loc[[IDS[3], "STRANGER"], "stage"]) == ["no scan", "no row in the sheet"]
    assert all(name in " ".join(findings["prepare"]) for name in IDS[:4])
    gallery = (study.folder.path / "prepared/check.html").read_text(encoding="utf-8")
    assert gallery.index(IDS[1]) < gallery.index(IDS[4])


def test_a_mirrored_outline_comes_before_lesser_doubts_and_is_still_measured(study, tmp_path):
    mask_file = tmp_path / "scans" / IDS[4] / "mask.nii.gz"
    mask = sitk.ReadImage(mask_file)
    mirrored = sitk.GetImageFromArray(sitk.GetArrayFromImage(mask)[:, :, ::-1])
    mirrored.CopyInformation(mask)
    sitk.WriteImage(mirrored, mask_file)
    study.run("prepare")
    study, _ = opened(study.folder.path, {"extraction.bin_width": 5000})  # This makes everyone doubtful.
    study.run("extract")

    patients = study.patients_of(study.draft())
    first, *others = gallery_cards(patients, cohort_table(patients))
    assert first.id == IDS[4] and first.doubts.startswith(OFF_THE_EDGES) and "too few" in first.doubts
    assert all(card.doubts and OFF_THE_EDGES not in card.doubts for card in others)
    assert list(result(study, "features.csv")["id"]) == IDS
    assert OFF_THE_EDGES not in " ".join(result(study, "cohort.csv")["flags"])


def test_unmatched_ids_are_refused_with_both_sides(study, tmp_path):
    pd.DataFrame({"id": ["A", "B"], "y": [0, 1]}).to_csv(tmp_path / "sheet.csv", index=False)
    with pytest.raises(InputError, match=r"The sheet has A and B; the scans are called SYNTHETIC-001"):
        study.run("prepare")


def test_exactly_what_depends_on_a_change_is_redone(study, tmp_path):
    study.run("extract")
    assert rerun(study, {"validation.repeats": 2}) == {}
    assert rerun(study, {"extraction.bin_width": 20}) == {"Measuring": 6}
    assert rerun(study, {"preparation.scale": 500}) == {"Preparing": 6, "Measuring": 6}
    path = tmp_path / "scans" / IDS[0] / "mask.nii.gz"
    sitk.WriteImage(sitk.BinaryErode(sitk.ReadImage(path)), path)
    assert rerun(study) == {"Looking at the files": 6, "Preparing": 1, "Measuring": 1}


def test_lost_prepared_images_are_made_again(study):
    study.run("extract")
    before = published(study.folder.path)
    for batch in study.folder.path.rglob("batch-*.zip"):
        batch.write_bytes(batch.read_bytes()[:-100])
    assert rerun(study) == {"Preparing": 6, "Measuring": 6}
    assert published(study.folder.path) == before


def test_batches_need_their_files_only_until_they_are_prepared(study, tmp_path):
    later = tmp_path / "later"
    later.mkdir()
    for name in IDS[3:]:
        (tmp_path / "scans" / name).rename(later / name)
    study.run("prepare")
    shutil.rmtree(tmp_path / "scans")
    study.add_scans(tmp_path / shutil.make_archive(later, "zip", later))
    study.set({"scans.structure": ["GTV"]})  # A spelling that the first batch has no use for.
    study.run("extract")
    assert list(result(study, "features.csv")["id"]) == IDS

    before = published(study.folder.path)
    with pytest.raises(InputError, match=r"SYNTHETIC-003 must be read again"):
        rerun(study, {"preparation.scale": 100})
    assert published(study.folder.path) == before


def test_path_columns_in_the_sheet_find_the_files(study, tmp_path):
    study.run("extract")
    paths = {
        name: [f"scans\\{patient}\\{file}.nii.gz" for patient in IDS]
        for name, file in [("scan", "T1C"), ("mask", "mask")]
    }
    pd.DataFrame({"id": list("ABCDEF"), "y": [0, 1] * 3, **paths}).to_csv(tmp_path / "paths.csv", index=False)
    other, _ = opened(tmp_path / "other", {"table.outcome": "y"})
    other.use_table(tmp_path / "paths.csv")
    other.run("extract")
    assert (
        result(other, "features.csv")
        .drop(columns="id")
        .equals(result(study, "features.csv").drop(columns="id"))
    )


def test_a_patient_unlike_the_cohort_is_flagged(study, tmp_path):
    for path in (tmp_path / "scans" / IDS[5]).iterdir():
        image = sitk.ReadImage(path)
        image.SetSpacing((*image.GetSpacing()[:2], 4.9))
        sitk.WriteImage(image, path)
    study.run("prepare")
    assert "slices lie 4.9 mm apart" in result(study, "cohort.csv").set_index("id").loc[IDS[5], "flags"]


@pytest.mark.slow
def test_a_run_that_is_killed_again_and_again_ends_with_the_same_results(
    small_cohort, trained_folder, tmp_path
):
    folder = tmp_path / "study"
    words = ["run", folder, "--table", small_cohort.table, "--scans", small_cohort.scans, "--until", "train"]
    words += ["--test-share", "0.15", "--jobs", "1", *QUICK_OPTIONS]
    saving_often = "import radnest.study.store.batches as s, radnest.cli as c; s._BATCH_SECONDS = 0; c.main()"
    for store in ("prepared", "work/features", "work/folds"):
        run = subprocess.Popen(
            [sys.executable, "-c", saving_often, *map(str, words)], stderr=subprocess.DEVNULL
        )
        while len(list((folder / store).glob("batch-*"))) < 2:
            assert run.poll() is None
            time.sleep(0.02)
        run.kill()
        assert run.wait() == -signal.SIGKILL
    last = radnest(*words)
    assert last.returncode == 0 and "Preparing" not in last.stderr and "Measuring" not in last.stderr
    finished = {
        name: content for name, content in published(folder).items() if not name.endswith("unfinished")
    }
    assert finished == published(trained_folder)


def test_files_that_failed_for_a_passing_reason_are_looked_at_again(study, monkeypatch):
    def full_disk(scan, mask, salt):
        if IDS[0] in str(scan):
            raise OSError("No space left on device")
        return take_catalogue(scan, mask, salt)

    with monkeypatch.context() as patch:
        patch.setattr("radnest.study.records.patient_files.take_catalogue", full_disk)
        assert study.patients().included() == IDS[1:]
        study.save()
    assert opened(study.folder.path)[0].patients().included() == IDS


def test_a_t2_among_t1s_is_doubtful(study, tmp_path):
    folder = tmp_path / "scans" / IDS[3]
    (folder / "T1C.nii.gz").rename(folder / "T2.nii.gz")
    study.run("prepare")
    flags = result(study, "cohort.csv").set_index("id")["flags"].fillna("")
    assert list(flags.index[flags.str.contains("T2, while nearly all the others are T1")]) == [IDS[3]]
