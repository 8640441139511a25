import numpy as np
import pytest

from radnest.cohort.patients.likeness import RankedRows, find_twins


def independent(random):
    return random.normal(size=(100, 8)).round(3)


def correlated(random):
    return np.exp(
        random.normal(size=(200, 2)) @ random.normal(size=(2, 40)) + 0.15 * random.normal(size=(200, 40))
    )


def coarse(random):
    doses = random.choice([12, 13, 14, 15, 16, 18], 300)
    return np.c_[random.integers(35, 80, 300), doses, random.lognormal(1, 0.8, 300).round(1), doses * 2]


def twins_in(values):
    return find_twins(RankedRows.of(list(values.T), len(values)))


@pytest.mark.parametrize("make", [independent, correlated, coarse])
def test_strangers_are_not_twins(make):
    assert [seed for seed in range(40) if twins_in(make(np.random.default_rng(seed)))] == []


@pytest.mark.parametrize("make", [independent, correlated])
@pytest.mark.parametrize("seed", range(3))
def test_copies_are_found_in_any_order_and_on_any_scale(make, seed):
    random = np.random.default_rng(seed)
    values = make(random)
    whose = random.permutation([*range(len(values)), *range(10)])
    pairs = twins_in(values[whose] * random.lognormal(0, 5, values.shape[1]))
    assert sorted((whose[one], whose[other]) for one, other in pairs) == [(n, n) for n in range(10)]
