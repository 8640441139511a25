from pathlib import Path

import pytest

from radnest.model.file_owners import files_of_two_patients


@pytest.mark.parametrize(
    ("scan", "mask"),
    [
        ("P012_T1.nii.gz", "P031_mask.nii.gz"),
        ("P012_T1.nii.gz", "mask_P31.nrrd"),
        ("P012.zip", "P031_GTV1.nii.gz"),
        ("VS-SEG-001_T1.nii.gz", "VS-SEG-002_mask.nii.gz"),
        ("sub-01_ses-1_T1w.nii.gz", "sub-02_ses-1_mask.nii.gz"),
        ("image_012.nii.gz", "label_031.nii.gz"),
        ("M014_T1.nii.gz", "M015_mask.nii.gz"),
        ("BM7_T1.nii.gz", "BM8_mask.nii.gz"),
    ],
)
def test_names_that_number_different_patients_are_noticed(scan, mask):
    assert files_of_two_patients(Path(scan), Path(mask)) == [scan, mask]


@pytest.mark.parametrize(
    ("scan", "mask"),
    [
        ("P012_T1.nii.gz", "p12_mask.nii.gz"),
        ("P012_T1.nii.gz", "mask.nii.gz"),
        ("P012_T2.nii.gz", "P012_T1_GTV2.nii.gz"),
        ("4_T1.nii.gz", "mask_1.nii.gz"),
        ("T1 (1).nii.gz", "mask (2).nii.gz"),
        ("P1_v1_T1.nii.gz", "P1_v2_mask.nii.gz"),
        ("P1_20240101.nii.gz", "P1_20240105_mask.nii.gz"),
        ("case_012_0000.nii.gz", "case_012.nii.gz"),
        ("SE0001", "SE0002"),
    ],
)
def test_other_differences_say_nothing(scan, mask):
    assert files_of_two_patients(Path(scan), Path(mask)) == []


def test_files_that_were_given_together_are_compared_too(tmp_path):
    names = ["P012_T1.nii.gz", "P031_mask.nii.gz"]
    for name in names:
        (tmp_path / name).touch()
    assert files_of_two_patients(tmp_path, tmp_path) == names
