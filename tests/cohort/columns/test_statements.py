import pytest

from radnest.cohort.columns.statements import rows_to_keep, with_statements
from radnest.errors import InputError
from radnest.protocol.cohort import TableSettings


@pytest.mark.parametrize(
    ("statements", "settings"),
    [
        (
            ["Site: category", "site: 2 = a: b"],
            {"dictionary": {"Site": {"kind": "category", "values": {2: "a: b"}}}},
        ),
        (["Unnamed: 0: Unused"], {"dictionary": {"Unnamed: 0": {"role": "unused"}}}),
        (["x: >=65=old", "x: 9="], {"dictionary": {"x": {"values": {">=65": "old", 9: "unknown"}}}}),
        (["Vol.: mm³", "Ki67: x100"], {"dictionary": {"Vol.": {"unit": "mm3"}, "Ki67": {"factor": 100}}}),
        (["MRN: identifier", "MRN: patient", "Alter: age"], {"group": "MRN", "columns": {"age": "Alter"}}),
        (["A: site", "A: before treatment"], {"dictionary": {"A": {"role": "before-treatment"}}}),
        (["KI-67 Index: ki67", "age: absent"], {"columns": {"Ki67": "KI-67 Index", "age": ""}}),
        (["A: age", "A: cm", "A: as-proposed"], {}),
    ],
)
def test_statements_become_settings(statements, settings):
    assert with_statements(TableSettings(), statements, ["Ki67"]) == TableSettings(**settings)


@pytest.mark.parametrize("statement", ["Location", "Location:", "Location: catgory", ": unused", "x: x0"])
def test_a_statement_that_says_nothing_is_refused(statement):
    with pytest.raises(InputError, match="category"):
        with_statements(TableSettings(), [statement])


def test_several_values_of_one_column_are_alternatives():
    assert rows_to_keep(["ROI=GTV-1", "ROI = GTV-2", "a=b=c"]) == {"ROI": ["GTV-1", "GTV-2"], "a": ["b=c"]}
    with pytest.raises(InputError, match="COLUMN=VALUE"):
        rows_to_keep(["GTV-1"])
