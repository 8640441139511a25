import numpy as np
import pytest

from radnest.learning.selection.table import SelectionTable
from tests.learning.selection.tables import planted


def test_folds_cover_every_row_once_and_keep_patients_together():
    groups = np.array([f"P{row % 40}" for row in range(120)], dtype=object)
    folds = SelectionTable.checked(*planted(), 0, groups).held_out(5)
    assert (np.sum(folds, axis=0) == 1).all()
    assert not any(set(groups[mask]) & set(groups[~mask]) for mask in folds)


def test_no_fold_trains_on_one_class():
    y = np.arange(20) == 3
    folds = SelectionTable.checked(np.ones((20, 1)), y, 0).held_out(5)
    assert [mask[3] for mask in folds] == [False] * 4


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"x": np.full((4, 2), np.nan)}, "missing values"),
        ({"y": [0, 1, 0]}, "each row"),
        ({"y": [1, 1, 1, 1]}, "two classes"),
        ({"y": [1, 2, 1, 2]}, "two classes"),
        ({"groups": [1]}, "4 group or block labels"),
        ({"blocks": [1]}, "2 group or block labels"),
    ],
)
def test_arrays_that_do_not_fit_are_refused(change, message):
    with pytest.raises(ValueError, match=message):
        SelectionTable.checked(**{"x": np.ones((4, 2)), "y": [0, 1, 0, 1], "seed": 0, **change})
