import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.feature_selection import f_classif

from radnest.learning.selection.screening import p_values
from radnest.learning.selection.steps import select
from radnest.learning.selection.table import SelectionTable
from radnest.protocol.selection import PruningStep, ScreeningStep
from tests.learning.selection.tables import planted, with_category

REFERENCES = {
    "mann_whitney": lambda column, y: stats.mannwhitneyu(column[y == 0], column[y == 1]).pvalue,
    "t_test": lambda column, y: stats.ttest_ind(column[y == 0], column[y == 1]).pvalue,
    "f_test": lambda column, y: f_classif(column[:, None], y)[1][0],
}


@pytest.mark.parametrize("test", REFERENCES)
def test_screening_keeps_the_significant_columns_by_p_value(test):
    x, y = planted()
    x = x.round(1)
    expected = np.array([REFERENCES[test](column, y) for column in x.T])
    assert p_values(SelectionTable.checked(x, y, 0), test) == pytest.approx(expected, rel=1e-8)
    kept = select(x, y, [ScreeningStep(method=test, max_p=0.2)], 0)
    assert kept.tolist() == np.argsort(expected)[: (expected <= 0.2).sum()].tolist()


@pytest.mark.parametrize("columns", [[6, 7, 8], [7, 8], [7]])
def test_categories_get_one_chi_squared_test_however_they_are_encoded(columns):
    x, y, blocks, categories = with_category()
    counts = pd.crosstab(categories[0] if len(columns) > 1 else categories[0] == 1, y)
    found = p_values(SelectionTable.checked(x[:, columns], y, 0, blocks=blocks[columns]), "mann_whitney")
    assert found == pytest.approx(stats.chi2_contingency(counts, correction=False).pvalue, rel=1e-8, abs=0)


@pytest.mark.parametrize("at_least", [0, 1, 3])
def test_when_nothing_is_significant(at_least):
    step = ScreeningStep(method="t_test", max_p=1e-9, at_least=at_least)
    assert len(select(*planted(effect=0), [step, step], 0)) == at_least


@pytest.mark.parametrize("method", ["spearman", "pearson"])
def test_pruning_drops_the_larger_p_value(method):
    x, y = planted()
    x = np.hstack([x, np.exp(3 * x[:, :5] + x[:, 5:10] / 2)])
    alike = pd.DataFrame(x).corr(method).abs().to_numpy() > 0.6
    expected = []
    for column in np.argsort([REFERENCES["mann_whitney"](column, y) for column in x.T], kind="stable"):
        if not alike[column, expected].any():
            expected.append(column)
    assert select(x, y, [PruningStep(method=method, max_correlation=0.6)], 0).tolist() == expected
