"""One scan under two IDs is one patient, and deleting one of a patient's series does not lose them."""

import numpy as np
import SimpleITK as sitk

from tests.imaging.scan_files import blob, grey, placed, save
from tests.study.small_scans import IDS, rerun, scan_study, write_patients


def test_the_same_voxels_in_another_file_with_another_outline_are_one_patient(tmp_path):
    scans = write_patients(tmp_path / "scans", IDS[:3], ["T1"], ["GTV"])
    save(sitk.DICOMOrient(placed(grey(10).astype(np.float32)), "SRA"), scans / "P4/T1.nrrd")
    save(np.roll(blob(), 2, axis=2), scans / "P4/mask_GTV.nii.gz")
    study = scan_study(tmp_path / "study", scans)
    findings = study.run("prepare")["prepare"]
    assert findings[0].startswith("4 cases from 3 patients")
    assert any(sentence.startswith("P2 and P4 have the same scan") for sentence in findings)
    assert study.patients().cohort.rows["group"].tolist() == ["P1", "P2", "P3", "P2"]


def test_a_patient_stays_if_the_measured_series_is_deleted_and_another_is_kept(tmp_path):
    study = scan_study(tmp_path / "study", write_patients(tmp_path / "scans", IDS))
    study.run("extract")
    features = study.features()
    (tmp_path / "scans/P1/T1.nii.gz").unlink()
    assert rerun(study) == {}
    assert study.features().equals(features)

    assert rerun(study, {"scans.sequence": "T2"})["Preparing"] == 4
    rerun(study, {"scans.sequence": "T1"})
    assert study.features().equals(features)
