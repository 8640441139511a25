import numpy as np
import pandas as pd
import pytest

from radnest.columns import record_columns
from radnest.errors import InputError
from radnest.learning.dataset import Dataset
from radnest.learning.validation.cost import advice_if_long, seconds_by_method
from radnest.learning.validation.nested import plan_tasks
from radnest.protocol import Protocol


def advice(rows, protocol):
    features = pd.DataFrame(
        np.random.default_rng(0).normal(size=(rows, 3)), map(str, range(rows)), list("abc")
    )
    data = Dataset(
        features,
        pd.Series(np.arange(rows) % 2, features.index),
        record_columns(dict.fromkeys("abc", "radiomics")),
    )
    return " ".join(advice_if_long(seconds_by_method(plan_tasks(data, protocol), data, protocol), cores=2))


def test_a_method_that_does_not_scale_is_named_before_any_work():
    assert advice(200, Protocol()) == ""
    assert "Gaussian process" in advice(7900, Protocol())
    with pytest.raises(InputError, match="Take gaussian_process out"):
        advice(8100, Protocol())
    assert advice(8100, Protocol().changed({"model.classifiers": ["logistic"]})) == ""
