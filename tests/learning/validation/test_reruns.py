from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from radnest.learning.validation.evaluation import evaluate
from radnest.learning.validation.reruns import permutation_p, shuffled_outcomes
from tests.learning.studies import quick, synthetic, train

PROTOCOL = quick(
    classifiers=[],
    baselines=False,
    blend=[{"classifier": "logistic", "selection": "none", "candidates": [{"c": 1}]}],
).changed({"validation.permutations": 19})


def test_a_signal_beats_every_shuffle_and_shuffles_average_chance():
    data = synthetic(width=3, effect=2)
    evaluation = evaluate(train(data, PROTOCOL), data, None, PROTOCOL)
    table = evaluation.further_tables["permutations"]
    assert table.auc[0] == pytest.approx(evaluation.performance.auc[0])
    assert permutation_p(table["auc"]) == 1 / 20
    assert 0.45 < table.auc[1:].mean() < 0.55 and table.auc.nunique() > 15


def test_ties_count_against_the_model():
    assert permutation_p(pd.DataFrame({"auc": [0.6, 0.6, 0.7, 0.5]})["auc"]) == 0.75


def test_patients_swap_outcomes_whole():
    data = synthetic()
    groups = pd.Series(np.r_[np.arange(60) // 3, 100 + np.arange(30)], data.features.index)
    data = replace(data, groups=groups, outcome=(groups % 2).astype(float))
    shuffled = shuffled_outcomes(data, np.random.default_rng(0))
    assert (shuffled.groupby(groups).nunique() == 1).all()
    assert shuffled.sum() == data.outcome.sum() and not shuffled.equals(data.outcome)
    assert list(data.y) == list(groups % 2)
