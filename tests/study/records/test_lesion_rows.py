"""With a row for each lesion, none takes another's outcome, and a patient's lesions stay together."""

import shutil

import numpy as np
import pandas as pd
import pytest

import radnest
from radnest.errors import InputError
from radnest.model.lesions import rows_for_lesions
from radnest.study.options import apply_options
from radnest.study.sharing.external import validate_externally
from tests.imaging.scan_files import SHAPE, grey, placed, save
from tests.studies import opened
from tests.studies import radnest as run_command
from tests.study.small_scans import rerun

VOXEL_CM3 = np.prod(placed(grey()).GetSpacing()) / 1000
SMALL = 4 * 4 * 4 * VOXEL_CM3
LARGE = 4 * 6 * 8 * VOXEL_CM3
PATIENTS = ["P1", "P2"]


def two_lesions(small=1, large=1, small_rows=4):
    mask = np.zeros(SHAPE, np.uint8)
    mask[2:6, 1 : 1 + small_rows, 2:6] = small
    mask[3:7, 12:18, 10:18] = large
    return mask


def write_scans(folder, masks, names=PATIENTS):
    for seed, name in enumerate(names):
        save(grey(seed), folder / name / "T1.nii.gz")
        for file_name, mask in masks.items():
            save(mask, folder / name / f"{file_name}.nii.gz")
    return folder


def lesion_sheet(labels=(1, 2), volumes=None):
    sheet = pd.DataFrame({"id": ["P1", "P1", "P2", "P2"], "lesion": [*labels] * 2, "y": [0, 1, 1, 0]})
    if volumes:
        sheet["initial_volume_cm3"] = [*volumes] * 2
    return sheet


def lesion_study(tmp_path, masks, sheet, changes=None):
    settings = {"table.outcome": "y", "scans.lesions": "each", "extraction.classes": ["firstorder"]}
    study, _ = opened(tmp_path / "study", settings | (changes or {}))
    study.use_table(sheet)
    study.add_scans(write_scans(tmp_path / "scans", masks, list(sheet["id"].unique())))
    return study


def volumes_of(study):
    study.run("prepare")
    table = pd.read_csv(study.folder.path / "cohort.csv", index_col="id")
    return table.loc[table["status"] == "included", "volume_cm3"].to_dict()


def both_patients(**volumes):
    expected = {}
    for patient in PATIENTS:
        expected |= {f"{patient}{suffix}": volume for suffix, volume in volumes.items()}
    return pytest.approx(expected)


def assert_asks(study, words="--confirm-lesions"):
    with pytest.raises(InputError, match=words):
        study.run("prepare")


def edit_matches(study, labels):
    path = study.folder.path / "lesions.csv"
    pd.read_csv(path).assign(lesion=labels).iloc[::-1].to_csv(path, sep=";", decimal=",", index=False)


def test_labels_settle_the_match(tmp_path):
    study = lesion_study(tmp_path, {"mask": two_lesions(1, 2)}, lesion_sheet())
    assert volumes_of(study) == both_patients(_1=SMALL, _2=LARGE)
    assert "by their names" in " ".join(study.patients().joined.notes)


def test_names_of_structures_settle_the_match(tmp_path):
    masks = {"mask_GTV1": two_lesions(1, 0), "mask_GTV2": two_lesions(0, 1)}
    study = lesion_study(tmp_path, masks, lesion_sheet(["gtv 2", "GTV1"]), {"scans.structure": ["*GTV*"]})
    assert volumes_of(study) == both_patients(**{"_gtv 2": LARGE, "_GTV1": SMALL})


def test_labels_that_the_volumes_contradict_are_asked_about(tmp_path):
    assert_asks(lesion_study(tmp_path, {"mask": two_lesions(1, 2)}, lesion_sheet(volumes=[LARGE, SMALL])))


def test_labels_that_touch_are_not_taken_for_lesions_unasked(tmp_path):
    mask = two_lesions(0, 1)
    mask[4:6, 13:16, 12:16] = 2
    study = lesion_study(tmp_path, {"mask": mask}, lesion_sheet())
    assert_asks(study, "may be parts of one tumour")


def test_a_match_by_volume_waits_and_then_lasts(tmp_path):
    sheet = lesion_sheet(volumes=[SMALL * 1.1, LARGE * 0.9])
    study = lesion_study(tmp_path, {"mask": two_lesions()}, sheet)
    study.confirm_lesions()  # Nothing has been shown yet.
    assert_asks(study)
    assert_asks(study)
    apply_options(study, confirm_lesions=True)
    assert volumes_of(study) == both_patients(_1=SMALL, _2=LARGE)

    shutil.rmtree(tmp_path / "scans")
    (study.folder.path / "lesions.csv").unlink()
    study.use_table(sheet.iloc[::-1].round(3))
    assert volumes_of(study) == both_patients(_1=SMALL, _2=LARGE)
    assert rerun(study, until="prepare") == {}

    study.use_table(sheet.assign(lesion=[2, 1, 1, 2]))
    assert_asks(study, "for 1 patient: P1")


def test_an_edit_counts_once_it_is_confirmed(tmp_path):
    study = lesion_study(tmp_path, {"mask": two_lesions()}, lesion_sheet())
    assert_asks(study)
    study.confirm_lesions()
    assert volumes_of(study) == both_patients(_1=LARGE, _2=SMALL)
    edit_matches(study, ["2", "2", "", "1"])
    study.confirm_lesions()
    assert_asks(study, "For P1, the lesion 2 is given twice")
    edit_matches(study, ["2", "1", "", "1"])
    assert_asks(study)
    study.confirm_lesions()
    assert volumes_of(study) == pytest.approx({"P1_1": SMALL, "P1_2": LARGE, "P2_1": SMALL})


def test_only_an_outline_with_other_pieces_asks_again(tmp_path):
    study = lesion_study(tmp_path, {"mask": two_lesions()}, lesion_sheet())
    assert_asks(study)
    study.confirm_lesions()
    save(two_lesions().astype(np.int16), tmp_path / "scans/P1/mask.nii.gz")
    save(two_lesions(small_rows=6), tmp_path / "scans/P2/mask.nii.gz")
    assert_asks(study, "for 1 patient: P2")


def test_the_command_stops_until_it_is_given_the_option(tmp_path):
    study = lesion_study(tmp_path, {"mask": two_lesions()}, lesion_sheet())
    study.save()
    command = ["run", str(study.folder.path), "--until", "prepare", "--jobs", "1"]
    assert run_command(*command).returncode == 2
    assert run_command(*command, "--confirm-lesions").returncode == 0


def test_ids_that_name_lesions_share_their_patients_scan_on_every_sequence(tmp_path):
    study = lesion_study(tmp_path, {"mask": two_lesions()}, lesion_sheet(), {"scans.sequence": ["T1", "T2"]})
    for seed, name in enumerate(PATIENTS, 50):
        save(grey(seed), tmp_path / "scans" / name / "T2.nii.gz")
    study.use_table(pd.DataFrame({"id": ["P1_L1", "P1_L2", "P2_L1", "P2_L2"], "y": [0, 1, 1, 0]}))
    assert_asks(study)
    study.confirm_lesions()
    assert volumes_of(study) == both_patients(_L1=LARGE, _L2=SMALL)
    assert study.patients().images("P2_L2", "T2").volume_cm3 == pytest.approx(SMALL)


def test_rows_that_nothing_tells_apart_get_no_lesion(tmp_path):
    study = lesion_study(tmp_path, {"mask": two_lesions()}, lesion_sheet().drop(columns="lesion"))
    assert_asks(study, "a column called lesion")


def named_study(tmp_path, sheet, changes=None):
    masks = {"mask_GTV4": two_lesions(1, 0), "mask_GTV7": two_lesions(0, 1)}
    return lesion_study(tmp_path, masks, sheet, {"scans.structure": ["*GTV*"]} | (changes or {}))


def followed_lesions(header):
    return pd.DataFrame({"id": PATIENTS, header: ["GTV4", "GTV7"], "y": [0, 1]})


@pytest.mark.parametrize("header", ["Target", "Followed"])
def test_the_outcome_of_a_named_lesion_is_not_copied_to_the_others(tmp_path, header):
    study = named_study(tmp_path, followed_lesions(header))
    assert_asks(study, f'--column "{header}: lesion"')
    study.set({"table.columns": {"lesion": header}})
    assert volumes_of(study) == pytest.approx({"P1": SMALL, "P2": LARGE})


def test_a_column_of_labels_is_asked_about_but_other_numbers_are_not(tmp_path):
    sheet = pd.DataFrame({"id": PATIENTS, "Target": [1, 2], "y": [0, 1]})
    study = lesion_study(tmp_path, {"mask": two_lesions(1, 2)}, sheet)
    assert_asks(study, '--column "Target: lesion"')
    study.use_table(sheet.rename(columns={"Target": "fractions"}))
    assert volumes_of(study) == both_patients(_1=SMALL, _2=LARGE)


def test_a_patients_lesions_are_called_after_their_structures(tmp_path):
    study = named_study(tmp_path, followed_lesions("Target"))
    study.set({"table.dictionary": {"Target": {"role": "unused"}}})
    assert volumes_of(study) == both_patients(_GTV4=SMALL, _GTV7=LARGE)
    joined = study.patients().joined
    assert joined.describe()[0] == "The sheet has 2 rows; 2 of them have a scan and an outline."
    lesions = [joined.files[name].lesion for name in ("P1_GTV4", "P1_GTV7")]
    assert [new.id for new in rows_for_lesions("N1", lesions, [], None)] == ["N1_GTV4", "N1_GTV7"]


def test_missing_values_are_counted_in_cases_and_patients(tmp_path):
    study = named_study(tmp_path, pd.DataFrame({"id": PATIENTS, "age": [60, None], "y": [0, 1]}))
    assert "Missing values, in 2 cases from 1 patient," in " ".join(study.run("extract")["extract"])


def test_equal_rows_are_not_taken_for_a_patients_row_in_a_sheet_of_lesions(tmp_path):
    sheet = lesion_sheet().drop(columns="lesion").assign(y=[0, 1, 1, 1])
    assert_asks(named_study(tmp_path, sheet), "does not say which lesion each is about")


def test_rows_of_lesions_without_scans_of_their_own_point_to_the_setting(tmp_path):
    study = named_study(tmp_path, lesion_sheet(), {"scans.lesions": "together"})
    assert_asks(study, "leaves 4 rows without a scan.*scans.lesions=each")
    study.use_table(lesion_sheet()[:3])
    assert "leaves 2 rows without a scan" in " ".join(study.patients().joined.describe())


def test_a_row_whose_structure_is_not_chosen_points_to_the_option(tmp_path):
    study = named_study(tmp_path, lesion_sheet(["GTV4", "GTV7"]), {"scans.structure": ["*GTV4"]})
    assert "not among the chosen structures. Add it to --structure" in study.patients().scan_problem(
        "P1_GTV7"
    )


def test_a_patients_row_holds_for_each_lesion_and_for_a_second_reader(tmp_path):
    study = lesion_study(tmp_path, {"mask": two_lesions()}, pd.DataFrame({"id": PATIENTS, "y": [0, 1]}))
    save(two_lesions(2, 1), tmp_path / "second/P1/mask.nii.gz")
    study.use_second_masks(tmp_path / "second")
    assert volumes_of(study) == both_patients(_1=LARGE, _2=SMALL)
    patients = study.patients()
    assert patients.cohort.rows["outcome"].tolist() == [0, 0, 1, 1]
    assert patients.cohort.rows["group"].tolist() == ["P1", "P1", "P2", "P2"]
    assert [patients.second_reader.summary(name)["dice"] for name in ("P1_1", "P1_2")] == [1, 1]

    apply_options(study, exclude=["P1", "P2_2"])
    assert list(volumes_of(study)) == ["P2_1"]
    study.include("P2_2")
    assert list(volumes_of(study)) == ["P2_1", "P2_2"]


def test_from_outlines_to_a_report_a_prediction_and_a_validation(tmp_path):
    names = [f"P{number}" for number in range(1, 25)]
    sheet = pd.DataFrame({"id": names, "y": [0, 1] * 12})
    changes = {"robustness.perturbations": 1, "robustness.patients": 10, "preparation.bias_correction": False}
    study = lesion_study(tmp_path, {"mask": two_lesions()}, sheet, changes)
    findings = study.run()
    assert findings["prepare"][0].startswith("48 cases from 24 patients")
    sides = pd.read_csv(study.folder.path / "split.csv")
    assert sides.groupby(sides["id"].str.partition("_")[0])["split"].nunique().max() == 1
    report = (study.folder.path / "report.html").read_text()
    assert "48 cases from 24 patients" in report
    assert "Cases by outcome" in report and "Patients by" not in report and "Events / patients" not in report

    batch = write_scans(tmp_path / "new", {"mask": two_lesions()})
    predicted = radnest.predict_scans(study, batch, jobs=1)
    assert predicted["id"].tolist() == ["P1_1", "P1_2", "P2_1", "P2_2"]
    assert predicted["probability"].notna().all()
    one = radnest.predict_scans(study, batch / "P2", lesion_sheet(["piece 2", "piece 1"]), patient="P2")
    assert one["id"].tolist() == ["P2_piece 2", "P2_piece 1"]
    assert one["probability"].tolist()[::-1] == predicted["probability"].tolist()[2:]
    guessed = radnest.predict_scans(study, batch, lesion_sheet(), jobs=1)
    assert guessed["note"].str.contains("by size order, which may be wrong").all()

    others = tmp_path / "others"
    for seed, name in enumerate(names[:12], 100):
        save(grey(seed), others / name / "T1.nii.gz")
        save(two_lesions(small_rows=5), others / name / "mask.nii.gz")
    sheet[:12].to_csv(tmp_path / "others.csv", index=False)
    validate_externally(study, tmp_path / "external", tmp_path / "others.csv", others, workers=study.workers)
    assert "24 cases from 12 patients" in (tmp_path / "external/report.html").read_text()


def test_the_first_of_several_rows_does_not_take_the_patients_only_scan(tmp_path):
    sheet = pd.DataFrame({"id": ["P1", "P1", "P2", "P3"], "age": [50, 51, 60, 70], "y": [0, 1, 1, 0]})
    study = lesion_study(tmp_path, {"mask": two_lesions()}, sheet, {"scans.lesions": "together"})
    assert sorted(volumes_of(study)) == ["P2", "P3"]
