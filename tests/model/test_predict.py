import shutil

import pandas as pd
import pytest
import SimpleITK as sitk

from radnest.errors import InputError
from radnest.model.frozen import load_model
from radnest.model.predict import predict_one, predict_scans, predict_table
from radnest.model.scans import possible_ids
from tests.studies import feature_table, table_study


@pytest.fixture(scope="module")
def model(trained_folder):
    return load_model(trained_folder)


@pytest.fixture
def files(small_cohort, tmp_path):
    folder = shutil.copytree(small_cohort.new_scans / "SYNTHETIC-NEW-2", tmp_path / "unnamed")
    return folder / "T1C.nii.gz", folder / "mask.nii.gz"


def test_a_batch_a_sheets_row_and_typed_values_agree(model, small_cohort, files):
    batch = predict_scans(model, small_cohort.new_scans, small_cohort.new_table)
    row = pd.read_csv(small_cohort.new_table, dtype=str).iloc[1].drop("treatment_date")
    named = predict_one(model, *files, small_cohort.new_table, "SYNTHETIC-NEW-2")
    typed = predict_one(model, *files, row.iloc[::-1].to_dict())
    assert batch[1].value == named.value == typed.value


def test_a_scan_is_never_given_another_patients_row(model, small_cohort, files):
    with pytest.raises(InputError, match="--patient"):
        predict_one(model, *files, small_cohort.new_table)


def test_a_sheets_only_row_goes_to_a_plainly_named_scan_but_not_to_another_patients(
    model, small_cohort, files, tmp_path
):
    row = pd.read_csv(small_cohort.new_table, dtype=str).iloc[[1]]
    row.to_csv(tmp_path / "one.csv", index=False)
    scan, mask = files
    for folder in ("new_patient", "M014"):
        (tmp_path / folder).mkdir()
        sitk.WriteImage(sitk.ReadImage(scan), tmp_path / folder / "scan.nii.gz")
    plain = predict_one(model, tmp_path / "new_patient/scan.nii.gz", mask, tmp_path / "one.csv")
    assert plain.id == "SYNTHETIC-NEW-2"
    with pytest.raises(InputError, match="--patient"):
        predict_one(model, tmp_path / "M014/scan.nii.gz", mask, tmp_path / "one.csv")


def test_absent_clinical_values_are_named(model, files):
    prediction = predict_one(model, *files)
    assert 0 < prediction.value < 1 and "Missing, and filled in" in " ".join(prediction.doubts)
    assert "age" not in " ".join(prediction.notes).lower()


def test_another_sequence_and_thick_slices_are_doubted(model, files):
    for path in files:
        image = sitk.ReadImage(path)
        image.SetSpacing((*image.GetSpacing()[:2], 5))
        sitk.WriteImage(image, path)
    doubts = " ".join(predict_one(model, files[0].rename(files[0].with_name("T2.nii.gz")), files[1]).doubts)
    assert "voxels measure" in doubts and "called T2, but the model learnt from T1C" in doubts


def test_a_picture_that_is_thinned_casts_no_doubt_on_the_voxels(model, files, monkeypatch):
    monkeypatch.setattr("radnest.imaging.preparation.steps._PICTURE_VOXELS_A_SIDE", 16)
    prediction = predict_one(model, *files)
    (picture,) = prediction.scanned.pictures.values()
    assert min(picture.spacing) > 1.5 * min(sitk.ReadImage(files[0]).GetSpacing())
    assert "voxels measure" not in " ".join(prediction.doubts)


def test_one_broken_patient_does_not_stop_a_batch(model, small_cohort, tmp_path):
    scans = shutil.copytree(small_cohort.new_scans, tmp_path / "scans")
    (scans / "SYNTHETIC-NEW-1/T1C.nii.gz").write_bytes(b"not a scan")
    shutil.rmtree(scans / "SYNTHETIC-NEW-3")
    found = {one.id[-1]: one for one in predict_scans(model, scans, small_cohort.new_table)}
    assert [found[number].predicted is None for number in "123"] == [True, False, True]
    assert found["3"].doubts == ["No scan has this ID."]


def test_a_model_of_scans_asks_for_them(model, small_cohort):
    with pytest.raises(InputError, match="from a scan and its outline"):
        predict_table(model, small_cohort.new_table)


def test_a_model_no_better_than_chance_is_reliable_for_nobody(tmp_path, files):
    study, _ = table_study(tmp_path / "study", feature_table(signal=0))
    assert "no better than chance" in study.run("train")["train"][0]
    noise = load_model(study.folder.path)
    assert not any(one.reliable for one in predict_table(noise, tmp_path / "study.csv"))
    with pytest.raises(InputError, match="cannot measure a scan"):
        predict_one(noise, *files)


@pytest.mark.parametrize(("name", "owner"), [("P7_T1.nii.gz", "P7"), ("VS-SEG-001_T1.nii.gz", "VS-SEG-001")])
def test_a_scan_is_named_after_its_patient(tmp_path, name, owner):
    assert possible_ids(tmp_path / name)[0] == owner
