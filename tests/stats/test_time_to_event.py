"""The statistics of censored times agree with scikit-survival, lifelines and statsmodels, ties included."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.duration.survfunc import CumIncidenceRight

from radnest.stats.censoring import (
    at_horizon,
    chance_of_being_followed,
    cumulative_incidence,
    median_follow_up,
)
from radnest.stats.cox import CoxLoss, fit_cox
from radnest.stats.harrell import concordance_over_folds, harrell_c
from radnest.stats.penalised import ElasticNet, ridge_coefficients
from radnest.stats.survival import ALL_PATIENTS, kaplan_meier
from radnest.stats.weighted import brier_score, time_dependent_auc

CLOSE = {"abs": 1e-6}
TIMES = np.array([2.0, 6, 12, 15.5])
pytestmark = pytest.mark.parametrize("tied", [False, True])


def library(name):
    return pytest.importorskip(name, reason="It comes with the extra survival-references.")


def cohort(tied, competing=False, rows=150):
    """Give synthetic terms by rows, months and statuses. Tied times are whole months."""
    random = np.random.default_rng(4)
    design = random.normal(size=(3, rows))
    ends = [random.uniform(1, 40, rows), random.exponential(20 * np.exp(-0.7 * design[0] + 0.3 * design[1]))]
    if competing:
        ends.append(random.exponential(40, rows))
    months = np.min(ends, axis=0)
    return design, np.ceil(months) if tied else months, np.argmin(ends, axis=0)


def as_sksurv(months, status):
    return library("sksurv.util").Surv.from_arrays(status == 1, months)


def test_cox_coefficients_errors_and_baseline(tied):
    design, months, status = cohort(tied)
    fit = fit_cox(design, CoxLoss(months, status))
    expected = PHReg(months, design.T, status, ties="efron").fit()
    assert fit.coefficients == pytest.approx(expected.params, **CLOSE)
    assert fit.covariance() == pytest.approx(np.asarray(expected.cov_params()), **CLOSE)
    other = library("sksurv.linear_model").CoxPHSurvivalAnalysis(ties="efron", tol=1e-13)
    assert fit.coefficients == pytest.approx(other.fit(design.T, as_sksurv(months, status)).coef_, **CLOSE)


def test_a_patient_entered_twice_narrows_no_interval(tied):
    design, months, status = cohort(tied)
    once = fit_cox(design, CoxLoss(months, status))
    twice = fit_cox(np.tile(design, 2), CoxLoss(np.tile(months, 2), np.tile(status, 2)))
    clustered = twice.covariance(np.tile(np.arange(len(months)), 2))
    assert np.diag(clustered) == pytest.approx(np.diag(once.covariance()), rel=0.35)
    assert np.diag(twice.covariance()) == pytest.approx(np.diag(once.covariance()) / 2, rel=0.05)


def test_a_ridge_cox_model(tied):
    design, months, status = cohort(tied)
    other = library("sksurv.linear_model").CoxPHSurvivalAnalysis(alpha=20, ties="efron", tol=1e-13)
    expected = other.fit(design.T, as_sksurv(months, status)).coef_
    assert ridge_coefficients(design, CoxLoss(months, status), 1 / 20) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("l1_ratio", [0.5, 1.0])
def test_an_elastic_net_cox_model(tied, l1_ratio):
    """Coxnet knows only Breslow's handling of ties, so statsmodels' Efron likelihood judges tied times."""
    design, months, status = cohort(tied)
    net = ElasticNet(design, CoxLoss(months, status), l1_ratio)
    net.fit(12, 1e-8)
    slope = PHReg(months, design.T, status, ties="efron").score(net.coefficients)
    slope -= 12 * (1 - l1_ratio) * net.coefficients
    kept = net.coefficients != 0
    assert 0 < kept.sum() < 3 and (np.abs(slope[~kept]) < 12 * l1_ratio).all()
    assert slope[kept] == pytest.approx(12 * l1_ratio * np.sign(net.coefficients[kept]), abs=1e-3)
    if not tied:
        coxnet = library("sksurv.linear_model").CoxnetSurvivalAnalysis
        other = coxnet(alphas=[12 / len(months)], l1_ratio=l1_ratio, tol=1e-12)
        expected = other.fit(design.T, as_sksurv(months, status)).coef_.ravel()
        assert net.coefficients == pytest.approx(expected, abs=1e-3)


def test_fine_and_gray_is_cox_regression_on_weighted_intervals(tied):
    """As R's finegray does, a row with a competing event is continued in pieces of falling weight."""
    lifelines = library("lifelines")
    design, months, status = cohort(tied, competing=True, rows=60)
    stopped = lifelines.KaplanMeierFitter().fit(months + 1e-7 * (status == 0), status == 0)
    event_times = np.unique(months[status == 1])
    pieces = []
    for row, (time, ending) in enumerate(zip(months, status, strict=True)):
        pieces.append((row, 0, time, ending == 1, 1.0, *design[:, row]))
        start = time
        for stop in event_times[(event_times > time) & (ending == 2)]:
            pieces.append(
                (row, start, stop, False, stopped.predict(stop) / stopped.predict(time), *design[:, row])
            )
            start = stop
    table = pd.DataFrame(pieces, columns=["row", "start", "stop", "event", "weight", "a", "b", "c"])
    expected = lifelines.CoxTimeVaryingFitter().fit(
        table,
        "event",
        "start",
        "stop",
        "weight",
        "row",
        fit_options={"precision": 1e-12, "r_precision": 1e-16},
    )
    found = fit_cox(design, CoxLoss(months, status, fine_gray=True)).coefficients
    assert found == pytest.approx(expected.params_.to_numpy(), **CLOSE)


def test_harrells_c_with_equal_scores(tied):
    design, months, status = cohort(tied, competing=True)
    score = design[0].round(1)
    expected = library("sksurv.metrics").concordance_index_censored(status == 1, months, score)[0]
    assert harrell_c(months, status, score) == pytest.approx(expected, **CLOSE)
    other = library("lifelines.utils").concordance_index(months, -score, status == 1)
    one_fold = concordance_over_folds(months, status, score[None], np.arange(150), np.zeros((1, 150)))
    assert one_fold.value == pytest.approx(other, **CLOSE)


@pytest.mark.parametrize("horizon", TIMES)
def test_the_auc_and_the_brier_score_at_a_horizon(tied, horizon):
    """scikit-survival is told that follow-up stopped just after that day's events, as radnest holds."""
    metrics = library("sksurv.metrics")
    design, months, status = cohort(tied)
    risk = (1 / (1 + np.exp(-design[0]))).round(2)
    theirs = as_sksurv(months + 1e-6 * (status == 0), status)
    ours = (*at_horizon(months, status, horizon), risk, np.arange(len(months)))
    expected_auc = metrics.cumulative_dynamic_auc(theirs, theirs, risk, [horizon])[0][0]
    assert time_dependent_auc(*ours).value == pytest.approx(expected_auc, **CLOSE)
    expected_brier = metrics.brier_score(theirs, theirs, 1 - risk, [horizon])[1][0]
    assert brier_score(*ours).value == pytest.approx(expected_brier, **CLOSE)


def test_kaplan_meier_and_the_median_follow_up(tied):
    fitter = library("lifelines").KaplanMeierFitter
    _, months, status = cohort(tied)
    expected = fitter().fit(months, status).predict(TIMES).to_numpy()
    assert 1 - cumulative_incidence(months, status, TIMES) == pytest.approx(expected, **CLOSE)
    drawn = kaplan_meier(months, status).curves[ALL_PATIENTS].at(TIMES)
    assert drawn["survival"].to_numpy() == pytest.approx(expected, **CLOSE)
    assert drawn["at_risk"].tolist() == [(months >= time).sum() for time in TIMES]
    reverse = fitter().fit(months + 1e-7 * (status == 0), status == 0)
    assert median_follow_up(months, status) == pytest.approx(reverse.median_survival_time_, **CLOSE)


def test_the_cumulative_incidence_beside_a_competing_event(tied):
    _, months, status = cohort(tied, competing=True)
    expected = CumIncidenceRight(months, status)
    found = cumulative_incidence(months, status, expected.times)
    assert found == pytest.approx(expected.cinc[0], **CLOSE)
    times, risks = library("sksurv.nonparametric").cumulative_incidence_competing_risks(status, months)
    assert cumulative_incidence(months, status, times) == pytest.approx(risks[1], **CLOSE)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.floats(1, 9), st.integers(0, 2)), min_size=1, max_size=25))
def test_those_who_are_known_stand_in_for_everyone(tied, rows):
    months, status = np.array([*rows, (10, 0)]).T
    months = months.round() if tied else months
    y, weights = at_horizon(months, status, 5)
    assert weights.sum() == pytest.approx(len(months))
    assert (y * weights).mean() == pytest.approx(cumulative_incidence(months, status, np.array([5]))[0])
    assert (np.diff(chance_of_being_followed(months, status, np.arange(11))) <= 0).all()
