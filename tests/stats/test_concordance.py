import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from radnest.stats.concordance import corrected_c_index


def test_the_correction_matches_a_plain_loop_over_scikit_learn(binary):
    x, y = pd.DataFrame(binary)[["x1", "x2", "sex", "age"]].to_numpy(), binary["y"]
    random, gaps = np.random.default_rng(3), []
    for _ in range(20):
        rows = random.integers(len(y), size=len(y))
        model = LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-10).fit(x[rows], y[rows])
        score = model.decision_function(x)
        gaps.append(roc_auc_score(y[rows], score[rows]) - roc_auc_score(y, score))
    assert corrected_c_index(pd.DataFrame(x), y, 20, seed=3).optimism == pytest.approx(
        np.mean(gaps), abs=1e-5
    )


def test_noise_loses_most_of_its_c_and_copied_rows_do_not_hide_that():
    random = np.random.default_rng(0)
    x, y = pd.DataFrame(random.normal(size=(80, 10))), np.arange(80) % 2
    once = corrected_c_index(x, y, 100)
    assert once.optimism > 0.08
    assert corrected_c_index(pd.concat([x, x]), np.r_[y, y], 100, patients=np.r_[:80, :80]) == pytest.approx(
        once
    )


def test_a_separating_predictor_keeps_its_c_and_one_class_has_none():
    x = pd.DataFrame({"size": np.arange(20.0)})
    assert corrected_c_index(x, x["size"] > 9, 20).corrected == 1
    assert np.isnan(corrected_c_index(x, np.ones(20)).corrected)
