import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk

from radnest.errors import InputError
from radnest.examples.synthetic import EXTRAS, write_cohort


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_seed_fixes_every_byte(tmp_path):
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        write_cohort(tmp_path / name, 2, seed)
    first, other_seed = contents(tmp_path / "a"), contents(tmp_path / "c")
    assert first == contents(tmp_path / "b")
    assert all(first[name] != other_seed[name] for name in first)


def test_a_second_call_redoes_only_what_is_damaged(tmp_path):
    cohort = write_cohort(tmp_path, 3)
    before = contents(tmp_path)
    cut, lost, whole = (cohort.scans / f"SYNTHETIC-00{number}" / "T1C.nii.gz" for number in (1, 2, 3))
    cut.write_bytes(cut.read_bytes()[:-100])
    lost.unlink()
    written = whole.stat().st_mtime_ns
    write_cohort(tmp_path, 3)
    assert contents(tmp_path) == before
    assert whole.stat().st_mtime_ns == written


def test_a_different_cohort_replaces_the_last_and_spares_other_files(tmp_path):
    write_cohort(tmp_path / "used", 3, seed=1, extras=EXTRAS)
    own = tmp_path / "used" / "scans" / "SYNTHETIC-003" / "mine.nii.gz"
    own.write_bytes(b"mine")
    write_cohort(tmp_path / "used", 2)
    write_cohort(tmp_path / "fresh", 2)
    assert contents(tmp_path / "used") == contents(tmp_path / "fresh") | {
        own.relative_to(tmp_path / "used"): b"mine"
    }


def test_itk_reads_marked_files_whose_outlines_match_the_sheet(tmp_path):
    cohort = write_cohort(tmp_path, 6)
    for table, scans in [(cohort.table, cohort.scans), (cohort.new_table, cohort.new_scans)]:
        for row in pd.read_csv(table).itertuples():
            scan, mask = (sitk.ReadImage(scans / row.id / name) for name in ("T1C.nii.gz", "mask.nii.gz"))
            assert scan.GetMetaData("descrip").startswith("SYNTHETIC")
            assert scan.GetDirection() == pytest.approx(np.eye(3).ravel())
            inside = sitk.GetArrayFromImage(mask) == 1
            volume = inside.sum() * np.prod(mask.GetSpacing()) / 1000
            assert volume == pytest.approx(row.initial_volume_cm3, abs=0.015)
            values = sitk.GetArrayFromImage(scan)
            assert values[inside].mean() > 1.2 * np.median(values[values > 0])
    assert "last_volume_cm3" not in pd.read_csv(cohort.new_table)


def test_extras_add_files_and_columns_and_change_none(tmp_path):
    plain = write_cohort(tmp_path / "plain", 3)
    full = write_cohort(tmp_path / "full", 3, extras=EXTRAS)
    assert contents(plain.scans).items() < contents(full.scans).items()
    sheet = pd.read_csv(plain.table)
    pd.testing.assert_frame_equal(pd.read_csv(full.table)[sheet.columns], sheet)
    assert "csf_cleft" in pd.read_csv(full.new_table)
    assert "brain_invasion" not in pd.read_csv(full.new_table)
    for patient in sheet["id"]:
        first, second = (
            sitk.GetArrayFromImage(sitk.ReadImage(folder / patient / "mask.nii.gz"))
            for folder in (full.scans, full.second_masks)
        )
        assert 0.75 < 2 * (first & second).sum() / (first.sum() + second.sum()) < 0.99


def test_an_unknown_extra_is_named(tmp_path):
    with pytest.raises(InputError, match=r"no genes\. It offers sequences"):
        write_cohort(tmp_path, extras=["genes"])
