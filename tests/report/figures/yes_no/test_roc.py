import numpy as np
import pandas as pd

from radnest.report.figures.yes_no.roc import patients_roc, roc_figure

RANDOM = np.random.default_rng(0)
PROBABILITY = RANDOM.random(90)
Y = (RANDOM.random(90) < PROBABILITY).astype(int)


def test_every_point_of_the_curve_is_what_one_threshold_does_to_the_patients():
    repeats = [PROBABILITY + RANDOM.normal(0, 0.1, 90) for _ in range(2)]
    rows = pd.concat(
        pd.DataFrame({"id": range(90), "outcome": Y, "probability": values, "repeat": number})
        for number, values in enumerate(repeats)
    )
    mean = np.mean(repeats, axis=0)
    reached = {((mean[Y == 0] >= cut).mean(), (mean[Y == 1] >= cut).mean()) for cut in [*mean, np.inf]}
    assert set(zip(*patients_roc(rows), strict=True)) <= reached


def test_folds_that_each_separate_perfectly_do_not_make_a_perfect_curve():
    rows = pd.DataFrame({"id": range(4), "outcome": [0, 1, 0, 1], "probability": [0.1, 0.2, 0.3, 0.4]})
    rows = rows.assign(repeat=1, fold=[1, 1, 2, 2], split="nested")
    performance = pd.DataFrame({"split": ["nested"], "n": 4, "auc": 1.0, "auc_low": 0.5, "auc_high": 1.0})
    (axes,) = roc_figure(rows, performance).axes
    curve = axes.lines[-1]
    assert curve.get_ydata()[curve.get_xdata() == 0].max() == 0.5
    assert curve.get_label().endswith("AUC 1.00 (0.50 to 1.00)\nArea under this curve 0.75")
