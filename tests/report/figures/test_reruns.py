import numpy as np
import pandas as pd
import pytest

from radnest.outcomes.yes_no.kind import YesNo
from radnest.report.figures.reruns import permutation_figure, splits_figure
from radnest.report.figures.style import as_png

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


def test_each_model_has_its_own_strip_and_the_picture_repeats():
    aucs = pd.DataFrame({"b": [0.6, 0.7], "not run": np.nan, "a": [0.8, 0.9]})
    (axes,) = splits_figure(aucs, YesNo()).axes
    dots = np.concatenate([strip.get_offsets() for strip in axes.collections[:-1]])
    assert {x: round(y) for x, y in dots} == {0.6: 0, 0.7: 0, 0.8: 2, 0.9: 2}
    assert as_png(splits_figure(aucs, YesNo()), dpi=50) == as_png(splits_figure(aucs, YesNo()), dpi=50)


def test_every_shuffled_run_is_counted():
    (axes,) = permutation_figure(np.array([0.0, 0.5, 0.51, 1.0]), 0.9, YesNo()).axes
    assert sum(bar.get_height() for bar in axes.patches) == 4
