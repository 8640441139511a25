import numpy as np
import pytest

from radnest.stats.hosmer_lemeshow import hosmer_lemeshow


@pytest.mark.parametrize(("fitted", "key"), [(True, "p_df8"), (False, "p_df10")])
def test_it_matches_r(binary, from_r, fitted, key):
    found, expected = hosmer_lemeshow(binary["y"], binary["prob"], fitted), from_r["hosmer_lemeshow"]["prob"]
    assert (found.statistic, found.p) == pytest.approx((expected["chi2"], expected[key]))
    assert list(found.groups["observed"]) == expected["observed"]


def test_tied_probabilities_make_fewer_groups():
    found = hosmer_lemeshow(np.array([0, 0, 0, 1, 0, 1, 1, 1]), np.repeat([0.25, 0.75], 4), fitted=True)
    assert (len(found.groups), found.statistic) == (2, 0)
    assert np.isnan(found.p)
