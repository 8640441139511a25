"""A scan is joined to a sheet's only row unless its file or folder is named after somebody else."""

from pathlib import Path

import pytest

from radnest.model.scans import names_another_patient


@pytest.mark.parametrize(
    ("path", "patient"),
    [
        ("/data/M014.zip", "P7"),
        ("/data/P70_T1.nii.gz", "P7"),
        ("/data/P7_2.nii.gz", "P7"),
        ("/data/1234567A.zip", "7654321B"),
        ("/data/3f9a7c21.zip", "P7"),
        ("/data/M014/scan.nii.gz", "P7"),
        ("/data/M014/T1/scan.nii.gz", "P7"),
        ("/data/M014/DICOM", "P7"),
        ("/data/0012345/image.nii.gz", "12346"),
        ("/data/Patient 12/T1.nii.gz", "P7"),
        ("/data/BraTS20_Training_002/t1.nii.gz", "BraTS20_Training_001"),
        ("/data/Smith.zip", "Jones"),
        ("/data/scan_12.nii.gz", "11"),
        ("/data/SMITH/T1.nii.gz", "JONES"),
    ],
)
def test_a_scan_that_is_named_after_somebody_else_is_known(path, patient):
    assert names_another_patient(Path(path), patient)


@pytest.mark.parametrize(
    ("path", "patient"),
    [
        ("/home/doctor/new_patient.zip", "P7"),
        ("/home/doctor/Downloads/new_patient.zip", "Jones"),
        ("/home/doctor/project2025/new_patient.zip", "P7"),
        ("/home/doctor/2025-03-14/T1.nii.gz", "P7"),
        ("/content/scan.nii.gz", "P7"),
        ("/content/T1+C.nii.gz", "0012345"),
        ("/content/P007_baseline.zip", "P7"),
        ("/data/study_2/p7/T1/DICOM", "P7"),
    ],
)
def test_a_plainly_named_scan_or_the_patients_own_is_taken(path, patient):
    assert not names_another_patient(Path(path), patient)
