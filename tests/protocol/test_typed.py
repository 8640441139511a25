import pytest

from radnest.errors import InputError
from radnest.protocol import Protocol
from radnest.protocol.typed import typed_changes


def test_features_are_listed_like_any_other_list():
    protocol = Protocol().changed(typed_changes(["extraction.only.firstorder=Mean, Skewness"]))
    assert protocol.extraction.only == {"firstorder": ("Mean", "Skewness")}


@pytest.mark.parametrize(
    ("assignment", "advice"),
    [
        ("extraction.only=Mean", "names with values"),
        ("model.delivered=logistic", "set model.delivered to best"),
    ],
)
def test_a_near_miss_is_told_how_to_write_it(assignment, advice):
    with pytest.raises(InputError, match=advice):
        Protocol().changed(typed_changes([assignment]))
