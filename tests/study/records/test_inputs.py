"""A study from a newer release is called that, and is left as it is."""

import json

import pytest

from radnest.errors import InputError
from radnest.migrations.study import STUDY_FORMAT
from radnest.study.study import Study
from tests.studies import every_file, feature_table, table_study

LATER = {"made_with": "99.0.0"}


def saved_study(folder, fields, further_setting=""):
    table_study(folder, feature_table())[0].save()
    inputs = folder / "study.json"
    inputs.write_text(json.dumps(json.loads(inputs.read_text()) | fields))
    with (folder / "protocol.yaml").open("a") as protocol:
        protocol.write(further_setting)
    return folder


@pytest.mark.parametrize(
    ("fields", "further_setting"),
    [
        ({"format_version": STUDY_FORMAT + 1}, ""),
        (LATER, "later_setting: 1\n"),
        (LATER | {"later_input": "doses.zip"}, ""),
        (LATER | {"scans": {"in": "another shape"}}, ""),
    ],
)
def test_a_newer_study_is_called_newer(tmp_path, fields, further_setting):
    folder = saved_study(tmp_path / "study", fields, further_setting)
    before = every_file(folder)
    with pytest.raises(InputError, match="newer radnest"):
        Study(folder)
    assert every_file(folder) == before


def test_a_newer_study_that_holds_nothing_new_opens(tmp_path):
    assert Study(saved_study(tmp_path / "study", LATER)).protocol.table.outcome == "y"


def test_a_mistake_in_a_study_of_this_release_is_not_blamed_on_a_newer_one(tmp_path):
    with pytest.raises(InputError, match="no setting called later_setting"):
        Study(saved_study(tmp_path / "mistyped", {}, "later_setting: 1\n"))
    for number, fields in enumerate([{"scans": 3}, {"format_version": 0}, {"format_version": "two"}]):
        with pytest.raises(InputError, match="damaged"):
            Study(saved_study(tmp_path / f"damaged{number}", fields))
