import pandas as pd
import pytest

from radnest.imaging.files.sources import Source
from radnest.imaging.inventory.catalogue import choose_from, take_catalogue
from radnest.protocol.scans import ScanSettings
from radnest.study.sharing.private_names import without_private_names
from tests.imaging.dicom_files import write_rtstruct, write_series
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
    chosen = choose_from(
        take_catalogue(files, files, "salt"), ScanSettings(sequence=["t1_mprage #2"]), files, files
    )
    assert "t1_mprage #2, which is measured, was taken 731 days before t1_mprage #1" in chosen.flags[0]


def test_the_number_of_one_patients_visit_is_not_handed_on_to_new_patients(tmp_path):
    study = prepared_study(tmp_path, [0] * 8)
    study.set({"scans.sequence": "t1_mprage|t1_mprage #2"})
    assert without_private_names(study.protocol, study.patients()).scans.sequence == ("t1_mprage",)
