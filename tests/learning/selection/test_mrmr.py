import numpy as np
import pytest
from scipy.stats import rankdata
from sklearn.metrics import normalized_mutual_info_score

from radnest.learning.selection.mrmr import information_mrmr, mrmr
from tests.learning.selection.references import reference_mrmr
from tests.learning.selection.tables import planted, public


def test_picks_match_mrmr_selection_in_order():
    x, y = planted(columns=40)
    assert mrmr(x, y, 20).tolist() == reference_mrmr(x, y, 20)


@pytest.mark.parametrize("name", ["Meningioma-SEG-CLASS", "WORC-Lipo"])
def test_picks_match_mrmr_selection_on_real_tables(shared, name):
    x, y = public(shared, name, 100)
    assert mrmr(x, y, 20).tolist() == reference_mrmr(x, y, 20)


def test_information_variant_matches_a_plain_search_with_scikit_learn():
    x, y = planted(columns=20)
    binned = ((rankdata(x, axis=0) - 0.5) * 5 // len(y)).astype(int).T
    relevance = [normalized_mutual_info_score(column, y) for column in binned]
    expected = [int(np.argmax(relevance))]

    def score(one):
        return relevance[one] / np.mean(
            [normalized_mutual_info_score(binned[one], binned[s]) for s in expected]
        )

    while len(expected) < 8:
        expected.append(max((one for one in range(20) if one not in expected), key=score))
    assert information_mrmr(x, y, 8, 5).tolist() == expected


def test_information_variant_sees_a_u_shape():
    x = np.random.default_rng(0).normal(size=(200, 10))
    assert information_mrmr(x, (np.abs(x[:, 7]) > 1) * 1, 1, 5).tolist() == [7]


def test_constants_are_never_picked_and_a_copy_is_not_second():
    x, y = planted(columns=5)
    x = np.column_stack([x, x, np.full(len(y), 0.1)])
    for picked in mrmr(x, y, 20), information_mrmr(x, y, 20, 5):
        assert sorted(picked) == list(range(10))
        assert picked[1] != picked[0] + 5
