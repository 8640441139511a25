import numpy as np
import pandas as pd
from scipy.stats import fisher_exact

from radnest.report.characteristics import characteristics

GROUPS = {"A": pd.RangeIndex(10), "B": pd.RangeIndex(10, 20)}


def lines(values, groups=GROUPS):
    table = characteristics({"x": pd.Series(values)}, groups, with_tests=True)
    return {line[0]: line[1:] for line in table.to_numpy().tolist()}


def test_shares_are_of_those_recorded():
    p = fisher_exact([[6, 2], [1, 9]]).pvalue
    assert lines([1] * 6 + [0] * 2 + [np.nan] * 2 + [1] + [0] * 9) == {
        "x: yes": ["6 (75%)", "1 (10%)", f"{p:.3f}"],
        "x: not recorded": ["2", "0", ""],
    }


def test_a_rare_category_is_not_named():
    assert list(lines(["clinic"] * 19 + ["Dr Who's own patient"])) == ["x: clinic", "x: rarer values"]


def test_a_tiny_groups_values_are_not_shown():
    groups = {"A": pd.RangeIndex(18), "B": pd.RangeIndex(18, 20)}
    assert lines(np.arange(20) + 0.5, groups)["x"][:2] == ["9.0 (4.8 to 13.2)", "–"]
