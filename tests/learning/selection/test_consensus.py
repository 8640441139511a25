import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_limits

from radnest.learning.selection.consensus import SELECTORS, ConsensusSelector, vote
from radnest.learning.selection.filters import auc_distance
from radnest.protocol.selection import SelectionSettings
from tests.learning.selection.tables import PLANTED, planted, public

DEFAULTS = SelectionSettings()
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_planted_columns_get_every_vote_and_three_votes_keep_a_column():
    result = vote(*planted(rows=200, columns=100), DEFAULTS, 0)
    assert set(result.kept[:3]) == PLANTED
    assert result.votes[:3].tolist() == [5, 5, 5]
    assert set(result.kept) == set(np.flatnonzero(sum(result.by_selector[name] for name in SELECTORS) >= 3))
    assert (np.diff(result.votes[result.kept]) <= 0).all()
    assert not result.fell_back


def test_the_fallback_goes_by_votes_and_then_by_auc():
    x, y = planted(effect=0)
    result = vote(x, y, SelectionSettings(votes_needed=5, mrmr_features=3), 0)
    merit = [(result.votes[one], abs(roc_auc_score(y, x[:, one]) - 0.5)) for one in range(30)]
    assert result.fell_back
    assert result.kept.tolist() == sorted(range(30), key=merit.__getitem__, reverse=True)[:2]


def test_when_nothing_passes_the_filters_the_fallback_skips_constants_and_copies():
    x, y = planted()
    x = np.column_stack([np.zeros(len(y)), x[:, 0], -x[:, 0], x[:, 20]])
    result = vote(x, y, SelectionSettings(auc_margin=0.49), 0)
    assert (result.kept.tolist(), result.votes.any(), result.fell_back) == ([1, 3], False, True)


def test_real_folds_that_the_auc_filter_empties(shared):
    x, y = public(shared, "Ahn2021")
    samples = [np.random.default_rng(seed).permutation(len(y))[:91] for seed in range(500)]
    emptied = [rows for rows in samples if auc_distance(x[rows], y[rows]).max() <= 0.08]
    assert emptied
    for rows in emptied:
        result = vote(scale(x[rows]), y[rows], DEFAULTS, 0)
        assert (len(result.kept), result.votes.any(), result.fell_back) == (2, False, True)


def test_twenty_rows_and_two_thousand_columns():
    x, y = planted(rows=20, columns=2000)
    x[:, 1234] = scale(y + 0.05 * x[:, 1234])
    assert vote(x, y, DEFAULTS, 0).kept[0] == 1234


@given(st.integers(0, 1000), st.integers(2, 25), st.integers(1, 8), st.integers(1, 4), st.integers(1, 25))
def test_any_small_table_gives_a_selection(seed, rows, columns, levels, patients):
    random = np.random.default_rng(seed)
    x, y = scale(random.integers(levels, size=(rows, columns))), np.arange(rows) < random.integers(1, rows)
    kept = vote(x, y, DEFAULTS, seed, np.arange(rows) % patients).kept
    assert 1 <= len(kept) == len(set(kept))
    assert x[:, kept].any(axis=0).all() or not x.any()


def test_constants_copies_threads_and_memory_layout_change_nothing():
    x, y = planted(columns=80)
    expected = vote(x, y, DEFAULTS, 3).votes.tolist()
    with threadpool_limits(2):
        padded = vote(np.asfortranarray(np.hstack([x, -x, 0 * x])), y, DEFAULTS, 3)
    assert padded.votes.tolist() == expected + [0] * 160


def test_rounding_noise_as_between_machines_changes_nothing():
    x, y = planted(columns=80)
    jitter = 1 + 1e-14 * np.random.default_rng(0).normal(size=x.shape)
    assert vote(x * jitter, y, DEFAULTS, 0).kept.tolist() == vote(x, y, DEFAULTS, 0).kept.tolist()


def test_groups_stop_repeated_rows_from_weakening_the_penalty():
    x, y = planted(rows=40, columns=60, effect=0)
    groups = np.tile(np.arange(40), 4)
    together, apart = (
        vote(x[groups], y[groups], SelectionSettings(auc_margin=0), 0, g) for g in (groups, None)
    )
    assert together.by_selector["l1"].sum() < apart.by_selector["l1"].sum() / 2


@parametrize_with_checks([ConsensusSelector()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_in_a_pipeline_with_names_units_gaps_and_worded_outcomes():
    x, y = planted()
    frame = pd.DataFrame(x * np.geomspace(1e-5, 1e5, 30) + 7).add_prefix("f").assign(empty=np.nan)
    frame.iloc[::15, 1] = np.nan
    outcome = np.where(y, "responder", "no response")
    pipeline = make_pipeline(ConsensusSelector(), SimpleImputer(), StandardScaler(), LogisticRegression())
    assert cross_val_score(pipeline, frame, outcome, cv=3, scoring="roc_auc").mean() > 0.8
    assert {"f0", "f1", "f2"} <= set(pipeline.fit(frame, outcome)[0].get_feature_names_out())
