import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.preprocessing import scale

from radnest.learning.selection import elastic_net as net
from radnest.learning.selection.table import SelectionTable
from tests.learning.selection.references import held_out_loss, penalised_logistic
from tests.learning.selection.tables import planted, public

ratios = pytest.mark.parametrize("l1_ratio", [1.0, 0.5])


def assert_matches_saga(x, y, l1_ratio, strength):
    expected = penalised_logistic(x, y, l1_ratio, strength).coef_[0]
    found = net.coefficients_at(x, y, l1_ratio, strength)
    assert found == pytest.approx(expected, abs=1e-5)
    assert ((found != 0) == (expected != 0)).all()


@ratios
@pytest.mark.parametrize("step", [2, 8, 16])
def test_coefficients_match_scikit_learn(l1_ratio, step):
    x, y = planted()
    assert_matches_saga(x, y, l1_ratio, net.strengths(x, y, l1_ratio)[step])


@ratios
def test_coefficients_match_on_a_real_table_wider_than_long(shared, l1_ratio):
    x, y = public(shared, "Meningioma-SEG-CLASS", 120)
    assert_matches_saga(x, y, l1_ratio, net.strengths(x, y, l1_ratio)[6])


@ratios
def test_the_strength_is_the_best_of_the_whole_path_by_scikit_learn(l1_ratio):
    x, y = planted(columns=15)
    folds, path = SelectionTable.checked(x, y, 0).held_out(5), net.strengths(x, y, l1_ratio)
    losses = [held_out_loss(x, y, l1_ratio, strength, folds) for strength in path[1:]]
    assert net.cross_validated_strength(x, y, l1_ratio, folds) == path[1 + np.argmin(losses)]


@ratios
def test_the_path_starts_where_the_first_column_enters(l1_ratio):
    x, y = planted()
    strongest = net.strengths(x, y, l1_ratio)[0]
    assert not net.coefficients_at(x, y, l1_ratio, strongest).any()
    assert np.count_nonzero(net.coefficients_at(x, y, l1_ratio, strongest * 0.999)) == 1


@given(st.integers(0, 1000), st.integers(4, 30), st.sampled_from([1.0, 0.5]))
def test_the_optimum_is_reached_with_separation_outliers_and_copies(seed, rows, l1_ratio):
    x = np.random.default_rng(seed).standard_cauchy((rows, 20))
    x, y = scale(np.hstack([x, x[:, :3]])), (x[:, 0] > np.median(x[:, 0])) * 1
    strength = net.strengths(x, y, l1_ratio)[-1]
    model = net.PenalisedLogistic(net.with_intercept(x), y, np.ones(rows, dtype=bool), l1_ratio)
    model.fit(strength)
    intercept, beta = model.coefficients[0], model.coefficients[1:]
    slope = (expit(intercept + x @ beta) - y) / (2 * np.bincount(y)[y]) @ x + strength * (1 - l1_ratio) * beta
    assert (np.abs(slope) <= strength * l1_ratio + 1e-6).all()
    assert slope[beta != 0] == pytest.approx(-strength * l1_ratio * np.sign(beta[beta != 0]), abs=1e-6)
