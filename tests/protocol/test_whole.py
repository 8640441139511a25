import pytest

from radnest.errors import InputError
from radnest.protocol import Protocol
from radnest.protocol.typed import typed_changes


def test_typed_values_keep_their_text():
    typed = [
        "table.positive=no",
        "table.id=007",
        "scans.structure=*TV, GTV",
        "seed=007",
        "table.columns.age=a=b",
    ]
    protocol = Protocol().changed(typed_changes(typed))
    assert (protocol.table.positive, protocol.table.id, protocol.seed) == ("no", "007", 7)
    assert protocol.scans.structure == ("*TV", "GTV")
    assert protocol.table.columns == {"age": "a=b"}


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("validation.repeat=1", "no setting called validation.repeat. Close to it: validation.repeats"),
        ("repeats=1", "validation.repeats"),
        ("validation.repeats=0", "validation.repeats cannot be '0'"),
        ("validation.repeats", "KEY=VALUE"),
    ],
)
def test_a_bad_setting_is_named(assignment, message):
    with pytest.raises(InputError, match=message):
        Protocol().changed(typed_changes([assignment]))
