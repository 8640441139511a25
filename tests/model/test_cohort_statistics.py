import numpy as np
import pandas as pd
import pytest

from radnest.model.cohort_statistics import CohortStatistics
from radnest.study.sharing.own_cohort import TOO_CLOSE


def cohort(seed, columns=12, rows=120):
    random = np.random.default_rng(seed)
    outcome = (random.random(rows) < 0.4).astype(int)
    values = np.exp(random.normal(size=(rows, columns)) / 2 + outcome[:, None] / 4)
    return pd.DataFrame(values).add_prefix("x").assign(y=outcome)


def standardised(table):
    return ((table - table.mean()) / table.std()).assign(y=table["y"])


def parts(table):
    return table.drop(columns="y"), table["y"].to_numpy(), np.arange(len(table))


def is_refused(own, offered):
    return CohortStatistics.of(*parts(own)).chance_of_being_so_close(*parts(offered)) < TOO_CLOSE


@pytest.mark.parametrize("columns", [2, 3, 12])
def test_the_own_cohort_is_known_in_any_disguise(columns):
    own = cohort(0, columns)
    assert is_refused(own, own.iloc[::-1].round(2))
    assert is_refused(own, standardised(own))
    assert is_refused(own, own.head(102))
    assert is_refused(own, pd.concat([own, cohort(1, columns, rows=12)]))


@pytest.mark.parametrize("columns", [1, 2, 12])
@pytest.mark.parametrize(
    "published",
    [lambda table: table, standardised, lambda table: table.rank().assign(y=table["y"]), np.round],
    ids=["as measured", "z-scored", "ranked", "coarse"],
)
def test_other_patients_of_the_same_population_pass(columns, published):
    for seed in range(1, 4):
        assert not is_refused(published(cohort(0, columns)), published(cohort(seed, columns)))


def test_it_holds_a_few_rounded_correlations_and_none_of_a_small_cohort():
    own = cohort(0, columns=200)
    statistics = CohortStatistics.of(*parts(own))
    first_column, _ = statistics.terms[0]
    assert len(statistics.correlations) == 45
    assert statistics.correlations[0] == round(own[first_column].corr(own["y"], method="spearman"), 2)
    assert CohortStatistics.of(*parts(own.head(19))) is None
