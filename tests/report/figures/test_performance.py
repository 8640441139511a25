from radnest.report.figures.performance import comparison_figure
from tests.report.another_kind import PERFORMANCE, Concordance


def test_the_kind_of_outcome_names_the_measure_and_chance():
    (axes,) = comparison_figure(PERFORMANCE, Concordance()).axes
    assert axes.get_xlabel() == "C-index with 95% interval (0.25 is chance)"
    assert axes.lines[0].get_xdata()[0] == 0.25
    labels = [label.get_text() for label in axes.get_yticklabels()]
    assert (labels[0], labels[-1]) == ("Final model: radiomics", "Baseline: volume only")
