"""In a study of scans, a second lesion or new IDs cost nobody their scan, their side or their exclusion."""

import shutil

import pandas as pd
import pytest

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
