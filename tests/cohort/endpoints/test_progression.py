import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from radnest.cohort.endpoints.progression import time_to_progression
from radnest.cohort.endpoints.rules import Course
from radnest.errors import InputError
from tests.cohort.builders import load_text, says

NAN = math.nan


@pytest.mark.parametrize(
    ("scans", "salvage", "for_growth", "died", "expected"),
    [
        ({6: 13, 12: 9, 24: 7}, NAN, NAN, NAN, (0, 24)),  # Swelling that passes.
        ({6: 13, 12: 9, 24: 12.5, 36: 14}, NAN, NAN, NAN, (1, 24)),
        ({6: 10, 12: 12.4, 24: 12.4}, NAN, NAN, NAN, (0, 24)),
        ({6: 10, 12: 14}, NAN, NAN, NAN, (0, 6)),  # Nothing confirms it yet.
        ({6: 10, 12: 14, 24: 2}, 14, NAN, NAN, (1, 12)),
        ({6: 10, 12: 14, 24: 20}, 14, 0, NAN, (0, 6)),  # Treated again for another reason.
        ({6: 10, 12: 11}, 14, 1, NAN, (1, 14)),
        ({6: 10, 12: 9}, NAN, NAN, 15, (2, 15)),
        ({6: 13, 12: 15}, NAN, NAN, 15, (1, 6)),
        ({6: 10, 12: 13, 18: 15}, NAN, NAN, 8, (2, 8)),  # Such as a resection for another reason.
    ],
)
def test_growth_counts_once_it_is_confirmed(scans, salvage, for_growth, died, expected):
    assert time_to_progression(Course(10, scans, salvage, for_growth), 25, died)[:2] == expected


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.integers(0, 30), min_size=1, max_size=8), st.integers(0, 30))
def test_a_further_scan_never_undoes_a_progression_or_shortens_the_follow_up(volumes, further):
    def after(volumes):
        return time_to_progression(Course(10, dict(enumerate(volumes, 1))), 25)

    before, later = after(volumes), after([*volumes, further])
    if before.status == 1:
        assert later == before
    elif before.status == 0:
        assert later.months >= before.months
    else:
        assert len(volumes) == 1 and before.reason


SHEET = "id,age,treatment_date,initial_volume_cm3\nA,50,2020-01-01,4\nB,51,2020-01-01,4\nC,52,2020-01-01,4\n"
VOLUMES = """id,scan_date,volume_cm3
A,2021-01-01,6
A,2022-01-01,7
B,2021-01-01,3
B,2022-01-01,2
C,2021-01-01,4
C,2022-01-01,6
"""


def load_with_volumes(folder, **endpoint):
    (folder / "volumes.csv").write_text(VOLUMES)
    return load_text(folder, SHEET, volumes=folder / "volumes.csv", endpoint=endpoint)


def test_serial_volumes_give_the_time_to_progression(tmp_path):
    cohort = load_with_volumes(tmp_path, kind="progression")
    assert list(cohort.rows["outcome"]) == [1, 0, 0]
    assert list(cohort.rows["months"].round()) == [12, 24, 12]
    assert says(cohort, "For 1 tumour, the last scan shows growth")
    with pytest.raises(InputError, match="serial volumes"):
        text = "id,age,initial_volume_cm3,last_volume_cm3,follow_up_months\nA,50,4,6,20\nB,51,4,2,30\n"
        load_text(tmp_path, text, endpoint={"kind": "progression"})


@pytest.mark.parametrize(
    ("endpoint", "expected"),
    [
        ({"kind": "volume-change"}, [75, -50, 50]),
        ({"kind": "volume-change", "at_months": 12}, [50, -25, 0]),
        ({"kind": "volume-rate"}, [percent / math.log(731 / 30.4375) for percent in (75, -50, 50)]),
    ],
)
def test_serial_volumes_give_the_change_as_a_measurement(tmp_path, endpoint, expected):
    assert list(load_with_volumes(tmp_path, **endpoint).rows["outcome"]) == pytest.approx(expected)
