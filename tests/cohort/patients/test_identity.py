import numpy as np
import pandas as pd
import pytest

from radnest.cohort.sheets import open_sheets
from radnest.errors import InputError
from radnest.protocol.cohort import TableSettings
from tests.cohort.builders import load_frame, load_text, noise_table


def groups(tmp_path, text, **settings):
    return load_text(tmp_path, text, outcome="y", **settings).rows["group"].to_dict()


def test_ids_are_whole_text(tmp_path):
    assert groups(tmp_path, "id,y,age\n007,1,1\nP1,0,2\nP10,1,3\nNA,0,4\n1e3,1,5\n") == dict.fromkeys(
        ["007", "P1", "P10", "NA", "1e3"], ""
    )


def test_repeated_ids_get_rows_of_their_own_in_one_group(tmp_path):
    text = "id,y,age\nA,1,50\nB,0,60\nA,0,51\n007,1,3\n7,0,4\n"
    assert groups(tmp_path, text) == {"A": "A", "B": "B", "A#2": "A", "007": "007", "7": "007"}
    assert "several rows for 2 patients" in load_text(tmp_path, text, outcome="y").notes[0]


def test_lesions_name_the_rows(tmp_path):
    assert groups(tmp_path, "id,Lesion,y,age\nA,1,1,50\nA,2,0,50\nB,,1,9\n") == {
        "A_1": "A",
        "A_2": "A",
        "B": "B",
    }


def test_a_copied_row_counts_once(tmp_path):
    rows = load_text(tmp_path, "id,y,age\nA,1,50\nA,1,50\n", outcome="y").rows
    assert rows["reason"].tolist() == ["", "a copy of an earlier row"]
    assert rows["outcome"].count() == 1


def test_a_column_of_patients_groups_lesion_ids_unasked(tmp_path):
    text = "Key,PatientID,y,age\nL1,A,1,50\nL2,A,0,50\nL3,,1,9\n"
    assert groups(tmp_path, text, id="Key") == {"L1": "A", "L2": "A", "L3": "L3"}


def test_one_id_in_two_groups_is_refused(tmp_path):
    with pytest.raises(InputError, match="ID L1 stands under both A and B"):
        groups(tmp_path, "id,Who,y,age\nL1,A,1,50\nL1,B,0,50\n", group="Who")


def test_a_table_without_ids_is_numbered_unless_scans_must_be_matched(tmp_path):
    assert list(groups(tmp_path, "age,y\n50,1\n50,1\n")) == ["row-1", "row-2"]
    with pytest.raises(InputError, match=r"No column of patient IDs.*--id"):
        groups(tmp_path, "age,y\n50,1\n", with_scans=True)


def test_ids_are_found_under_an_unknown_header(tmp_path):
    text = "Nummer,y,age\n" + "".join(f"GK{row // 2},{row % 2},50\n" for row in range(12))
    assert len(set(groups(tmp_path, text).values())) == 6
    assert set(groups(tmp_path, text, columns={"id": ""}).values()) == {""}


def test_ids_that_excel_rounded_are_refused(tmp_path):
    with pytest.raises(InputError, match="last digits Excel has dropped"):
        groups(tmp_path, "id,y,age\n1.23457E+11,1,50\n1.23457E+11,0,60\n")


@pytest.mark.parametrize(
    ("header", "spelling", "identifies"),
    [
        ("MRN", "{n}", True),
        ("id", "{long}", True),
        ("Patient", "K-{long}", True),
        ("Patient", "Name{letters}, Given", True),
        ("id", "M{n:03}", False),
        ("Case ID", "2019{n:03}", False),
    ],
)
def test_ids_that_identify_people_are_told_from_study_codes(tmp_path, header, spelling, identifies):
    numbers = np.random.default_rng(0).integers(10**6, 10**7, 26)
    ids = [spelling.format(n=n, long=numbers[n], letters=chr(97 + n)) for n in range(26)]
    cohort = load_frame(tmp_path, noise_table(26).assign(id=ids).rename(columns={"id": header}))
    assert cohort.ids_identify == identifies


@pytest.mark.parametrize("header", ["Structure", "Kontur"])
def test_rows_for_each_structure_are_not_taken_for_lesions(tmp_path, header):
    table = noise_table(60).assign(id=np.arange(60) // 3, **{header: ["Brainstem", "GTV", "Chiasm"] * 20})
    with pytest.raises(InputError, match=f'--keep-rows "{header}=GTV"'):
        load_frame(tmp_path, table)
    assert len(load_frame(tmp_path, table, keep_rows={header: "gtv"}).rows) == 20
    assert load_frame(tmp_path, table, columns={"lesion": header}).rows.index[1] == "0_GTV"
    assert len(load_frame(tmp_path, table.assign(**{header: ["GTV-1", "GTV-2", "GTV-3"] * 20})).rows) == 60


def test_rows_without_an_id_are_listed(tmp_path):
    cohort = load_text(tmp_path, "id,y,age\n,,years\nA,1,50\n", outcome="y")
    assert cohort.notes == [
        "Rows of sheet.csv without an ID were not read: 2. Fill in any patient's ID there."
    ]


def test_the_outcome_or_the_group_is_not_taken_for_the_id(tmp_path):
    assert list(load_text(tmp_path, "Case,age\n1,50\n0,60\n", outcome="Case").rows.index) == [
        "row-1",
        "row-2",
    ]
    text = "Patient,ID,y,age\nA,L1,1,50\nA,L2,0,50\n"
    assert groups(tmp_path, text, group="Patient") == {"L1": "A", "L2": "A"}


def test_the_texture_feature_called_id_is_not_the_id(tmp_path):
    table = noise_table().rename(columns={"id": "ID"})
    table.insert(0, "Id", np.random.default_rng(0).random(100))
    cohort = load_frame(tmp_path, table, predictors="all")
    assert list(cohort.rows.index) == list(table["ID"]) and "Id" in cohort.predictors


@pytest.mark.parametrize(("kept", "header"), [({}, "MRN"), ({"unrecognised": ["MRN"]}, "Patient")])
def test_scans_go_by_numbers_and_not_by_names_unless_an_earlier_release_went_by_names(tmp_path, kept, header):
    names = [f"{letter * 5}, Pat" for letter in "abcdefghijklmnopqrst"]
    table = pd.DataFrame(
        {"Patient": names, "MRN": [7_310_000 + 137 * n**2 for n in range(20)], "y": [0, 1] * 10}
    )
    table.to_csv(tmp_path / "sheet.csv", index=False)
    sheet, _ = open_sheets(tmp_path / "sheet.csv", TableSettings(kept_readings=kept), needs_ids=True)
    assert sheet.headers["id"] == header


@pytest.mark.parametrize("header", ["Patient name", "Patient", "Name"])
def test_in_a_short_sheet_too_scans_go_by_numbers_and_not_by_names(tmp_path, header):
    table = pd.DataFrame({header: ["Aaaa, B", "Cccc, D", "Eeee, F"], "MRN": [7310137, 7410548, 7511233]})
    table.to_csv(tmp_path / "sheet.csv", index=False)
    assert open_sheets(tmp_path / "sheet.csv", TableSettings(), needs_ids=True)[0].headers["id"] == "MRN"


def test_rows_that_count_on_under_any_header_belong_to_the_id_above_them(tmp_path):
    rows = ["id,Met #,age,y", "A,1,50,0", ",2,50,1", ",3,50,0", "B,1,60,1", "B,2,60,0", "C,1,70,1", ",2,70,1"]
    cohort = load_text(tmp_path, "\n".join([*rows, "D,1,40,0"]), outcome="y")
    assert cohort.names.ids == list("AAABBCCD")


def test_a_running_row_number_gives_no_row_the_id_above_it(tmp_path):
    cohort = load_text(tmp_path, "id,n,age,y\nA,1,50,0\n,2,55,1\nB,3,60,1\nC,4,70,0\nD,5,71,1", outcome="y")
    assert cohort.names.ids == list("ABCD")


def test_two_rows_of_one_id_that_differ_only_in_the_outcome_are_pointed_out(tmp_path):
    table = pd.DataFrame({"id": ["A", "B", "B", "C"], "age": [50, 61, 61, 70], "y": [0, 0, 1, 1]})
    assert "For B, two rows differ only under 'y'." in " ".join(load_frame(tmp_path, table).notes)
