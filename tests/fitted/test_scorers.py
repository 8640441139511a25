import itertools

import numpy as np
import pytest
import shap

from radnest.classifiers.registry import fit
from radnest.classifiers.sample import Sample
from radnest.protocol.learning import ModelSettings
from tests.classifiers.outcomes import outcomes_for

CANDIDATES = ModelSettings().candidates


def fitted(classifier):
    """A scorer, rows to explain, a background, and every row that its independent columns can make."""
    random = np.random.default_rng(1)
    x, background = random.normal(size=(206, 4)), random.normal(size=(3, 4))
    y = outcomes_for(classifier, (x[:, 0] * x[:, 1] + x[:, 2] > 0).astype(int))
    scorer = fit(classifier, CANDIDATES[classifier][-1], Sample(x[6:], y[6:], np.arange(200), 0))
    return scorer, x[:6], background, np.array(list(itertools.product(*background.T)))


@pytest.mark.slow
@pytest.mark.parametrize("classifier", sorted(set(CANDIDATES) - {"knn", "tabpfn"}))
def test_shares_match_the_shap_package(classifier):
    scorer, x, background, grid = fitted(classifier)
    expected = shap.KernelExplainer(scorer.score, grid).shap_values(x, l1_reg=False, silent=True)
    assert scorer.shap_values(x, background) == pytest.approx(expected, abs=1e-9)
