import numpy as np
import pytest
from scipy import stats

from radnest.stats.comparisons import chi_squared_test, compare_samples, fisher_test, kruskal_wallis

pytestmark = pytest.mark.filterwarnings("error")
BELL = stats.norm.ppf(np.linspace(0.02, 0.98, 30))


def test_measurements_are_compared_by_ranks_unless_they_look_normal():
    pairs = [(BELL, 2 * BELL + 1), (np.exp(2 * BELL), np.exp(2 * BELL + 2)), (BELL, BELL, BELL + 1)]
    expected = {
        "Welch's t": stats.ttest_ind(BELL, 2 * BELL + 1, equal_var=False).pvalue,
        "Mann-Whitney": stats.mannwhitneyu(BELL, BELL + 1).pvalue,
        "ANOVA": stats.f_oneway(BELL, BELL, BELL + 1).pvalue,
    }
    assert {found.test: found.p for found in map(compare_samples, pairs)} == pytest.approx(expected)


def test_counts_match_their_formulas():
    statistic = 60 * (20 * 18 - 10 * 12) ** 2 / (30 * 30 * 32 * 28)
    assert chi_squared_test([[20, 12], [10, 18]]).p == pytest.approx(stats.chi2.sf(statistic, 1))
    assert fisher_test([[4, 0], [26, 30]]).p == pytest.approx(2 * stats.hypergeom.pmf(4, 60, 30, 4))
    grades = np.repeat([0, 1, 2], [15, 10, 5]), np.repeat([0, 1, 2], [5, 10, 15])
    assert kruskal_wallis([[15, 5], [10, 10], [5, 15]]).p == pytest.approx(stats.kruskal(*grades).pvalue)


@pytest.mark.parametrize("samples", [([12.0] * 9, [12.0] * 9), (BELL, []), ([], [])])
def test_nothing_to_compare_gives_no_p(samples):
    assert np.isnan(compare_samples(samples).p)


def test_the_simulated_fisher_test_is_near_the_enumerated_one():
    sizes, seen = [6, 5, 4], [5, 1, 1]
    law = stats.multivariate_hypergeom(sizes, sum(seen))
    chances = law.pmf([row for row in np.ndindex(7, 6, 5) if sum(row) == sum(seen)])
    expected = chances[chances <= law.pmf(seen) * (1 + 1e-9)].sum()
    assert fisher_test(np.c_[seen, np.subtract(sizes, seen)]).p == pytest.approx(expected, abs=0.01)
