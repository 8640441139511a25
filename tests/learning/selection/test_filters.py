import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_selection import f_classif
from sklearn.metrics import roc_auc_score

from radnest.learning.selection import filters
from radnest.protocol.selection import SelectionSettings
from tests.learning.selection.tables import planted


def test_scores_match_scikit_learn_with_ties():
    x, y = planted()
    x = x.round(1)
    assert filters.auc_distance(x, y) == pytest.approx([abs(roc_auc_score(y, one) - 0.5) for one in x.T])
    assert filters.f_statistic(x, y) == pytest.approx(f_classif(x, y)[0])


def test_the_three_filters():
    x, y = planted()
    blurred = x[:, 0] + 0.1 * np.where(y, -1, 1)
    x = np.column_stack([blurred, x, np.ones(len(y)), 1e-4 * y])
    kept = filters.apply_filters(x, filters.auc_distance(x, y), SelectionSettings())
    auc = np.array([roc_auc_score(y, column) for column in x.T])
    assert set(kept) == {column for column in range(1, 31) if not 0.42 <= auc[column] <= 0.58}
    assert (np.diff(np.abs(auc[kept] - 0.5)) <= 1e-12).all()


@pytest.mark.parametrize(("hits", "passes"), [(8, False), (9, True)])
def test_an_auc_on_the_limit_is_dropped(hits, passes):
    y = np.repeat([1, 0], 50)
    column = (np.arange(100) < hits) * 1.0  # AUC 0.58 or 0.59
    for x in column[:, None], -column[:, None]:
        assert len(filters.apply_filters(x, filters.auc_distance(x, y), SelectionSettings())) == passes


@given(st.integers(0, 1000), st.floats(0.3, 0.99))
def test_pruning_leaves_no_pair_and_drops_nothing_without_cause(seed, limit):
    random = np.random.default_rng(seed)
    x, order = random.normal(size=(12, 3)) @ random.normal(size=(3, 300)), random.permutation(300)
    alike = np.abs(np.corrcoef(x.T)) > limit
    expected = []
    for column in order:
        if not alike[column, expected].any():
            expected.append(column)
    assert filters.drop_correlated(x, order, limit).tolist() == expected


def test_bins_fill_evenly_and_keep_rare_values_apart():
    x = np.column_stack([np.arange(100.0), np.arange(100) > 97, np.maximum(np.arange(100), 85)])
    even, rare, floored = filters.quantile_bins(x, 5)
    assert np.bincount(even).tolist() == [20] * 5
    assert np.bincount(rare).tolist() == [98, 2]
    assert floored[85] < floored[86]
