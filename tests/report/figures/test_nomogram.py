from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from radnest.report.figures.nomogram import nomogram_figure
from radnest.report.figures.style import as_png
from radnest.stats.nomogram import Nomogram

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


def words(axes):
    return [text.get_text() for text in axes.texts]


def test_crowded_levels_of_a_nomogram_are_all_legible():
    sites = pd.Series([0, 0.05, 0.1, 0.12, 1], ["Convexity", "Falx", "Skull base", "Ventricle", r"$\other$"])
    ages = np.arange(20, 91, 10)
    nomogram = Nomogram.of(-3, {"site": sites, "age": pd.Series(ages / 500, ages)})
    figure = nomogram_figure(nomogram, "Risk", {"site": "Falx", "age": 55})
    as_png(figure, dpi=100)
    (axes,) = figure.axes
    boxes = [text.get_window_extent() for text in axes.texts if text.get_text()]
    assert {*sites.index, "20", "90"} <= set(words(axes))
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
    assert [line.get_xdata()[0] for line in axes.lines[:2]] == pytest.approx([5, 7])


def test_the_lowest_and_the_highest_total_have_their_probabilities():
    nomogram = Nomogram.of(-2, {"lesions": pd.Series([0, 1.5, 3.7], [1, 2, 3])})
    (axes,) = nomogram_figure(nomogram, "Risk").axes
    assert {f"{1 / (1 + np.exp(2)):.0%}", "20%", f"{1 / (1 + np.exp(-1.7)):.0%}"} <= set(words(axes))
