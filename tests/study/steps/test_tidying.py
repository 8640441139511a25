"""What a finished run removes, and what it must keep."""

import shutil

import numpy as np
import pandas as pd
import pytest

from radnest.errors import InputError
from radnest.study.store.batches import Store
from tests.imaging.scan_files import blob, save
from tests.studies import feature_table, opened, table_study
from tests.study.small_scans import IDS, rerun, scan_study, write_patients

OTHER_SCALE = {"preparation.scale": 50}


def pieces(study, store):
    return set(Store(study.folder.path / store))


@pytest.fixture
def study(tmp_path):
    """The first two patients are one batch, and the others another."""
    made = scan_study(
        tmp_path / "study", write_patients(tmp_path / "first", IDS[:2]), {"preparation.scale": 100}
    )
    made.add_scans(write_patients(tmp_path / "later", IDS[2:]))
    made.run("extract")
    return made


def test_replaced_scans_and_features_go(study, tmp_path):
    before = pieces(study, "prepared") | pieces(study, "work/features")
    rerun(study, OTHER_SCALE)
    save(np.roll(blob(), 2, axis=1), tmp_path / "first/P1/mask_GTV.nii.gz")
    rerun(study)
    after = pieces(study, "prepared") | pieces(study, "work/features")
    assert len(after) == len(before) == 12 and not after & before
    assert rerun(study) == {}


def test_patients_left_out_for_now_can_return_without_their_files(study, tmp_path):
    shutil.rmtree(tmp_path / "first")
    for name in IDS[:2]:
        study.exclude(name, "For now")
    study.set(OTHER_SCALE)
    study.run("extract")
    for name in IDS[:2]:
        study.include(name)
    study.set({"preparation.scale": 100})
    study.run("extract")
    assert list(study.features()["id"]) == IDS


def test_earlier_settings_stay_open_once_the_files_are_gone(study, tmp_path):
    rerun(study, {"scans.sequence": ["T1", "T2"]})
    shutil.rmtree(tmp_path / "first")
    rerun(study, {"scans.sequence": "T2"})
    assert rerun(study, {"scans.sequence": "T1"}) == {"Preparing": 2, "Measuring": 4}


def test_a_batch_that_is_taken_out_can_return_without_its_files(study, tmp_path):
    without = scan_study(study.folder.path, tmp_path / "later")
    without.remove_scans(tmp_path / "first")
    without.run("extract")
    shutil.rmtree(tmp_path / "first")
    without.add_scans(tmp_path / "first")
    without.run("extract")
    assert list(without.features()["id"]) == IDS


def test_a_scan_stays_while_its_patient_has_no_usable_replacement(study, tmp_path):
    with pytest.raises(InputError, match="None of the patients"):
        rerun(study, {"scans.structure": ["PTV"]})
    write_patients(tmp_path / "later", IDS[2:], structures=("GTV", "core", "PTV"))
    rerun(study, {"scans.structure": ["PTV"]})
    shutil.rmtree(tmp_path / "first")
    rerun(study, {"scans.structure": ["GTV"]})
    assert list(study.features()["id"]) == IDS


def test_folds_go_only_when_training_has_replaced_them(tmp_path):
    study, _ = table_study(tmp_path / "study", feature_table(), {"validation.permutations": 2})
    study.run("train")
    folds = pieces(study, "work/folds")
    for until in ("prepare", "extract", "train"):
        rerun(study, until=until)
        assert pieces(study, "work/folds") == folds
    rerun(study, {"seed": 1}, until="prepare")
    assert pieces(study, "work/folds") == folds
    rerun(study, until="train")
    assert len(pieces(study, "work/folds")) == len(folds) and not pieces(study, "work/folds") & folds


def test_old_sheets_unfinished_files_and_damaged_batches_go(tmp_path):
    table_study(tmp_path / "study", feature_table())[0].run("extract")
    names = [
        ".split.csv.7.unfinished",
        "work/features/.batch-1.zip.7.unfinished",
        "work/features/batch-1.zip",
    ]
    users_own = tmp_path / "study/uploads/.notes.7.unfinished"
    leftovers = [tmp_path / "study" / name for name in names]
    for path in [*leftovers, users_own]:
        path.parent.mkdir(exist_ok=True)
        path.write_text("half")

    study, _ = opened(tmp_path / "study")
    study.use_table(feature_table(seed=1))
    study.run("extract")
    assert list((tmp_path / "study/work/sheets").glob("*/*")) == [study.table_path]
    assert users_own.exists() and not any(path.exists() for path in leftovers)


@pytest.mark.parametrize("deleted", ["T*.nii.gz", "mask*"])
def test_deleting_only_the_scans_or_only_the_outlines_costs_nobody(study, tmp_path, deleted):
    before = pieces(study, "prepared")
    for path in [*tmp_path.glob(f"first/*/{deleted}"), *tmp_path.glob(f"later/P3/{deleted}")]:
        path.unlink()
    assert rerun(study) == {}
    assert list(opened(study.folder.path)[0].features()["id"]) == IDS and pieces(study, "prepared") == before


def test_an_image_that_could_be_anyones_stays_while_a_patient_has_none(study, tmp_path):
    """Format 1 does not say whose an image is, and can have forgotten a patient whose scan was deleted."""
    store = Store(study.folder.path / "prepared")
    with store.filling():
        store.add({"anyones": {"volume_cm3": 1.0}, "anyones-images": {}})
    study.use_table(pd.DataFrame({"id": [*IDS, "P5"], "y": [0, 1, 0, 1, 0]}))
    study.run("prepare")
    assert "anyones-images" in pieces(study, "prepared")
    study.use_table(pd.DataFrame({"id": IDS, "y": [0, 1, 0, 1]}))
    study.run("prepare")
    assert "anyones-images" not in pieces(study, "prepared")
