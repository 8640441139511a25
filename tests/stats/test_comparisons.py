import numpy as np
import pandas as pd
import pytest
from scipy import stats

from radnest.stats.comparisons import compare_groups, fisher

pytestmark = pytest.mark.filterwarnings("error")
BELL = stats.norm.ppf(np.linspace(0.02, 0.98, 30))
GROUPS = np.repeat(["a", "b"], 30)


def test_each_kind_of_variable_gets_its_test():
    grade = np.repeat([0, 1, 2, 0, 1, 2], [15, 10, 5, 5, 10, 15])
    variables = {
        "age": np.r_[BELL, 2 * BELL + 1],
        "volume": np.exp(2 * np.r_[BELL, BELL + 1]),
        "sex": np.repeat(list("fmfm"), [20, 10, 12, 18]),
        "rare": np.arange(60) < 4,
        "grade": pd.Categorical.from_codes(grade, ["none", "mild", "marked"], ordered=True),
    }
    found = compare_groups(pd.DataFrame(variables), GROUPS)
    expected = {
        "Welch's t": stats.ttest_ind(BELL, 2 * BELL + 1, equal_var=False).pvalue,
        "Mann-Whitney": stats.mannwhitneyu(BELL, BELL + 1).pvalue,
        "chi-squared": stats.chi2.sf(60 * (20 * 18 - 10 * 12) ** 2 / (30 * 30 * 32 * 28), 1),
        "Fisher's exact": 2 * stats.hypergeom.pmf(4, 60, 30, 4),
        "Kruskal-Wallis": stats.kruskal(grade[:30], grade[30:]).pvalue,
    }
    assert dict(zip(found["test"], found["p"], strict=True)) == pytest.approx(expected)
    assert list(found.loc[found["variable"] == "grade", "count"]) == [15, 5, 10, 10, 5, 15]


def test_three_groups_get_an_analysis_of_variance():
    found = compare_groups(pd.DataFrame({"age": np.r_[BELL, BELL, BELL + 1]}), np.repeat([1, 2, 3], 30))
    assert found["p"][0] == pytest.approx(stats.f_oneway(BELL, BELL, BELL + 1).pvalue)


def test_nothing_to_compare_gives_no_p_and_missing_values_are_counted():
    variables = pd.DataFrame({"dose": 12.0, "site": "x", "ki67": np.r_[BELL, [np.nan] * 30], "none": None})
    found = compare_groups(variables, GROUPS)
    assert found["p"].isna().all()
    assert list(found.loc[found["variable"] == "ki67", "missing"]) == [0, 30]


def test_the_simulated_fisher_test_is_near_the_enumerated_one():
    sizes, seen = [6, 5, 4], [5, 1, 1]
    law = stats.multivariate_hypergeom(sizes, sum(seen))
    chances = law.pmf([row for row in np.ndindex(7, 6, 5) if sum(row) == sum(seen)])
    expected = chances[chances <= law.pmf(seen) * (1 + 1e-9)].sum()
    assert fisher(np.c_[seen, np.subtract(sizes, seen)]).p == pytest.approx(expected, abs=0.01)
