import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import roc_auc_score

from radnest.learning.selection.steps import select
from radnest.learning.selection.table import SelectionTable
from radnest.protocol.selection import ForwardStep
from tests.learning.selection.tables import planted, with_category


def plain_search(x, y, blocks, folds, most):
    def auc(columns):
        models = [RidgeClassifier(class_weight="balanced").fit(x[~m][:, columns], y[~m]) for m in folds]
        scores = [model.decision_function(x[m][:, columns]) for model, m in zip(models, folds, strict=True)]
        return round(np.mean([roc_auc_score(y[m], s) for s, m in zip(scores, folds, strict=True)]), 10)

    sets = [[]]
    for _ in range(most):
        waiting = sorted(set(blocks) - set(blocks[sets[-1]]))
        sets.append(max((sets[-1] + np.flatnonzero(blocks == one).tolist() for one in waiting), key=auc))
    return max(sets[1:], key=auc)


@pytest.mark.parametrize("seed", range(3))
def test_it_matches_a_plain_search_with_scikit_learn(seed):
    x, y, blocks, _ = with_category(rows=120, seed=seed)
    expected = plain_search(x, y, blocks, SelectionTable.checked(x, y, seed).held_out(3), 6)
    assert (
        select(x, y, [ForwardStep(folds=3, patients_per_predictor=20)], seed, blocks=blocks).tolist()
        == expected
    )


def test_the_size_is_set_by_patients_and_not_by_rows():
    x, y = planted()
    step = ForwardStep(patients_per_predictor=20)
    assert len(select(x, y, [step], 0)) >= 3
    assert len(select(x, y, [step], 0, groups=np.arange(120) % 40)) == 2
