import numpy as np
from sklearn.neighbors import NearestNeighbors

from radnest.learning.transforms.smote import smote

RANDOM = np.random.default_rng(0)
X, Y = RANDOM.normal(size=(60, 4)), (np.arange(60) < 14).astype(int)


def test_new_rows_lie_between_a_rare_row_and_one_of_its_five_nearest_kin():
    x, y, source = smote(X, Y, seed=1)
    assert np.bincount(y).tolist() == [46, 46]
    assert (x[:60] == X).all()
    nearest = NearestNeighbors(n_neighbors=5).fit(X[:14]).kneighbors(return_distance=False)
    for row, start in zip(x[60:], source[60:], strict=True):
        steps = (row - X[start]) / (X[nearest[start]] - X[start])
        assert ((np.ptp(steps, axis=1) < 1e-9) & (steps[:, 0] >= 0) & (steps[:, 0] <= 1)).any()


def test_categories_stay_whole():
    coded = np.column_stack([X, np.eye(3)[RANDOM.integers(3, size=60)]])
    x = smote(coded, 1 - Y, seed=1, categorical=np.arange(7) >= 4).x
    assert len(x) == 92
    assert set(x[:, 4:].ravel()) == {0, 1}
    assert (x[:, 4:].sum(axis=1) == 1).all()


def test_balanced_classes_and_a_lone_row_are_left_alone():
    assert len(smote(X[:28], Y[:28], seed=0).y) == 28
    assert len(smote(X[13:], Y[13:], seed=0).y) == 47
    assert len(smote(X[12:], Y[12:], seed=0).y) == 92
