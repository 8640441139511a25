import numpy as np
import pytest
import shap
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler

from radnest.learning.importance import explain
from tests.learning.studies import quick, synthetic, train

DATA = synthetic(160, width=3, effect=2)
DATA.features.drop(columns=["lacunarity", "sex"], inplace=True)
DATA.features["age"] *= -1
DEVELOPMENT, TEST = DATA.subset(DATA.features.index[:120]), DATA.subset(DATA.features.index[120:])
PROTOCOL = quick(classifiers=[], candidates={"logistic": [{"c": 1}]}).changed({"validation.repeats": 2})


@pytest.fixture(scope="module")
def results():
    return train(DEVELOPMENT, PROTOCOL)


@pytest.mark.parametrize("test", [TEST, None])
def test_table_3_ranks_the_planted_features_and_adds_up(results, test):
    explanation, rows = explain(results, DEVELOPMENT, test, PROTOCOL), test or DEVELOPMENT
    table = explanation.table_3.set_index("feature")
    assert list(table.index[:2]) == list(explanation.final_table.feature[:2]) == ["image0", "age"]
    assert list(np.sign(explanation.final_table.direction[:2])) == [1, -1]
    assert table.stability["image0"] == 3 * 5
    assert np.allclose(table.importance, table.consensus_folds * table.mean_votes * table.mean_abs_shap)
    assert table.auc["age"] == pytest.approx(roc_auc_score(rows.y, rows.features.age))
    assert sorted(explanation.final_shap.instance_names) == list(rows.features.index)


def test_logistic_shap_matches_scikit_learn_with_the_shap_package(results):
    found = explain(results, DEVELOPMENT, TEST, PROTOCOL).logistic_shap
    assert isinstance(found, shap.Explanation)
    scaler = StandardScaler().fit(DEVELOPMENT.features[found.feature_names].to_numpy())
    x = scaler.transform(DEVELOPMENT.features[found.feature_names].to_numpy())
    model = LogisticRegression(class_weight="balanced", solver="newton-cholesky", tol=1e-12).fit(
        x, DEVELOPMENT.y
    )
    explainer = shap.LinearExplainer(model, shap.maskers.Independent(x, max_samples=len(x)))
    assert found.values == pytest.approx(explainer.shap_values(scaler.transform(found.data)), abs=1e-6)
