"""A prepared scan is kept for as long as the settings choose the same series and structures from it."""

import shutil

import numpy as np
import pytest

from radnest.errors import InputError
from tests.imaging.scan_files import blob, save
from tests.studies import result
from tests.study.small_scans import IDS, rerun, scan_study, write_patients

EVERYONE = {"Preparing": 4, "Measuring": 4}


@pytest.fixture
def study(tmp_path):
    made = scan_study(tmp_path / "study", write_patients(tmp_path / "scans", IDS))
    made.run("extract")
    return made


def cohort_column(study, name):
    return result(study, "cohort.csv").set_index("id")[name].fillna("")


@pytest.mark.parametrize("files_are_gone", [False, True])
@pytest.mark.parametrize(
    "changes",
    [
        {"scans.structure": ["Tumour", "GTV"]},
        {"scans.structure": ["g*"]},
        {"scans.structure": ["mask_GTV"]},
        {"scans.sequence": "t1_mpr|T1"},
        {"scans.rim": ["rim"]},
    ],
)
def test_other_spellings_of_the_same_choice_redo_nothing(study, tmp_path, changes, files_are_gone):
    if files_are_gone:
        shutil.rmtree(tmp_path / "scans")
    assert rerun(study, changes) == {}


@pytest.mark.parametrize(
    "changes",
    [
        {"scans.structure": ["core"]},
        {"scans.structure": ["GTV", "mask_core"]},
        {"scans.sequence": "T2|T1"},
        {"scans.brain": ["core"]},
        {"scans.lesions": "largest"},
    ],
)
def test_another_choice_is_prepared_again_or_calls_for_the_files(study, tmp_path, changes):
    (tmp_path / "scans").rename(tmp_path / "away")
    with pytest.raises(InputError, match="must be read again"):
        rerun(study, changes)
    (tmp_path / "away").rename(tmp_path / "scans")
    assert rerun(study, changes) == EVERYONE


def test_a_refused_patient_of_a_deleted_batch_holds_up_no_later_spelling(tmp_path):
    write_patients(tmp_path / "first", IDS[:1])
    write_patients(tmp_path / "first", IDS[1:2], structures=("skull", "eye"))
    study = scan_study(tmp_path / "study", tmp_path / "first")
    study.run("prepare")
    shutil.rmtree(tmp_path / "first")
    study.add_scans(write_patients(tmp_path / "later", IDS[2:], ("mpr", "T2"), ("TV", "core")))
    study.set({"scans.structure": ["GTV", "TV"], "scans.sequence": "T1|mpr"})
    study.run("extract")
    assert list(study.features()["id"]) == ["P1", "P3", "P4"]
    assert "no structure called GTV or TV" in cohort_column(study, "reason")["P2"]


def test_remarks_quote_the_present_spellings(tmp_path):
    study = scan_study(tmp_path / "study", write_patients(tmp_path / "scans", IDS, structures=["GTV"]))
    study.run("extract")
    assert "taken to be GTV" in cohort_column(study, "notes")["P1"]
    assert rerun(study, {"scans.structure": ["PTV"]}) == {}
    assert "taken to be PTV" in cohort_column(study, "notes")["P1"]
    assert "taken to be GTV" not in cohort_column(study, "notes")["P1"]


def test_a_second_readers_outline_has_its_own_choice(study, tmp_path):
    labels = 7 * np.roll(blob(), 1, axis=2)
    labels[9:13, 19:25, 20:28] = 8
    for name in IDS:
        save(labels, tmp_path / "second" / f"{name}.nii.gz")
    study.use_second_masks(tmp_path / "second")
    study.run("extract")
    assert "second outline is not used" in cohort_column(study, "flags")["P1"]
    assert rerun(study, {"scans.structure": ["GTV", "7"]}) == EVERYONE
    assert 0.5 < cohort_column(study, "dice")["P1"] < 1

    shutil.rmtree(tmp_path / "scans")
    for path in (tmp_path / "second").rglob("*.gz"):
        path.touch()
    assert rerun(study, {"scans.structure": ["GTV", "7", "Tumour"]}) == {}
    with pytest.raises(InputError, match="second reader's outlines"):
        rerun(study, {"scans.structure": ["GTV", "8"]})
