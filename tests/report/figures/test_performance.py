import pandas as pd

from radnest.outcomes.yes_no.kind import YesNo
from radnest.report.figures.performance import comparison_figure


class Concordance(YesNo):
    measure = "c"
    measure_name = "C-index"
    chance = 0.25
    measure_titles = table_2_headings = dict.fromkeys(["c"], "C-index")


PERFORMANCE = pd.DataFrame(
    {
        "split": "nested",
        "classifier": ["baseline", "logistic", "delivered"],
        "feature_set": ["volume", "radiomics+clinical", "radiomics"],
        "n": 50,
        "c": [0.6, 0.7, 0.8],
        "c_low": 0.5,
        "c_high": 0.9,
    }
)


def test_the_kind_of_outcome_names_the_measure_and_chance():
    (axes,) = comparison_figure(PERFORMANCE, Concordance()).axes
    assert axes.get_xlabel() == "C-index with 95% interval (0.25 is chance)"
    assert axes.lines[0].get_xdata()[0] == 0.25
    labels = [label.get_text() for label in axes.get_yticklabels()]
    assert (labels[0], labels[-1]) == ("Final model: radiomics", "Baseline: volume only")
