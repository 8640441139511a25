import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from radnest.outcomes.yes_no.calibration import fit_logistic_link


@given(st.integers(0, 1000), st.floats(-10, 10), st.sampled_from([0, 0.01, 1, 1000]), st.booleans())
def test_never_reverses_a_ranking_and_keeps_the_prevalence(seed, effect, size, bounded):
    y = (np.arange(40) < 10).astype(int)
    score = size * (np.random.default_rng(seed).normal(size=40) + effect * y)
    calibrator = fit_logistic_link(y, score, np.arange(40), bounded)
    assert (np.diff(calibrator.predict(np.unique(score))) > 0).all()
    assert calibrator.predict(score).mean() == pytest.approx(0.25)


def test_recovers_the_truth_from_many_patients():
    random = np.random.default_rng(0)
    score = random.normal(size=20_000)
    y = (random.random(20_000) < expit(1.5 * score - 1)).astype(int)
    calibrator = fit_logistic_link(y, score, np.arange(20_000), bounded=True)
    assert (calibrator.intercept, calibrator.slope) == pytest.approx((-1, 1.5), abs=0.06)


def test_a_score_that_points_the_wrong_way_gives_everyone_about_the_prevalence():
    y = np.arange(200) % 2
    score = np.random.default_rng(0).normal(size=200) - y
    assert fit_logistic_link(y, score, np.arange(200), True).predict(score) == pytest.approx(0.5, abs=0.03)
