import numpy as np
import pandas as pd
import pytest

from radnest.report.figures.feature_histogram import feature_figure

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


@pytest.mark.parametrize("values", [[1, 5, np.nan, 3], [2, 2, 2, 2], [np.nan] * 4])
def test_every_known_value_is_counted(values):
    feature = pd.Series(values, list("ABCD"))
    (axes,) = feature_figure(feature, "Size").axes
    assert sum(bar.get_height() for bar in axes.patches) == feature.count()


def test_the_extreme_patients_are_named():
    (axes,) = feature_figure(pd.Series([3, 5, 1], list("ABC")), "Size").axes
    assert (axes.get_title("left"), axes.get_title("right")) == ("Lowest: C", "Highest: B")


def test_the_axis_says_what_is_counted():
    (axes,) = feature_figure(pd.Series([3, 5, 1], ["A_1", "A_2", "B_1"]), "Size", "Cases").axes
    assert axes.get_ylabel() == "Cases"
