import numpy as np
import pandas as pd
import pytest

from radnest.errors import InputError
from radnest.study.options import apply_options
from tests.imaging.scan_files import blob, grey, save
from tests.study.small_scans import scan_study

IDS = [f"P{number}" for number in range(1, 25)]
SHEET = pd.DataFrame({"id": IDS, "age": np.random.default_rng(0).permutation(24) + 40, "y": [0, 1] * 12})


@pytest.fixture
def study(tmp_path):
    for seed, name in enumerate(IDS):
        save(grey(seed), tmp_path / "scans" / name / "T1.nii.gz")
        save(blob(), tmp_path / "scans" / name / "mask_GTV.nii.gz")
    study = scan_study(tmp_path / "study", tmp_path / "scans")
    study.use_table(SHEET)
    study.run("prepare")
    return study


def test_ids_that_were_filled_down_again_stop_the_run_until_they_are_confirmed(study):
    study.use_table(SHEET.drop(1).assign(id=IDS[:-1]))
    for _ in range(2):
        with pytest.raises(InputError, match=r"22 rows now hold .* P2 has the values that P3 had"):
            study.run("prepare")
    apply_options(study, confirm_ids=True)
    study.run("prepare")
    study.run("prepare")
    study.use_table(SHEET)
    with pytest.raises(InputError, match="--confirm-ids"):
        study.run("prepare")


def test_corrections_and_a_renumbering_of_the_scans_too_stop_nothing(study, tmp_path):
    for sheet in (SHEET.assign(y=1 - SHEET["y"]), SHEET.assign(age=SHEET["age"] + 0.7), SHEET[::-1]):
        study.use_table(sheet)
        study.run("prepare")

    study.exclude("P23", "withdrew")
    study.run("prepare")
    (tmp_path / "scans/P20").rename(tmp_path / "removed")
    for number in range(21, 25):
        (tmp_path / f"scans/P{number}").rename(tmp_path / f"scans/P{number - 1}")
    study.use_table(SHEET.drop(19).assign(id=IDS[:-1]))
    study.run("prepare")
    assert list(study.patients().exclusions()) == ["P22"]
