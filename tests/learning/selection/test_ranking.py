import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFE, SelectKBest, mutual_info_classif
from sklearn.linear_model import LogisticRegression

from radnest.learning.selection.elastic_net import cross_validated_strength
from radnest.learning.selection.steps import select
from radnest.learning.selection.table import SelectionTable
from radnest.protocol.selection import RankingStep
from tests.learning.selection.references import penalised_logistic, reference_mrmr
from tests.learning.selection.tables import PLANTED, planted


def best(x, y, method, keep):
    return select(x, y, [RankingStep(method=method, keep=keep)], 0).tolist()


def test_anova():
    x, y = planted()
    assert set(best(x, y, "anova", 8)) == set(SelectKBest(k=8).fit(x, y).get_support(indices=True))


def test_mrmr():
    x, y = planted()
    assert best(x, y, "mrmr", 5) == reference_mrmr(x, y, 5)


def test_rfe():
    x, y = planted()
    reference = RFE(
        LogisticRegression(class_weight="balanced", solver="newton-cholesky"), n_features_to_select=8
    )
    assert set(best(x, y, "rfe", 8)) == set(reference.fit(x, y).get_support(indices=True))


def test_rfe_on_a_wide_table():
    assert set(best(*planted(rows=300, columns=200), "rfe", 3)) == PLANTED


def test_mutual_information():
    x, y = planted()
    assert (
        best(x, y, "mutual_information", 4)
        == np.argsort(-mutual_info_classif(x, y, random_state=0))[:4].tolist()
    )


@pytest.mark.parametrize("keep", [2, 30])
def test_lasso(keep):
    x, y = planted()
    strength = cross_validated_strength(x, y, 1.0, SelectionTable.checked(x, y, 0).held_out(5))
    size = np.abs(penalised_logistic(x, y, 1.0, strength).coef_[0])
    assert best(x, y, "lasso", keep) == [column for column in np.argsort(-size)[:keep] if size[column]]


def test_random_forest():
    x, y = planted(rows=200)
    reference = RandomForestClassifier(200, class_weight="balanced", random_state=0).fit(x, y)
    assert set(best(x, y, "random_forest", 3)) == set(np.argsort(-reference.feature_importances_)[:3])
