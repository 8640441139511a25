import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot as plt
from matplotlib.colors import to_hex
from shap import Explanation

from radnest.report.figures.importance import beeswarm_figure
from radnest.report.figures.style import BLUE, RED, as_png, png_and_svg

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

IDS = [f"P{number}" for number in range(40)]
OEDEMA = pd.Series(["none", "marked"] * 20, IDS)


def explanation():
    age = np.linspace(30, 80, 40)
    values = np.column_stack([age, np.tile([1, 0], 20), np.ones(40)])
    shap_values = np.column_stack([(age - 55) / 100, np.tile([-1, 1], 20), np.zeros(40)])
    return Explanation(
        shap_values, data=values, instance_names=IDS, feature_names=["age", "oedema", "unused"]
    )


def test_the_largest_effect_is_on_top_and_its_categories_have_the_named_colours():
    figure = beeswarm_figure(explanation(), "log-odds", "Responder", {"oedema": OEDEMA})
    as_png(figure, dpi=30)
    axes = figure.axes[0]
    labels = [label.get_text() for label in axes.get_yticklabels()]
    assert labels == ["Age (years)", "oedema (low to high: marked, none)"]
    assert "log-odds" in axes.get_xlabel() and "Responder" in axes.get_xlabel()
    dots = axes.collections[-1]
    colours = {
        x: to_hex(c).upper() for (x, _), c in zip(dots.get_offsets(), dots.get_facecolor(), strict=True)
    }
    assert colours == {1: BLUE, -1: RED}


@pytest.mark.parametrize("missing", [3, 40])
def test_missing_values_are_black_and_the_legend_says_so(missing):
    explained = explanation()
    explained.data[:missing, 0] = np.nan
    figure = beeswarm_figure(explained, "log-odds", "Responder")
    dots = figure.axes[0].collections[0]
    assert len(dots.get_offsets()) == missing and to_hex(dots.get_facecolor()[0]) == "#000000"
    assert figure.legends[0].get_texts()[0].get_text() == "Value missing"


def test_the_picture_repeats_and_global_state_is_left_alone():
    before = mpl.get_backend(), plt.get_fignums()
    pictures = set()
    for seed in (1, 2):
        np.random.seed(seed)
        pictures.add(png_and_svg(beeswarm_figure(explanation(), "log-odds", "Responder")))
        assert np.random.random() == np.random.RandomState(seed).random()
    assert len(pictures) == 1
    assert (mpl.get_backend(), plt.get_fignums()) == before


def test_a_model_that_uses_no_feature_still_has_a_figure():
    explained = explanation()
    explained.values[:] = 0
    assert as_png(beeswarm_figure(explained, "log-odds", "Responder"), dpi=30).startswith(b"\x89PNG")


def test_the_rings_are_on_the_dots_of_the_chosen_row():
    explained = explanation()
    figure = beeswarm_figure(explained, "log-odds", "Responder", ringed_row=5)
    rings = [line for line in figure.axes[0].lines if line.get_marker() == "o"]
    assert [ring.get_xdata()[0] for ring in rings] == pytest.approx(explained.values[5, :2])
    assert [round(ring.get_ydata()[0]) for ring in rings] == [0, 1]
