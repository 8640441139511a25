"""Studies of CT, of PET with CT, and of maps, from the files to a report and a prediction."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pydicom
import pytest

import radnest
from radnest.columns import readable_name
from radnest.errors import InputError
from radnest.imaging.files.sources import Source
from radnest.model.frozen import load_model
from radnest.model.scans import measure_scan
from radnest.protocol.files import load_preset
from radnest.protocol.modalities import intensity_units
from radnest.study.sharing.external import validate_externally
from tests.app.clicking import AppPage
from tests.imaging.dicom_files import write_rtstruct, write_series
from tests.imaging.pet_files import write_ct, write_pet
from tests.imaging.scan_files import SHAPE, blob, grey, placed, save
from tests.studies import QUICK, opened
from tests.study.small_scans import IDS, rerun, scan_study

COHORT = [f"SYNTHETIC-{number:02}" for number in range(30)]
MEAN = "original_firstorder_Mean"


def hounsfield(tissue, seed=0):
    voxels = np.random.default_rng(seed).normal(tissue, 40, SHAPE).round()
    voxels[:, :2] = -1000
    return voxels.astype(np.int16)


def write_pet_ct(folder, number):
    has_event = number % 2
    write_ct(folder / "CT", placed(hounsfield(40 + 30 * has_event, number)))
    write_pet(folder / "PET", placed(np.random.default_rng(number).normal(4 + 2 * has_event, 0.8, SHAPE)))
    write_rtstruct(folder / "RS.dcm")


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    for number, name in enumerate(COHORT):
        write_pet_ct(folder / name, number)
    return folder


def finished_study(folder, scans, sequence):
    settings = {
        "table.outcome": "y",
        "scans.sequence": sequence,
        "extraction.classes": ["shape", "firstorder"],
    }
    study, _ = opened(folder, QUICK | settings | {"robustness.perturbations": 1, "robustness.patients": 10})
    study.use_table(pd.DataFrame({"id": COHORT, "y": np.arange(len(COHORT)) % 2}))
    study.add_scans(scans)
    study.run()
    page = (folder / "report.html").read_text(encoding="utf-8")
    words = " ".join(re.sub(r'"data:[^"]*"', "", page).split())
    return study, words.replace("Radiomic Features from MRI", "")  # That is the title of a cited paper.


@pytest.mark.slow
def test_a_ct_study_is_measured_in_hounsfield_units_and_its_model_refuses_others(exports, tmp_path):
    study, report = finished_study(tmp_path / "study", exports, "CT")
    assert study.features()[MEAN][:2].tolist() == pytest.approx([40, 70], abs=4)
    assert "from CT" in report and "Hounsfield" in report and "SYNTHETIC" in report
    assert "(intensity in HU)" in report
    assert "MRI" not in report and "scan was z-scored" not in report

    write_pet_ct(tmp_path / "new", 101)
    assert radnest.predict_scans(study, tmp_path / "new", patient="new")["probability"].item() > 0.5
    with pytest.raises(InputError, match="The scan is PET, but the model learnt from CT"):
        radnest.predict_scans(study, tmp_path / "new", patient="new", sequence="PET")
    with pytest.raises(InputError, match="learnt from CT, and cannot predict from MRI"):
        radnest.predict_scans(study, tmp_path / "new", patient="new", modality="mr")
    with pytest.raises(InputError, match="learnt from CT, and cannot predict from PET"):
        validate_externally(study.folder.path, tmp_path / "v", "sheet.csv", changes={"scans.modality": "pet"})

    model = load_model(study.folder.path)
    naming_no_series = replace(model, protocol=model.protocol.changed({"scans.sequence": []}))
    pet_ct = Source.at(tmp_path / "new")
    assert measure_scan(naming_no_series, pet_ct, pet_ct).measurement.features[MEAN] == pytest.approx(
        70, abs=4
    )

    without_air = save(hounsfield(70).clip(-100), tmp_path / "scan.nii.gz")
    mask = save(blob(), tmp_path / "mask.nii.gz")
    with pytest.raises(InputError, match="--modality ct"):
        radnest.predict_scans(study, without_air, mask=mask)
    assert radnest.predict_scans(study, without_air, mask=mask, modality="ct")["probability"].notna().all()


@pytest.mark.slow
def test_pet_and_ct_are_two_sequences_with_their_own_preparation(exports, tmp_path):
    study, report = finished_study(tmp_path / "study", exports, ["CT", "PET"])
    features = study.features()
    assert features[f"CT_{MEAN}"][:2].tolist() == pytest.approx([40, 70], abs=4)
    assert features["PET_original_uptake3D_SUVmean"][:2].tolist() == pytest.approx([4, 6], abs=0.1)
    assert "CT_original_uptake3D_SUVmean" not in features
    for words in (
        "from CT and PET",
        "width of 25 HU",
        "width of 0.25 SUV",
        "give the tracer",
        "3 mm × 3 mm × 3 mm",
        "SUV max",
    ):
        assert words in report
    assert "MRI" not in report

    predicted = radnest.predict_scans(study, exports / COHORT[1], patient=COHORT[1], perturbations=2)
    assert predicted["probability_low"].item() > 0.5
    assert "check image" not in predicted["note"].item()
    assert rerun(study, until="report") == {}

    new = save_pet_ct(tmp_path / "new", 0)
    with pytest.raises(InputError, match=r"PET: The file does not say.*--modality PET=pet"):
        radnest.predict_scans(study, new, patient="new")
    assert radnest.predict_scans(study, new, patient="new", modality="pet")["probability"].notna().all()
    with pytest.raises(InputError, match="CT: This model learnt from CT, and cannot predict from PET"):
        radnest.predict_scans(study, new, patient="new", modality="CT=pet")
    save(hounsfield(40), new / "PET.nii.gz")
    with pytest.raises(InputError, match="PET: The scan has air near -1,000"):
        radnest.predict_scans(study, new, patient="new", modality="pet")


def volume_study(tmp_path, scans, changes=None):
    for name, voxels in zip(IDS, scans, strict=True):
        save(voxels, tmp_path / "scans" / name / "scan.nii.gz")
        save(blob(), tmp_path / "scans" / name / "mask_GTV.nii.gz")
    study = scan_study(tmp_path / "study", tmp_path / "scans", {"scans.sequence": []} | (changes or {}))
    return study, " ".join(study.run("extract")["prepare"])


def test_an_mri_among_ct_is_left_out(tmp_path):
    study, said = volume_study(tmp_path, [grey(), hounsfield(50), hounsfield(60), hounsfield(70)])
    assert study.features()[MEAN].tolist() == pytest.approx([50, 60, 70], abs=4)
    assert "P1: The file does not say what kind of scan it is, but the study measures CT" in said


@pytest.mark.parametrize("stated", [[], "mr"])
def test_a_ct_among_mri_is_left_out(tmp_path, stated):
    scans = [grey(0), grey(1), grey(2), hounsfield(70)]
    study, said = volume_study(tmp_path, scans, {"scans.modality": stated})
    assert study.features()["id"].tolist() == IDS[:3]
    assert "P4: The scan has air near -1,000" in said
    assert "--modality mr" not in said
    assert ("taken for MRI" in said) == (not stated)


def test_a_ct_is_never_measured_as_pet(tmp_path):
    scan = save(hounsfield(40), tmp_path / "a.nii")
    with pytest.raises(InputError, match=r"air near -1,000.* PET") as refusal:
        radnest.measure(scan, save(blob(), tmp_path / "b.nii"), modality="pet")
    assert "--modality" not in str(refusal.value)

    scans = [hounsfield(40), hounsfield(50), hounsfield(60), grey() / 100]
    study, said = volume_study(tmp_path, scans, {"scans.modality": "pet"})
    assert study.features()["id"].tolist() == ["P4"]
    assert "air near -1,000" in said and "--modality" not in said


def save_pet_ct(folder, number):
    save(hounsfield(40, number), folder / "CT.nii.gz")
    save(grey(number) / 100, folder / "PET.nii.gz")
    save(blob(), folder / "mask_GTV.nii.gz")
    return folder


def test_a_modality_without_a_label_leaves_a_study_s_ct_alone(tmp_path):
    for number, name in enumerate(IDS):
        save_pet_ct(tmp_path / "scans" / name, number)
    study = scan_study(tmp_path / "study", tmp_path / "scans", {"scans.sequence": ["CT", "PET"]})
    said = " ".join(study.run("prepare")["prepare"])
    assert "PET: The files do not say" in said and "--modality PET=pet" in said

    rerun(study, {"scans.modality": "pet"})
    features = study.features()
    assert features[f"CT_{MEAN}"].tolist() == pytest.approx([40] * 4, abs=4)
    assert features["PET_original_uptake3D_SUVmean"].tolist() == pytest.approx([4.5] * 4, rel=0.1)
    assert "CT_original_uptake3D_SUVmean" not in features


@pytest.mark.parametrize("sequence", [["CT", "PET"], "all"])
def test_a_modality_without_a_label_leaves_one_patient_s_ct_alone(tmp_path, sequence):
    features = radnest.measure(save_pet_ct(tmp_path, 0), sequence=sequence, modality="pet")
    assert features[[f"CT_{MEAN}", "PET_original_uptake3D_SUVmean"]].tolist() == pytest.approx(
        [40, 4.5], rel=0.1
    )
    assert "CT_original_uptake3D_SUVmean" not in features
    with pytest.raises(InputError, match="CT: The scan has air near -1,000"):
        radnest.measure(tmp_path, sequence=sequence, modality=["CT=pet", "PET=pet"])


def test_pet_finds_a_dicom_pet_of_any_name(tmp_path):
    for number, name in enumerate(IDS):
        write_pet_ct(tmp_path / "scans" / name, 2 * number)
        for kind, description in [("PET", "WB"), ("CT", "Low dose for PET")]:
            for path in (tmp_path / "scans" / name / kind).iterdir():
                header = pydicom.dcmread(path)
                header.SeriesDescription = description
                header.save_as(path)
    assert radnest.measure(tmp_path / "scans/P1", sequence="PET")[MEAN] == pytest.approx(4, abs=0.3)
    study = scan_study(
        tmp_path / "study", tmp_path / "scans", {"scans.sequence": "PET", "scans.structure": []}
    )
    study.run("extract")
    assert study.features()["original_uptake3D_SUVmean"].tolist() == pytest.approx([4] * 4, abs=0.1)


def test_files_that_do_not_say_are_taken_for_mri_until_the_user_says(tmp_path):
    study, said = volume_study(tmp_path, [grey(seed) for seed in range(4)])
    assert "taken for MRI" in said
    assert rerun(study, {"scans.modality": "mr"}) == {}
    assert rerun(study, {"scans.modality": "map"}) == {"Preparing": 4, "Measuring": 4}


def test_a_map_in_another_unit_is_left_out(tmp_path):
    scans = [grey(0), grey(1) / 1000, grey(2), grey(3)]
    study, said = volume_study(tmp_path, scans, {"scans.modality": "map"})
    assert study.features()[MEAN].tolist() == pytest.approx([450] * 3, rel=0.1)
    assert "P2: The map is on another scale" in said


def test_one_scan_is_measured_by_its_modality_but_a_parameter_file_says_all(tmp_path):
    write_pet_ct(tmp_path / "patient", 0)
    assert radnest.measure(tmp_path / "patient", sequence="PET")[MEAN] == pytest.approx(4, abs=0.3)
    both = radnest.measure(tmp_path / "patient", sequence="all")
    assert both[[f"CT_{MEAN}", "PETAC_original_uptake3D_SUVmean"]].tolist() == pytest.approx([40, 4], rel=0.1)

    params = tmp_path / "params.yaml"
    params.write_text("featureClass: {firstorder: [Mean]}")
    assert radnest.measure(tmp_path / "patient", sequence="PET", params=params).item() > 1000
    in_suv = radnest.measure(tmp_path / "patient", sequence="PET", params=params, modality="pet")
    assert in_suv.item() == pytest.approx(4, abs=0.1)


def test_a_modality_that_the_file_contradicts_is_refused(tmp_path):
    write_series(tmp_path / "patient")
    write_rtstruct(tmp_path / "patient/RS.dcm")
    with pytest.raises(InputError, match="The scan is MRI, but it was said to be CT"):
        radnest.measure(tmp_path / "patient", modality="ct")
    with pytest.raises(InputError, match="not SUV"):
        radnest.measure(save(grey(), tmp_path / "a.nii"), save(blob(), tmp_path / "b.nii"), modality="pet")


@pytest.mark.filterwarnings("ignore:The pixels are large")
@pytest.mark.parametrize(
    ("kind", "feature", "median"),
    [("CT", "original_firstorder_Median", 59), ("PET", "original_uptake3D_SUVmedian", 5.35)],
)
def test_real_scans_give_the_same_from_dicom_as_from_nifti(shared, kind, feature, median):
    folder = shared / "data/sts_ct_pet"
    from_dicom = radnest.measure(folder / f"STS_002_{kind}.zip")
    files = folder / f"{kind}_image.nii.gz", folder / f"{kind}_mask.nii.gz"
    from_nifti = radnest.measure(*files, modality={"PET": "pet"}.get(kind))
    assert from_dicom.to_dict() == pytest.approx(from_nifti.to_dict(), rel=1e-4, nan_ok=True)
    assert from_dicom[feature] == pytest.approx(median, rel=0.012)


@pytest.mark.parametrize(
    ("column", "changes", "words"),
    [
        ("CT_original_firstorder_Mean", {}, "Mean (intensity in HU, CT)"),
        ("PET_rim_original_firstorder_Range", {}, "Range (intensity in SUV, PET, rim)"),
        ("T1_original_firstorder_Mean", {}, "Mean (intensity, T1)"),
        ("CT_original_firstorder_Skewness", {}, "Skewness (intensity, CT)"),
        ("CT_wavelet-LLH_firstorder_Mean", {}, "Mean (intensity, CT, wavelet-LLH)"),
        ("CT_original_firstorder_Mean", {"preparation.rescale_to": 255}, "Mean (intensity, CT)"),
    ],
)
def test_a_feature_is_named_with_a_unit_only_where_its_values_have_it(column, changes, words):
    scans = {"scans.sequence": ["CT", "PET", "T1"], "scans.modality": ["CT=ct", "PET=pet", "T1=mr"]}
    protocol = load_preset("recommended").changed(scans | changes)
    assert readable_name(column, intensity_units(protocol)) == words


def test_the_notebook_asks_what_the_scans_are_and_keeps_the_answer(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    volume_study(tmp_path, [grey(seed) / 100 for seed in range(4)])
    page = AppPage(study_folder=tmp_path / "study")
    page.go("Outlines")
    assert "they are taken for MRI" in page.text()
    page.pick("Kind of scan", "PET, in SUV")
    assert "they are taken for MRI" not in page.text()
    page.study.run("extract")
    assert page.study.features()["original_uptake3D_SUVmean"].tolist() == pytest.approx([4.5] * 4, rel=0.1)


def test_too_few_grey_levels_are_flagged_once(tmp_path):
    study, _ = volume_study(tmp_path, [hounsfield(50, seed).clip(max=-10) for seed in range(4)])
    flags = pd.read_csv(study.folder.path / "cohort.csv")["flags"]
    assert flags.str.count("grey level").tolist() == [1] * 4
