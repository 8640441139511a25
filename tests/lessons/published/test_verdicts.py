import pytest

from radnest.lessons.published.printed_numbers import first_number
from radnest.lessons.published.verdicts import compare


@pytest.mark.parametrize(
    ("printed", "value", "verdict"),
    [
        ("0.813", 0.8125, "AGREES"),
        ("0.812", 0.8125, "AGREES"),
        ("0.866", 0.8667, "LAST_DIGIT"),
        ("0.865", 0.8667, "DIFFERS"),
        ("0.86", 0.8667, "DIFFERS"),
        ("86.7%", 0.8667, "AGREES"),
        ("8", 9, "DIFFERS"),
        ("<.001", 0.0009, "AGREES"),
        ("<.001", 0.0015, "DIFFERS"),
        ("−0.25", -0.25, "AGREES"),
        ("0.500", float("nan"), "DIFFERS"),
    ],
)
def test_a_verdict_depends_on_the_printed_precision(printed, value, verdict):
    assert compare(first_number(printed), value).verdict.name == verdict
