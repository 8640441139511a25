import numpy as np
import pandas as pd
import pytest

from radnest.report.figures.heat_maps import correlation_figure, grid_figure
from radnest.report.figures.style import as_png

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


def words(axes):
    return [text.get_text() for text in axes.texts]


def test_the_correlation_map_greys_a_constant_feature():
    figure = correlation_figure(pd.DataFrame({"a": [1, 2, 3], "b": [3, 2, 1], "c": 1}))
    assert figure.axes[0].collections[0].get_array()[0].tolist() == [1, -1, None]


def test_grids_share_a_scale_and_outline_the_chosen_model():
    grid = pd.DataFrame([[0.6, 0.7], [0.8, np.nan]], ["LASSO", "RFE"], ["SVM", "Tree"])
    first, second, _ = grid_figure({"2D": grid, "3D": grid + 0.1}, "AUC", chosen=("3D", "RFE", "SVM")).axes
    assert words(first) == ["0.60", "0.70", "0.80", "–"]
    assert first.collections[0].get_clim() == second.collections[0].get_clim() == pytest.approx((0.6, 0.9))
    assert (len(first.patches), second.patches[0].get_xy()) == (0, (0, 1))


def test_many_features_are_drawn_without_names():
    figure = correlation_figure(pd.DataFrame(np.random.default_rng(0).random((5, 61))).add_prefix("x"))
    assert figure.axes[0].images[0].get_array().shape == (61, 61)
    assert figure.axes[0].get_ylabel() == "Feature"


def test_a_grid_with_no_value_at_all_is_drawn():
    figure = grid_figure({"2D": pd.DataFrame(np.nan, ["LASSO"], ["SVM", "Tree"])}, "AUC")
    as_png(figure, dpi=30)
    assert words(figure.axes[0]) == ["–", "–"]
