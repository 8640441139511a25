"""In a study of scans, a second lesion or new IDs cost nobody their scan, their side or their exclusion."""

import shutil

import numpy as np
import pandas as pd
import pytest

from radnest.errors import InputError
from radnest.study.records.split import split_for
from tests.imaging.scan_files import blob, grey, save
from tests.study.small_scans import IDS, rerun, scan_study, write_patients

SIDES = ["test", "development", "development", "test"]


@pytest.fixture
def study(tmp_path):
    """A study of four patients, of whom P3 is left out. A second reader has outlined P1 and P2."""
    study = scan_study(tmp_path / "study", write_patients(tmp_path / "scans", IDS, ["T1"], ["GTV"]))
    for name in IDS[:2]:
        save(blob(), tmp_path / "second" / name / "mask_GTV.nii.gz")
    study.use_second_masks(tmp_path / "second")
    study.set({"split.test_share": 0.5})
    study.exclude("P3", "withdrew")
    study.run("extract")
    pd.DataFrame({"id": IDS, "split": SIDES}).to_csv(study.folder.path / "split.csv", index=False)
    patients = study.patients()
    split_for(patients).save(patients)
    return study


def give_second_lesions(study):
    ids = ["P1", "P1", "P2", "P3", "P3", "P4"]
    study.use_table(pd.DataFrame({"id": ids, "lesion": [2, 1, 1, 1, 2, 1], "y": [1, 0, 1, 0, 1, 1]}))
    study.save()


def test_second_lesions_arrive_with_their_scans(study, tmp_path):
    for seed, name in enumerate(["P1_2", "P3_2"], 90):
        save(grey(seed), tmp_path / "scans" / name / "T1.nii.gz")
        save(blob(), tmp_path / "scans" / name / "mask_GTV.nii.gz")
    give_second_lesions(study)
    jobs = rerun(study)
    patients = study.patients()
    assert patients.included() == ["P1_2", "P1_1", "P2_1", "P4_1"]
    assert jobs == {"Preparing": 2, "Measuring": 1}  # The two new scans, of which one is left out.
    assert list(patients.joined.second_outlines) == ["P1_1", "P2_1"]
    sides = split_for(patients).assignment[patients.included()]
    assert sides.tolist() == ["test", "test", "development", "test"]


def test_the_first_lesion_keeps_its_scan_while_the_second_has_none(study):
    before = study.patients().joined.files["P1"].digest
    give_second_lesions(study)
    assert rerun(study) == {}
    patients = study.patients()
    assert patients.included() == ["P1_1", "P2_1", "P4_1"]
    assert patients.joined.files["P1_1"].digest == before
    assert list(patients.joined.second_outlines) == ["P1_1", "P2_1"]


def test_patients_who_are_renumbered_together_with_their_scans_are_known_by_those(study, tmp_path):
    new_ids = ["P2", "P3", "P4", "P5"]
    for old, new in reversed(list(zip(IDS, new_ids, strict=True))):
        shutil.move(tmp_path / "scans" / old, tmp_path / "scans" / new)
    study.use_table(pd.DataFrame({"id": new_ids, "y": [0, 1, 0, 1]}))
    patients = study.patients()
    assert patients.included() == ["P2", "P3", "P5"]
    assert split_for(patients).assignment[new_ids].tolist() == SIDES


def use_rows(study, ids, **columns):
    study.use_table(pd.DataFrame({"id": ids, "y": ([0, 1] * 3)[: len(ids)]} | columns))
    study.save()


def test_files_that_turn_up_under_another_name_are_no_longer_the_old_names(study, tmp_path):
    shutil.move(tmp_path / "scans/P1", tmp_path / "scans/P5")
    use_rows(study, [*IDS, "P5"])
    study.run("extract")
    assert "The files of P1 now lie under another name." in study.patients().joined.notes
    shutil.rmtree(tmp_path / "scans/P5")
    patients = study.patients()
    assert patients.included() == ["P2", "P4", "P5"]
    assert any(note.startswith("The files of P5 are no longer there") for note in patients.joined.notes)


def test_renaming_everyone_leaves_no_scans_without_a_row(study, tmp_path):
    study.use_second_masks(None)
    for name in IDS:
        shutil.move(tmp_path / "scans" / name, tmp_path / "scans" / f"GK-{name}")
    use_rows(study, [f"GK-{name}" for name in IDS])
    assert list(study.patients().exclusions()) == ["GK-P3"]


def test_rows_with_the_very_same_files_are_one_patient(study, tmp_path):
    shutil.copytree(tmp_path / "scans/P1", tmp_path / "scans/P5")
    use_rows(study, [*IDS, "P5"])
    patients = study.patients()
    assert patients.cohort.rows["group"].tolist() == [*IDS, "P1"]
    assert split_for(patients).assignment["P5"] == "test"
    assert any(note.startswith("P1 and P5 have the very same") for note in patients.joined.notes)


@pytest.mark.parametrize("place", ["scans", "later"])
def test_a_new_outline_needs_its_scan_again(study, tmp_path, place):
    (tmp_path / "scans/P1/T1.nii.gz").unlink()
    assert rerun(study) == {}
    save(np.roll(blob(), 1, axis=2), tmp_path / place / "P1/mask_GTV.nii.gz")
    study.add_scans(tmp_path / place)
    with pytest.raises(InputError, match=r"For P1 .* The other file is needed again"):
        study.run("extract")
    shutil.rmtree(tmp_path / place)
    study.run("extract")
    assert study.patients().included() == ["P1", "P2", "P4"]


def test_a_new_scan_that_the_sheet_names_needs_its_outline_again(study, tmp_path):
    scans = [str(tmp_path / "scans" / name / "T1.nii.gz") for name in IDS]
    use_rows(study, IDS, scan=scans, mask=[path.replace("T1.nii", "mask_GTV.nii") for path in scans])
    rerun(study)
    (tmp_path / "scans/P1/mask_GTV.nii.gz").unlink()
    assert rerun(study) == {}
    save(grey(77), tmp_path / "scans/P1/T1.nii.gz")
    with pytest.raises(InputError, match=r"For P1 .* The other file is needed again"):
        rerun(study)


def test_it_is_said_that_a_later_batch_replaces_a_scan(study, tmp_path):
    study.add_scans(write_patients(tmp_path / "later", ["P1"], ["T1", "T2"], ["GTV"]))
    assert "Several batches hold different files for P1." in " ".join(study.patients().joined.notes)


@pytest.mark.parametrize(("has_own_folder", "first_outcome"), [(False, 0), (True, 0), (True, 1)])
def test_a_copied_row_that_stands_first_does_not_take_the_first_lesions_scan(
    study, tmp_path, has_own_folder, first_outcome
):
    before = study.patients().joined.files["P1"].digest
    if has_own_folder:
        save(grey(90), tmp_path / "scans/P1_2/T1.nii.gz")
        save(blob(), tmp_path / "scans/P1_2/mask_GTV.nii.gz")
    use_rows(study, ["P1", *IDS], lesion=[2, 1, 1, 1, 1], y=[0, first_outcome, 1, 0, 1])
    files = study.patients().joined.files
    assert files["P1_1"].digest == before
    assert ("P1_2" in files) == has_own_folder


@pytest.mark.parametrize("steps", ["sheet folders", "sheet run folders", "folders run sheet"])
def test_a_corrected_id_keeps_its_side_and_its_exclusion(study, tmp_path, steps):
    for step in steps.split():
        if step == "sheet":
            use_rows(study, ["P1", "P2", "P13", "P14"])
        elif step == "folders":
            shutil.move(tmp_path / "scans/P3", tmp_path / "scans/P13")
            shutil.move(tmp_path / "scans/P4", tmp_path / "scans/P14")
        else:
            study.run("extract")
            split_for(study.patients()).save(study.patients())
    patients = study.patients()
    assert patients.included() == ["P1", "P2", "P14"]
    assert split_for(patients).stored.sides[["P13", "P14"]].tolist() == ["development", "test"]


@pytest.mark.parametrize("is_corrected", [False, True])
def test_the_first_lesions_old_folder_does_not_pass_to_the_second(study, tmp_path, is_corrected):
    give_second_lesions(study)
    shutil.move(tmp_path / "scans/P1", tmp_path / "scans/P1_1")
    if is_corrected:
        save(grey(77), tmp_path / "scans/P1_1/T1.nii.gz")
    joined = study.patients().joined
    assert "P1_1" in joined.files
    assert "P1_2" not in joined.files | joined.former_scans
