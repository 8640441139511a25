import pytest

from radnest.report.figures.survival import survival_figure
from radnest.stats.survival import kaplan_meier

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


def words(axes):
    return [text.get_text() for text in axes.texts]


def test_numbers_at_risk_stand_under_the_ticks():
    figure = survival_figure({"All": kaplan_meier([1, 2, 6, 3, 4, 5], [1, 1, 1, 0, 0, 0], list("aaabbb"))})
    curves, counts = figure.axes
    assert words(counts) == list("3321111" + "3333210")
    assert counts.get_xlim() == curves.get_xlim()
    assert curves.get_legend().get_title().get_text().startswith("Log-rank p = 0.1")
