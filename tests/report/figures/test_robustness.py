import numpy as np
import pandas as pd
import pytest

from radnest.report.figures.robustness import RedrawnPredictions, robustness_figure
from radnest.report.figures.style import as_png

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


def test_every_icc_is_drawn_and_a_changed_class_is_set_apart():
    groups = {"Texture": np.array([-0.3, 0.5, 0.9]), "Shape": np.array([0.8])}
    predictions = RedrawnPredictions(
        pd.Series([0.2, 0.4, 0.8]), pd.Series([0.3, 0.6, 0.7]), pd.Series([False, True, False]), 0.5
    )
    left, right = robustness_figure(groups, [0.75], predictions).axes
    assert [label.get_text() for label in left.get_yticklabels()] == ["Texture (3)", "Shape (1)"]
    assert [list(strip.get_offsets()[:, 0]) for strip in left.collections] == [[0, 0.5, 0.9], [0.8]]
    assert right.collections[1].get_offsets().tolist() == [[0.4, 0.6]]


@pytest.mark.parametrize("groups", [{}, {"Shape": np.array([np.nan])}])
def test_it_is_drawn_even_if_no_icc_is_known(groups):
    predictions = RedrawnPredictions(pd.Series([0.2]), pd.Series([0.3]), pd.Series([False]), 0.5)
    assert as_png(robustness_figure(groups, [0.75], predictions), dpi=30)
