import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from radnest.report.figures.yes_no.roc import mean_roc

RANDOM = np.random.default_rng(0)
PROBABILITY = RANDOM.random(90)
Y = (RANDOM.random(90) < PROBABILITY).astype(int)


def test_the_area_under_the_drawn_curve_is_the_mean_auc_of_the_folds():
    rows = pd.DataFrame(
        {"outcome": Y, "probability": PROBABILITY.round(1), "repeat": 1, "fold": np.arange(90) % 4}
    )
    expected = np.mean([roc_auc_score(fold.outcome, fold.probability) for _, fold in rows.groupby("fold")])
    rates, sensitivity = mean_roc(rows)
    assert np.trapezoid(sensitivity, rates) == pytest.approx(expected, abs=1e-6)
