import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError
from sklearn.preprocessing import scale

from radnest.learning.selection.steps import select
from radnest.protocol.selection import SelectionStep
from tests.learning.selection.tables import PLANTED, planted, with_category

RANKERS = ["mrmr", "lasso", "mutual_information", "rfe", "random_forest", "anova"]
METHODS = ["mann_whitney", "t_test", "f_test", "spearman", "pearson", "forward", "stepwise", *RANKERS]
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")


def chain(*steps):
    return TypeAdapter(list[SelectionStep]).validate_python(steps)


@pytest.mark.parametrize(
    "steps",
    [
        [{"method": "mann_whitney"}, {"method": "spearman", "max_correlation": 0.6}, {"method": "forward"}],
        [{"method": "pearson"}, {"method": "f_test", "max_p": 0.01}],
        [{"method": "t_test"}, {"method": "mrmr", "keep": 20}, {"method": "smote"}, {"method": "rfe"}],
    ],
)
def test_the_published_chains_find_the_planted_columns(steps):
    x, y = planted(rows=200, columns=500)
    kept = select(x[:, ::-1], y, chain(*steps), 0)
    assert set(499 - kept) >= PLANTED
    assert len(kept) < 30


@pytest.mark.parametrize("method", RANKERS)
def test_keep_counts_predictors(method):
    x, y, blocks, _ = with_category(rows=600)
    assert sorted(select(x, y, chain({"method": method, "keep": 3}), 0, blocks=blocks)) == [0, 1, 6, 7, 8]


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=12)
@given(st.integers(0, 1000), st.integers(4, 30), st.integers(2, 5))
def test_any_small_table_gives_whole_predictors_and_the_same_twice(method, seed, rows, levels):
    random = np.random.default_rng(seed)
    numbers = np.column_stack([random.integers(levels, size=(rows, 3)), np.arange(rows), np.ones(rows)])
    x = scale(np.hstack([numbers, numbers[:, :1], np.eye(3)[random.integers(3, size=rows)]]))
    y, blocks = np.arange(rows) < random.integers(1, rows), np.array([*"abcdef", "site", "site", "site"])
    kept, again = (select(x, y, chain({"method": method}), seed, blocks=blocks).tolist() for _ in range(2))
    assert kept == again
    assert sorted(kept) == np.flatnonzero(np.isin(blocks, blocks[kept])).tolist()
    assert kept and 4 not in kept


@pytest.mark.parametrize(
    "step", [{"method": "lasso", "max_p": 0.1}, {"method": "guess"}, {"method": "stepwise", "enter_p": 0.2}]
)
def test_settings_that_make_no_sense_are_refused(step):
    with pytest.raises(ValidationError):
        chain(step)
