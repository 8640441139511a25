import numpy as np
import pandas as pd
import pytest

from radnest.report.figures.factors import factor_figure

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


def test_box_plots_carry_their_test():
    factors = pd.DataFrame({"oedema": np.repeat(["no", "yes"], 20)})
    (axes,) = factor_figure(pd.DataFrame({"size": np.arange(40.0)}), factors).axes
    assert axes.get_title() == "Welch's t, p < 0.001"


def test_a_level_in_which_the_feature_is_never_known_keeps_its_place():
    factors = pd.DataFrame({"oedema": ["marked"] * 5 + ["mild"] * 5 + ["none"] * 5 + [None]})
    features = pd.DataFrame({"size": [np.nan] * 5 + list(range(11))})
    (axes,) = factor_figure(features, factors).axes
    assert [label.get_text() for label in axes.get_xticklabels()] == ["marked", "mild", "none"]
    assert [box.get_path().get_extents().intervalx.mean() for box in axes.patches] == pytest.approx([1, 2])
