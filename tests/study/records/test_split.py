import pytest

from radnest.errors import InputError
from radnest.study.records.split import split_for
from tests.studies import feature_table, table_study


def test_a_split_saved_by_a_spreadsheet_is_read_and_a_broken_one_refused(tmp_path):
    study, _ = table_study(tmp_path / "study", feature_table())
    study.save()
    patients = study.patients()
    sides = {name: "development" if at % 4 else "test" for at, name in enumerate(patients.included())}
    lines = ["id;split", *(f"{name};{side.capitalize()} " for name, side in sides.items())]
    path = study.folder.path / "split.csv"
    path.write_text("\n".join(lines), encoding="utf-8-sig")
    assert split_for(patients).assignment.to_dict() == sides
    path.write_text("Our split\nid,split\nA,test\n")
    with pytest.raises(InputError, match="should have the columns id and split"):
        split_for(patients)
