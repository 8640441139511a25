import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from radnest.columns import record_columns
from radnest.learning.dataset import Dataset


@given(st.permutations(range(24)))
def test_even_equal_rows_are_shuffled_alike_whatever_their_order(order):
    random = np.random.default_rng(0)
    features = pd.DataFrame({"a": random.choice([1, np.nan], 24), "b": random.choice(["x", None], 24)})
    outcome, volume = pd.Series(np.arange(24) % 2), pd.Series(random.random(24))
    data = Dataset(features, outcome, record_columns(dict.fromkeys("ab", "clinical")), volume=volume)
    assert list(data.subset(order).shuffled(0).features.index) == list(data.shuffled(0).features.index)
    assert list(data.shuffled(1).features.index) != list(data.shuffled(0).features.index)
