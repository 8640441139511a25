import pytest

from radnest.errors import InputError
from tests.cohort.builders import load_text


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


def test_repeats_under_an_unknown_header_do_not_pass_unnoticed(tmp_path):
    text = "Nummer,y,age\n" + "".join(f"GK{row // 2},{row % 2},50\n" for row in range(12))
    with pytest.raises(InputError, match=r"'Nummer'.*looks like patient IDs"):
        groups(tmp_path, text)
    assert len(set(groups(tmp_path, text, id="Nummer").values())) == 6
    assert set(groups(tmp_path, text, columns={"id": ""}).values()) == {""}


def test_rows_without_an_id_are_listed(tmp_path):
    cohort = load_text(tmp_path, "id,y,age\n,,years\nA,1,50\n", outcome="y")
    assert cohort.notes == ["Rows of sheet.csv without an ID were not read: 2."]


def test_the_outcome_or_the_group_is_not_taken_for_the_id(tmp_path):
    assert list(load_text(tmp_path, "Case,age\n1,50\n0,60\n", outcome="Case").rows.index) == [
        "row-1",
        "row-2",
    ]
    text = "Patient,ID,y,age\nA,L1,1,50\nA,L2,0,50\n"
    assert groups(tmp_path, text, group="Patient") == {"L1": "A", "L2": "A"}
