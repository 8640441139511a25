import pytest
from jinja2 import UndefinedError

from radnest.outcomes.yes_no.kind import YesNo
from radnest.protocol import Protocol
from radnest.report.prose import Prose

OUTCOME = Prose("radnest.report.methods.outcome")
SUPPLIED = Protocol().changed({"table.outcome": "grew"})


@pytest.mark.parametrize(
    "label", ["{{ 7 * 7 }}", "{% if x %}", "{# x #}", "<b>grew</b> & 'x'", "two  spaces"]
)
def test_what_a_user_wrote_stays_as_it_is(label):
    expected = f"The outcome was recorded as “{label}” (the event) against “no”."
    assert OUTCOME.write("yes_no", kind=YesNo(("no", label)), protocol=SUPPLIED) == expected


def test_a_value_that_is_left_out_is_an_error_and_not_a_gap():
    with pytest.raises(UndefinedError):
        OUTCOME.write("yes_no")
