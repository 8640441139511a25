import pytest

from radnest.outcomes.yes_no.kind import YesNo
from radnest.protocol import Protocol
from radnest.report.methods.outcome import outcome_methods


@pytest.mark.parametrize(
    ("endpoint", "words"),
    [
        ({}, "was at most −0.130. At least 12 months"),
        ({"percent_smaller": 50, "at_months": 36}, "−0.140"),
        ({"kind": "change", "percent_smaller": 20, "strict": True}, "shrunk by over 20% at the last"),
        ({"kind": "horizon", "percent_smaller": 20, "at_months": 24}, "nearest to month 24"),
        ({"kind": "rano", "rano_response": "minor"}, "at least 25%"),
        ({"kind": "velocity", "lesions_a_year": 3}, "3 or more new lesions"),
    ],
)
def test_each_endpoint_is_stated(endpoint, words):
    assert words in outcome_methods(Protocol.from_settings({"endpoint": endpoint}), YesNo(("no", "yes")))
