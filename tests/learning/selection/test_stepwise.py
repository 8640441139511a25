import numpy as np
import pytest
import statsmodels.api as sm
from scipy.stats import chi2
from sklearn.preprocessing import scale

from radnest.learning.selection.steps import select
from radnest.protocol.selection import StepwiseStep
from tests.learning.selection.tables import planted, with_category


def plain_search(terms, y, enter, leave):
    def fit(model):
        return sm.Logit(y, np.column_stack([np.ones(len(y)), *(terms[one] for one in model)])).fit(disp=False)

    def p(model, one):
        others = [other for other in model if other != one]
        return chi2.sf(2 * (fit([*others, one]).llf - fit(others).llf), terms[one].shape[1])

    model = []
    while True:
        inside = {one: p(model, one) for one in model}
        outside = {one: p(model, one) for one in range(len(terms)) if one not in model}
        if max(inside.values(), default=0) > leave:
            model.remove(max(inside, key=inside.get))
        elif min(outside.values(), default=1) < enter:
            model.append(min(outside, key=outside.get))
        else:
            return model


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("enter", "leave"), [(0.05, 0.1), (0.4, 0.5)])
def test_it_matches_a_plain_search_with_statsmodels(seed, enter, leave):
    x, y, blocks, _ = with_category(seed=seed)
    terms = [x[:, blocks == one][:, :2] for one in range(8)]  # The third indicator is the baseline.
    expected = [
        column for one in plain_search(terms, y, enter, leave) for column in np.flatnonzero(blocks == one)
    ]
    assert select(x, y, [StepwiseStep(enter_p=enter, leave_p=leave)], 0, blocks=blocks).tolist() == expected


def test_a_proxy_enters_first_and_leaves_once_its_parts_are_in():
    random = np.random.default_rng(0)
    parts = random.normal(size=(600, 2))
    x = scale(np.column_stack([parts.sum(axis=1) + 0.7 * random.normal(size=600), parts]))
    y = 2 * parts.sum(axis=1) + random.logistic(size=600) > 0
    assert select(x, y, [StepwiseStep(enter_p=1e-300, leave_p=1e-300)], 0).tolist() == [0]
    assert sorted(select(x, y, [StepwiseStep()], 0)) == [1, 2]


def test_a_separating_column_enters_alone_and_its_copy_stays_out():
    x, _ = planted(columns=5)
    assert select(np.hstack([x, x]), x[:, 3] > 0, [StepwiseStep()], 0).tolist() == [3]


def test_nothing_need_enter():
    assert not len(select(*planted(columns=5, effect=0), [StepwiseStep(enter_p=1e-4, at_least=0)], 0))
