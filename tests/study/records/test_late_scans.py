import pandas as pd
import pytest
import SimpleITK as sitk

from radnest.errors import InputError
from radnest.imaging.files.pairing import find_patients
from radnest.imaging.files.sources import Source
from radnest.imaging.inventory.catalogue import choose_from, take_catalogue
from radnest.imaging.loading import load_case
from radnest.protocol.scans import ScanSettings
from radnest.study.sharing.private_names import without_private_names
from tests.imaging.dicom_files import CENTRE, ball, write_export, write_rtstruct, write_series, write_visits
from tests.imaging.scan_files import grey, placed
from tests.studies import opened, result

TREATED = pd.date_range("2018-01-10", periods=8, freq="45D")


def prepared_study(folder, days_to_the_scan, header="treatment_date", treated=TREATED):
    names = [f"P{number}" for number in range(8)]
    for number, days in enumerate(days_to_the_scan):
        day = f"{treated[number] + pd.Timedelta(days=days):%Y%m%d}"
        own = folder / "scans" / names[number]
        write_series(own, placed(grey(number)), PatientID=own.name, StudyDate=day)
        write_rtstruct(own / "rs.dcm", PatientID=own.name)
    study, _ = opened(folder / "study", {"table.outcome": "y", "extraction.classes": ["firstorder"]})
    study.use_table(pd.DataFrame({"id": names, header: treated, "y": [0, 1] * 4}))
    study.add_scans(folder / "scans")
    study.run("extract")
    return study


@pytest.mark.parametrize("header", ["treatment_date", "SRS date"])
def test_a_follow_up_scan_is_left_out_but_not_one_for_a_second_session(tmp_path, header):
    study = prepared_study(tmp_path, [0, -1, -14, 731, 0, 21, -3, -400], header)
    cohort = result(study, "cohort.csv").set_index("id")
    assert list(cohort.index[cohort["status"] == "excluded"]) == ["P3"]
    assert "dated 24.0 months after the treatment" in cohort.at["P3", "reason"]
    assert "P3" not in list(result(study, "features.csv")["id"])


@pytest.mark.parametrize("days", [[900] * 8, [700, -650, 20, 1400, -90, 365, -2000, 45]])
def test_dates_that_anonymising_has_shifted_leave_nobody_out(tmp_path, days):
    assert set(result(prepared_study(tmp_path, days), "cohort.csv")["status"]) == {"included"}


def test_a_day_that_most_scans_share_is_made_up_but_another_is_not(tmp_path):
    treated = pd.date_range("2018-01-10", periods=8, freq="8D")
    to_the_shared_day = [36 - 8 * number for number in range(7)]
    study = prepared_study(tmp_path, [*to_the_shared_day, 700], treated=treated)
    assert list(result(study, "features.csv")["id"]) == [f"P{number}" for number in range(7)]


def test_of_two_visits_in_one_folder_the_later_is_pointed_out(tmp_path):
    for prefix, day, uid in [("A", "20210304", "1.2.3.1"), ("B", "20190304", "1.2.3.2")]:
        write_series(tmp_path, placed(grey()), prefix, StudyDate=day, SeriesInstanceUID=uid)
    write_rtstruct(tmp_path / "rs.dcm")
    files = Source.at(tmp_path)
    refusal = choose_from(take_catalogue(files, files, "salt"), ScanSettings(), files, files).refusal
    assert "t1_mprage #1 was taken 731 days after t1_mprage #2." in refusal


def study_of_visits(folder, days_of_each_patient, dates=TREATED):
    """Each visit's outline is larger than the one before it in the list, which tells them apart."""
    for number, days in enumerate(days_of_each_patient):
        visits = [f"{TREATED[number] + pd.Timedelta(days=day):%Y%m%d}" for day in days]
        write_visits(folder / "scans" / f"P{number}", visits, seed=10 * number)
    study, _ = opened(folder / "study", {"table.outcome": "y", "extraction.classes": ["firstorder"]})
    sheet = pd.DataFrame({"id": [f"P{number}" for number in range(8)], "y": [0, 1] * 4})
    study.use_table(sheet if dates is None else sheet.assign(treatment_date=dates))
    study.add_scans(folder / "scans")
    study.run("extract")
    return study


def visits_measured(study):
    volumes = result(study, "cohort.csv")["volume_cm3"]
    return list((volumes > 1.2 * volumes.min()).astype(int) + (volumes > 2.1 * volumes.min()))


VISITS = [[0], [-1], [-3], [0], [0], [-2, 400], [365, 0], [500, -400, -1]]


def test_each_patients_planning_scan_is_found_among_their_visits(tmp_path):
    study = study_of_visits(tmp_path, VISITS)
    assert visits_measured(study) == [0, 0, 0, 0, 0, 0, 1, 2]
    assert "a later visit too, 365 days after" in result(study, "cohort.csv")["flags"][6]
    offered = [files.names_to_offer for files in study.patients().joined.files.values()]
    assert {(*own.sequences, *own.structures) for own in offered} == {("t1_mprage", "GTV")}


@pytest.mark.parametrize("dates", [None, TREATED + pd.Timedelta(days=600)])
def test_without_believable_dates_the_earliest_visit_is_measured(tmp_path, dates):
    assert visits_measured(study_of_visits(tmp_path, VISITS, dates)) == [0, 0, 0, 0, 0, 0, 1, 1]


@pytest.mark.parametrize(
    ("sheet_ids", "found"),
    [
        (["P1", "P2"], ["P1", "P2"]),
        (["P1", "P1_1", "P1_2", "P2"], ["P2", "visit0", "visit1"]),
        ([], ["P1", "P2"]),
    ],
)
def test_folders_of_visits_are_joined_unless_the_sheet_may_have_a_row_for_each(tmp_path, sheet_ids, found):
    for name in ("P1", "P2"):
        write_visits(tmp_path / name, ["20190304", "20210304"])
    assert [pair.id for pair in find_patients(tmp_path, sheet_ids).pairs] == found


@pytest.mark.parametrize(
    ("folders", "number", "patients"),
    [
        (["old", "plan"], "RX41", 1),
        (["2019-03-04", "2021-03-04"], "RX41", 1),
        (["P1", "P2"], "RX41", 2),
        (["Ash", "Elm"], "ANON", 2),
    ],
)
def test_one_patients_export_is_told_from_two_that_anonymising_gave_one_number(
    tmp_path, folders, number, patients
):
    for name, day in zip(folders, ["20190304", "20210304"], strict=True):
        write_export(tmp_path / name, StudyDate=day, PatientID=number, SeriesInstanceUID=f"1.2.{day}")
    assert len(find_patients(tmp_path).pairs) == patients


def test_a_follow_ups_outline_is_never_laid_on_the_planning_scan_whatever_it_is_called(tmp_path):
    write_visits(tmp_path, ["20190304", "20210304"])
    files = Source.at(tmp_path)
    planned = load_case(files, files, ScanSettings(structure=["GTV"]))
    write_rtstruct(
        tmp_path / "visit1/RS.dcm",
        {"Tumour": ball(CENTRE, 8, 2.0)},
        drawn_on="1.2.3.2",
        PatientID=tmp_path.name,
    )
    both = ScanSettings(structure=["GTV", "Tumour"])
    assert (
        sitk.GetArrayFromImage(load_case(files, files, both).mask) == sitk.GetArrayFromImage(planned.mask)
    ).all()
    assert choose_from(take_catalogue(files, files, ""), both, files, files).names["structure"] == [
        ["GTV", 1]
    ]

    (tmp_path / "visit0/RS.dcm").unlink()
    with pytest.raises(InputError, match="drawn on a scan from 731 days after"):
        load_case(files, files, ScanSettings(sequence=["t1_mprage #1"]))


def test_the_number_of_one_patients_visit_is_not_handed_on_to_new_patients(tmp_path):
    study = prepared_study(tmp_path, [0] * 8)
    study.set({"scans.sequence": "t1_mprage|t1_mprage #2"})
    assert without_private_names(study.protocol, study.patients()).scans.sequence == ("t1_mprage",)
