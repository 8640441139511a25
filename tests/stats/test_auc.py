import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm, rankdata
from sklearn.metrics import roc_auc_score

from radnest.stats.auc import Auc, auc, auc_by_column


@pytest.mark.parametrize("column", ["score_a", "score_b", "prob"])
def test_delong_matches_proc(from_r, binary, column):
    found, expected = Auc.of(binary["y"], binary[column]), from_r["delong"][column]
    assert found.error**2 == pytest.approx(expected["var"], rel=1e-10)
    assert found.delong() == pytest.approx((expected["auc"], *expected["ci95"]), rel=1e-10)


def test_paired_comparison_matches_proc(from_r, binary):
    difference, p = Auc.of(binary["y"], binary["score_a"]).minus(Auc.of(binary["y"], binary["score_b"]))
    assert p == pytest.approx(from_r["delong_paired_a_vs_b"]["p"], rel=1e-10)
    assert difference[1:] == pytest.approx(from_r["delong_paired_a_vs_b"]["diff_ci95"], rel=1e-10)


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(-3, 3)), max_size=30))
def test_auc_matches_scikit_learn_and_lies_in_its_interval(rows):
    y, score = np.array([(0, 0), (1, 1), *rows]).T
    value, low, high = Auc.of(y, score).interval()
    assert [value, auc(y, score)] == pytest.approx([roc_auc_score(y, score)] * 2)
    assert 0 <= low <= value <= high <= 1
    assert low < high


def test_over_folds_it_is_the_mean_of_the_folds(binary):
    y, score, folds = binary["y"], binary["prob"], np.arange(160) % 7
    expected = np.mean([roc_auc_score(y[folds == fold], score[folds == fold]) for fold in range(7)])
    assert Auc.of(y, score + folds, folds=folds).value == pytest.approx(expected)


def test_neither_copied_rows_nor_repeats_narrow_the_interval(binary):
    y, score = binary["y"], binary["prob"]
    once = Auc.of(y, score).interval()
    assert Auc.of(y.repeat(3), score.repeat(3), np.arange(160).repeat(3)).interval() == pytest.approx(once)
    assert Auc.of(y, np.tile(score, (3, 1))).interval() == pytest.approx(once)


def test_one_class_has_no_auc():
    found = Auc.of(np.ones(5, int), np.arange(5.0))
    assert np.isnan([*found.interval(), found.minus(found)[1]]).all()


def test_a_model_is_no_better_than_itself(binary):
    found = Auc.of(binary["y"], binary["prob"])
    assert found.minus(found)[1] == 1


@pytest.mark.parametrize("truth", [0.5, 0.8, 0.95])
def test_interval_covers_on_a_test_set_of_six_events(truth):
    random, y = np.random.default_rng(0), (np.arange(30) < 6).astype(int)
    scores = random.normal(size=(1000, 30)) + y * 2**0.5 * norm.ppf(truth)
    intervals = [Auc.of(y, score).interval() for score in scores]
    assert np.mean([low <= truth <= high for _, low, high in intervals]) > 0.92


@pytest.mark.parametrize("rows", [2, 17, 200])
def test_each_columns_auc_is_exactly_that_of_the_rank_sum(rows):
    random = np.random.default_rng(rows)
    y = random.permutation(np.arange(rows) % 3 == 0).astype(int)
    x = np.column_stack([random.normal(size=(rows, 20)), random.integers(3, size=(rows, 20)), np.ones(rows)])
    x[0, 1:4] = [np.inf, -np.inf, np.nan]
    events = y.sum()
    u = rankdata(x, axis=0)[y == 1].sum(axis=0) - events * (events + 1) / 2
    np.testing.assert_array_equal(auc_by_column(y, x), u / (events * (rows - events)))
    assert auc_by_column(y, x)[0] == pytest.approx(auc(y, x[:, 0]))


def test_columns_have_no_auc_without_both_outcomes():
    assert np.isnan(auc_by_column(np.ones(3, int), np.eye(3))).all()
    assert auc_by_column(np.array([0, 1]), np.empty((2, 0))).shape == (0,)
