import numpy as np
import pandas as pd
import pytest

from radnest.errors import InputError
from radnest.learning.validation.split import draw_split, extend_split
from radnest.outcomes.yes_no.kind import YesNo
from radnest.protocol import Protocol

IDS = pd.Index([f"P{number}" for number in range(200)])
OUTCOME = pd.Series((np.arange(200) % 5 < 2).astype(float), IDS)
DATES = pd.Series(pd.date_range("2015-01-01", periods=200, freq="W"), IDS)
GROUPS = pd.Series([f"G{number % 90}" for number in range(200)], IDS)
USUAL = Protocol()


def held_out(split):
    return set(split.assignment.index[split.assignment == "test"])


def test_the_latest_are_held_out():
    assert held_out(draw_split(YesNo(), OUTCOME, DATES, None, USUAL)) == set(IDS[170:])


def test_one_day_is_not_cut_and_the_undated_are_trained_on():
    dates = DATES.mask(IDS.isin(IDS[168:174]), DATES.iloc[170]).mask(IDS == "P199")
    split = draw_split(YesNo(), OUTCOME, dates, None, USUAL)
    assert held_out(split) == set(IDS[168:199])
    assert "1 patient without a date" in split.notes[1]


@pytest.mark.parametrize("dates", [None, pd.Series(pd.NaT, IDS), pd.Series(DATES.iloc[0], IDS)])
def test_without_dates_the_draw_is_stratified_and_seeded(dates):
    drawn = held_out(draw_split(YesNo(), OUTCOME, dates, None, USUAL))
    assert (len(drawn), OUTCOME[list(drawn)].sum()) == (30, 12)
    assert drawn == held_out(draw_split(YesNo(), OUTCOME[::-1], dates, None, USUAL))
    assert drawn != held_out(draw_split(YesNo(), OUTCOME, dates, None, Protocol(seed=1)))


def test_dates_too_coarse_to_cut_at_are_not_used():
    split = draw_split(YesNo(), OUTCOME, DATES.clip(upper=DATES.iloc[20]), None, USUAL)
    assert len(held_out(split)) == 30
    assert "too few different dates" in split.notes[0]


@pytest.mark.parametrize("dates", [None, DATES])
def test_a_patients_rows_stay_together(dates):
    assignment = draw_split(
        YesNo(), OUTCOME, dates, GROUPS, USUAL.changed({"split.test_share": 0.2})
    ).assignment
    assert set(assignment) == {"development", "test"}
    assert (assignment.groupby(GROUPS).nunique() == 1).all()


@pytest.mark.parametrize("blank", ["", None])
def test_rows_without_a_group_are_patients_of_their_own(blank):
    groups = pd.Series([blank] * 200, IDS)
    assert held_out(draw_split(YesNo(), OUTCOME, None, groups, USUAL)) == held_out(
        draw_split(YesNo(), OUTCOME, None, None, USUAL)
    )


def test_a_tiny_test_set_is_held_out_only_on_request():
    usual = draw_split(YesNo(), OUTCOME[:50], None, None, USUAL)
    asked = draw_split(YesNo(), OUTCOME[:50], None, None, USUAL.changed({"split.test_share": 0.15}))
    assert (len(held_out(usual)), len(held_out(asked))) == (0, 8)
    assert "No test set" in usual.notes[0]
    assert "very little" in asked.notes[-1]


@pytest.mark.parametrize("dates", [None, DATES])
@pytest.mark.parametrize("groups", [None, GROUPS])
def test_extending_moves_nobody(dates, groups):
    stored = draw_split(YesNo(), OUTCOME[:150], dates, groups, USUAL).assignment
    extended = extend_split(stored, YesNo(), 1 - OUTCOME[10:], dates, groups, USUAL).assignment
    assert extended[stored.index].equals(stored)
    assert set(extended.index) == set(IDS)
    assert groups is None or (extended.groupby(groups).nunique() == 1).all()


def test_newcomers_follow_the_rule_that_placed_the_others():
    earlier = OUTCOME.drop(["P3", "P199"])
    by_date = extend_split(
        draw_split(YesNo(), earlier, DATES, None, USUAL).assignment, YesNo(), OUTCOME, DATES, None, USUAL
    )
    assert list(by_date.assignment[["P3", "P199"]]) == ["development", "test"]
    at_random = extend_split(
        draw_split(YesNo(), OUTCOME[:100], None, None, USUAL).assignment, YesNo(), OUTCOME, None, None, USUAL
    )
    assert len(held_out(at_random)) == 30
    none = extend_split(
        draw_split(YesNo(), OUTCOME[:30], DATES, None, USUAL).assignment, YesNo(), OUTCOME, DATES, None, USUAL
    )
    assert not held_out(none)


def test_a_patient_on_both_sides_is_refused():
    with pytest.raises(InputError, match="both the development set and the test set"):
        extend_split(
            draw_split(YesNo(), OUTCOME, None, None, USUAL).assignment, YesNo(), OUTCOME, None, GROUPS, USUAL
        )
