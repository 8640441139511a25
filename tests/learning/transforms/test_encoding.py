import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata
from sklearn.preprocessing import scale

from radnest.learning.transforms.encoding import fit_encoder, standardised


def encoder_of(patients=None, **columns):
    frame = pd.DataFrame(columns)
    return fit_encoder(frame, np.arange(len(frame)) if patients is None else patients)[0]


def test_z_scores_match_scikit_learn_and_a_gap_gets_the_median():
    values = np.random.default_rng(0).lognormal(size=201)
    encoder = encoder_of(a=values)
    assert encoder.transform(pd.DataFrame({"a": values}))[:, 0] == pytest.approx(scale(values))
    assert encoder.fill[0] == pytest.approx(np.median(values), rel=0.02)


def test_rank_scale_follows_the_ranks():
    frame = pd.DataFrame({"a": np.random.default_rng(0).lognormal(size=400, sigma=2)})
    encoder = standardised(*fit_encoder(frame, np.arange(400)), "rank")
    assert encoder.transform(frame)[:, 0] == pytest.approx(scale(rankdata(frame.a)), abs=0.12)


def test_rare_categories_count_as_missing():
    encoder = encoder_of(site=["a"] * 10 + ["b"] * 6 + ["c"] * 5 + ["rare"] * 4)
    rare, missing, common = encoder.transform(pd.DataFrame({"site": ["rare", None, "a"]}))
    assert encoder.categories == {"site": ["a", "b", "c"]}
    assert [*rare, *missing] == pytest.approx([0] * 6)
    assert common.argmax() == 0


def test_rows_of_one_patient_count_once():
    patients = np.array([0] * 10 + list(range(1, 21)))
    encoder = encoder_of(patients, site=["own"] * 10 + ["a", "b"] * 10, age=[97.0] * 10 + list(range(40, 60)))
    assert encoder.categories == {"site": ["a", "b"]}
    assert encoder.knots.max() < 60


def test_columns_that_tell_of_a_few_patients_are_left_out():
    few, empty = np.r_[np.zeros(26), 1, 2, 3, 4], np.full(30, np.nan)
    rounding = 0.3 + 1e-16 * (np.arange(30) % 3)
    encoder = encoder_of(
        few=few, empty=empty, rounding=rounding, names=list(map(str, range(30))), fine=range(30)
    )
    assert encoder.columns == ["fine"]


@pytest.mark.parametrize("scaling", ["z", "clipped", "rank"])
def test_a_yes_no_column_with_five_yeses_keeps_its_information(scaling):
    frame = pd.DataFrame({"number": np.arange(500) < 5, "text": ["a"] * 5 + ["b"] * 495})
    frame["number"] = frame.number.astype(float)
    x = standardised(*fit_encoder(frame, np.arange(500)), scaling).transform(frame)
    assert x.std(axis=0) == pytest.approx([1, 1])


@given(st.lists(st.integers(-1000, 1000), min_size=12, max_size=60, unique=True))
def test_knots_are_ordered_and_do_not_depend_on_the_extremes(values):
    values = np.sort(values).astype(float)
    knots = encoder_of(a=values).knots
    assert (np.diff(knots) >= 0).all()
    assert np.array_equal(knots, encoder_of(a=np.r_[-1e6, values[1:-1], 1e6]).knots)


def test_clipping_takes_the_pull_from_an_outlier():
    values = np.r_[np.random.default_rng(0).normal(size=399), 1e6]
    encoder = standardised(*fit_encoder(pd.DataFrame({"a": values}), np.arange(400)), "clipped")
    expected = scale(np.clip(values, *np.quantile(values, [0.025, 0.975])))
    assert encoder.transform(pd.DataFrame({"a": values}))[:, 0] == pytest.approx(expected, abs=0.1)
