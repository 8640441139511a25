import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from radnest.cohort.endpoints.rules import Course, velocity, volume_response
from radnest.errors import InputError
from radnest.protocol.cohort import EndpointSettings
from radnest.protocol.whole import Protocol

NAN = math.nan
HALF_AT_48 = {"percent_smaller": 50, "at_months": 48}
CYBERKNIFE = {"kind": "change", "percent_smaller": 20, "strict": True, "min_months": 36}
HORIZON = {"kind": "horizon", "percent_smaller": 25, "at_months": 24}


def verdict(scans, salvage=NAN, for_growth=NAN, baseline=10, **settings):
    result = volume_response(Course(baseline, scans, salvage, for_growth), EndpointSettings(**settings))
    assert math.isnan(result.outcome) == bool(result.reason)
    return result.reason or result.outcome


@pytest.mark.parametrize(
    ("scans", "settings", "expected"),
    [
        ({48: 4.96}, {}, 1),  # 0.13 ln 48 = 0.5033
        ({48: 4.97}, {}, 0),
        ({12: 6.7}, {}, 1),  # 0.13 ln 12 = 0.3230
        ({12: 6.7, 60: 6.7}, {}, 0),
        ({11: 1}, {}, "followed for under 12 months"),
        ({365 / 30.4375: 0}, {}, 1),
        ({48: 5}, HALF_AT_48, 1),
        ({48: 5.01}, HALF_AT_48, 0),
        ({36: 8}, CYBERKNIFE, 0),
        ({36: 7.99}, CYBERKNIFE, 1),
        ({35: 1}, CYBERKNIFE, "followed for under 36 months"),
        ({20: 8}, {"kind": "change", "percent_smaller": 20}, 1),
        ({19: 9, 26: 7.5, 60: 12}, HORIZON, 1),
        ({12: 1, 31: 1}, HORIZON, "no volume within 6 months of month 24"),
        ({20: 5}, {"kind": "rano"}, 1),
        ({20: 5.1}, {"kind": "rano"}, 0),
        ({20: 7.5}, {"kind": "rano", "rano_response": "minor"}, 1),
        ({20: 12.4}, {"kind": "rano", "rano_response": "stable"}, 1),
        ({20: 12.5}, {"kind": "rano", "rano_response": "stable"}, 0),
        ({20: 4000}, {}, "the volumes differ so much that one is probably in mm³"),
        ({}, {}, "no dated follow-up volume"),
        ({20: 1}, {"baseline": NAN}, "no volume from before treatment"),
        ({20: 10, 40: 0}, {"salvage": 30, "for_growth": 0}, 0),
        ({40: 0}, {"salvage": 30, "for_growth": 0}, "no follow-up volume from before the salvage treatment"),
        ({40: 0}, {"salvage": 5, "for_growth": 1}, 0),
        ({}, {"for_growth": 1}, 0),
        ({24: 5}, HORIZON | {"salvage": 60, "for_growth": 1}, 1),
        ({24: 5}, HORIZON | {"salvage": 10, "for_growth": 1}, 0),
    ],
)
def test_volume_endpoints(scans, settings, expected):
    assert verdict(scans, **settings) == expected


@given(st.floats(0, 30), st.floats(12, 200), st.floats(-0.2, 0.1))
def test_log_rate_is_the_printed_formula(last, months, threshold):
    rate = (last - 10) / (10 * math.log(months))
    assert abs(rate - threshold) < 1e-9 or verdict({months: last}, threshold=threshold) == (rate <= threshold)


@pytest.mark.parametrize(
    ("lesions", "counted_at", "followed", "leptomeningeal", "expected"),
    [
        (4, NAN, 12, 0, 1),
        (4, NAN, 366 / 30.4375, 0, 1),
        (3, NAN, 12, 0, 0),
        (2, 3, 24, 0, 1),
        (1, 4, 4, NAN, 0),
        (0, NAN, 2, 1, 1),
        (0, NAN, 6, 0, 0),
        (0, NAN, 5, 0, "followed for under 6 months"),
        (NAN, NAN, 12, 0, "no count of new lesions"),
    ],
)
def test_velocity(lesions, counted_at, followed, leptomeningeal, expected):
    result = velocity(
        lesions, counted_at, followed, leptomeningeal, EndpointSettings(kind="velocity", min_months=6)
    )
    assert (result.reason or result.outcome) == expected


@pytest.mark.parametrize(
    "endpoint",
    [{"kind": "change"}, {"kind": "horizon", "percent_smaller": 5}, {"kind": "rano", "percent_smaller": 101}],
)
def test_an_incomplete_endpoint_is_refused(endpoint):
    with pytest.raises(InputError, match="percent_smaller"):
        Protocol.from_settings({"endpoint": endpoint})
