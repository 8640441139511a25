from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from radnest.report.figures.factors import factor_figure
from radnest.report.figures.heat_maps import correlation_figure, grid_figure
from radnest.report.figures.nomogram import nomogram_figure
from radnest.report.figures.style import picture
from radnest.report.figures.survival import survival_figure
from radnest.stats.nomogram import Nomogram
from radnest.stats.survival import kaplan_meier

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


def words(axes):
    return [text.get_text() for text in axes.texts]


def test_crowded_levels_of_a_nomogram_are_all_legible():
    sites = pd.Series([0, 0.05, 0.1, 0.12, 1], ["Convexity", "Falx", "Skull base", "Ventricle", r"$\other$"])
    ages = np.arange(20, 91, 10)
    nomogram = Nomogram.of(-3, {"site": sites, "age": pd.Series(ages / 500, ages)})
    figure = nomogram_figure(nomogram, "Risk", {"site": "Falx", "age": 55})
    picture(figure, dpi=100)
    (axes,) = figure.axes
    boxes = [text.get_window_extent() for text in axes.texts if text.get_text()]
    assert {*sites.index, "20", "90"} <= set(words(axes))
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
    assert [line.get_xdata()[0] for line in axes.lines[:2]] == pytest.approx([5, 7])


def test_numbers_at_risk_stand_under_the_ticks():
    figure = survival_figure({"All": kaplan_meier([1, 2, 6, 3, 4, 5], [1, 1, 1, 0, 0, 0], list("aaabbb"))})
    curves, counts = figure.axes
    assert words(counts) == list("3321111" + "3333210")
    assert counts.get_xlim() == curves.get_xlim()
    assert curves.get_legend().get_title().get_text().startswith("Log-rank p = 0.1")


def test_the_correlation_map_greys_a_constant_feature():
    figure = correlation_figure(pd.DataFrame({"a": [1, 2, 3], "b": [3, 2, 1], "c": 1}))
    assert figure.axes[0].images[0].get_array()[0].tolist() == [1, -1, None]


def test_grids_share_a_scale_and_outline_the_chosen_model():
    grid = pd.DataFrame([[0.6, 0.7], [0.8, np.nan]], ["LASSO", "RFE"], ["SVM", "Tree"])
    first, second, _ = grid_figure({"2D": grid, "3D": grid + 0.1}, chosen=("3D", "RFE", "SVM")).axes
    assert words(first) == ["0.60", "0.70", "0.80", "–"]
    assert first.images[0].get_clim() == second.images[0].get_clim() == pytest.approx((0.6, 0.9))
    assert (len(first.patches), second.patches[0].get_xy()) == (0, (-0.5, 0.5))


def test_box_plots_carry_their_test():
    factors = pd.DataFrame({"oedema": np.repeat(["no", "yes"], 20)})
    (axes,) = factor_figure(pd.DataFrame({"size": np.arange(40.0)}), factors).axes
    assert axes.get_title() == "Welch's t, p: <0.001"
