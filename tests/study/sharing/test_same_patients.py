import numpy as np
import pandas as pd
import pytest

from radnest.study.sharing.same_patients import find_overlap


def measurements(seed, rows=100, columns=12):
    values = np.random.default_rng(seed).lognormal(size=(rows, columns)) * np.geomspace(0.1, 1e4, columns)
    return pd.DataFrame(values, [f"{seed}-{row}" for row in range(rows)]).add_prefix("x")


def clinical(seed, rows=100):
    random = np.random.default_rng(seed)
    columns = {
        "age": random.normal(60, 10, rows).round(),
        "sex": random.choice(["female", "male"], rows),
        "grade": random.integers(1, 4, rows),
    }
    return pd.DataFrame(columns, [str(row) for row in range(1, rows + 1)])


DISGUISES = {
    "none": lambda rows: rows,
    "two decimals": lambda rows: rows.round(2),
    "three digits": lambda rows: rows.map(lambda value: float(f"{value:.3g}")),
    "measured anew": lambda rows: rows * 1.001,
    "a corrected and an emptied cell": lambda rows: rows.assign(x3=7.0, x5=np.nan),
}


@pytest.mark.parametrize("disguise", DISGUISES)
def test_shared_rows_are_found_by_their_values(disguise):
    earlier = measurements(0)
    shared = earlier.iloc[[5, 50, 77]].set_axis(["a", "b", "c"])
    overlap = find_overlap(DISGUISES[disguise](pd.concat([measurements(1), shared])), earlier, {})
    assert list(overlap.rows) == ["a", "b", "c"]
    assert not overlap.is_mostly_copied


@pytest.mark.parametrize("columns", [["age", "sex", "grade"], ["sex", "grade"], ["age"], ["sex"]])
def test_two_hospitals_that_both_count_from_one_share_nobody(columns):
    for seed in range(1, 21):
        new = clinical(seed)[columns].sort_values(columns).set_axis(clinical(0).index)
        earlier = clinical(0)[columns].sort_values(columns).set_axis(new.index)
        overlap = find_overlap(new, earlier, {})
        assert overlap.rows.empty and not overlap.is_mostly_copied
        overlap = find_overlap(new, earlier, dict(zip(new.index, new.index, strict=True)))
        assert overlap.rows.empty and not overlap.is_mostly_copied


def test_coarse_values_confirm_equal_ids():
    earlier = clinical(0)
    new = pd.concat([clinical(1).add_prefix("N", axis=0), earlier.loc[["7", "8"]]])
    assert list(find_overlap(new, earlier, {"7": "7", "8": "8"}).rows) == ["7", "8"]


def test_a_renamed_copy_with_coarse_values_is_known_as_a_whole():
    earlier = clinical(0)
    overlap = find_overlap(earlier.iloc[::-1].add_prefix("N", axis=0), earlier, {})
    assert overlap.rows.empty and overlap.is_mostly_copied
