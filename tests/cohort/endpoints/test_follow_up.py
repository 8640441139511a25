import pytest

from radnest.errors import InputError
from tests.cohort.builders import filled_template, load, write_csv

HEADER = ["id", "scan_date", "volume_cm3"]
PATIENTS = [["007", "2016-01-01"], ["B", "2016-01-01"], ["C", "2016-01-01"], ["D", "2016-01-01"]]
VOLUMES = [
    [7, "2020-01-01", 4],
    [7, "2015-11-01", 8],
    [7, "2015-12-30", 10],
    [7, "2017-01-01", 12],
    ["B", "2016-02-01", 10],
    ["B", "2020-01-01", 1],
    ["C", "2014-01-01", 10],
    ["C", "2020-01-01", 1],
    ["D", "2016-01-01", 10],
    ["D", "2020-01-01", 1],
    ["D", "2020-01-01", 9],
    ["E", "2020-01-01", 9],
]


@pytest.mark.parametrize("second_file", [False, True])
def test_serial_volumes_give_the_endpoint_and_the_baseline(tmp_path, second_file):
    path = filled_template(tmp_path, Patients=PATIENTS, Volumes=[] if second_file else VOLUMES)
    cohort = load(path, volumes=write_csv(tmp_path / "v.csv", [HEADER, *VOLUMES]) if second_file else None)
    assert cohort.rows.loc["007", ["outcome", "volume_change", "follow_up_months"]].tolist() == [1, -0.6, 48]
    assert cohort.predictors.at["007", "initial_volume_cm3"] == 10
    assert cohort.predictors.loc[["B", "C"], "initial_volume_cm3"].isna().all()
    assert cohort.rows["reason"].tolist()[1:] == [
        *["no volume from before treatment"] * 2,
        "two different volumes on one day",
    ]
    assert cohort.notes[0].endswith("that fit no tumour: 13.")


def test_volumes_are_not_shared_out_among_a_patients_lesions(tmp_path):
    sheet = write_csv(
        tmp_path / "a.csv",
        [["id", "treatment_date", "lesion", "age"], *([*PATIENTS[0], n, 50] for n in (1, 2))],
    )
    rows = load(sheet, volumes=write_csv(tmp_path / "v.csv", [HEADER, *VOLUMES])).rows
    assert rows["reason"].str.contains("which of the patient's lesions").all()


def test_a_volume_without_a_unit_must_be_confirmed(tmp_path):
    sheet = write_csv(tmp_path / "a.csv", [["id", "treatment_date"], *PATIENTS])
    volumes = write_csv(tmp_path / "v.csv", [["Patient", "Date", "Volume"], *VOLUMES])
    with pytest.raises(InputError, match=r"table.volumes_columns.volume_cm3; it may be one of Volume"):
        load(sheet, volumes=volumes)
    cohort = load(
        sheet, volumes=volumes, volumes_columns={"volume_cm3": "Volume"}, units={"volume_cm3": "mm3"}
    )
    assert cohort.predictors.at["007", "initial_volume_cm3"] == 0.01


@pytest.mark.parametrize(("last", "outcome"), [("1", "1.0"), ("CR", "nan")])
def test_ids_may_head_blocks_and_no_earlier_scan_stands_in_for_an_unread_one(tmp_path, last, outcome):
    sheet = write_csv(
        tmp_path / "a.csv", [["id", "treatment_date", "initial_volume_cm3"], ["A", "2015-01-01", 10]]
    )
    scans = [["id", "scan_date", "volume_cm3"], ["A", "2016-06-01", 10], ["", "2019-01-01", last]]
    assert str(load(sheet, volumes=write_csv(tmp_path / "v.csv", scans)).rows.at["A", "outcome"]) == outcome
