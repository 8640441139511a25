import pytest
from scipy.stats import binomtest

from radnest.stats.intervals import exact_interval, wilson_interval


def test_exact_matches_r(from_r):
    for case in from_r["clopper_pearson"]:
        assert exact_interval(case["k"], case["n"])[1:] == pytest.approx(
            (case["lo95"], case["hi95"]), rel=1e-9
        )


@pytest.mark.parametrize("hits", [0, 1, 17, 30])
def test_wilson_matches_scipy(hits):
    assert wilson_interval(hits / 30, 30)[1:] == pytest.approx(
        binomtest(hits, 30).proportion_ci(method="wilson")
    )
