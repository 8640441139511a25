import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from radnest.learning.validation.folds import draw_folds


@given(st.integers(5, 40), st.integers(5, 40), st.integers(2, 5), st.integers(0, 99))
def test_classes_and_sizes_are_as_even_as_can_be(events, others, count, seed):
    y = np.repeat([1, 0], [events, others])
    folds = draw_folds(y, np.arange(len(y)), count, np.random.default_rng(seed))
    assert all(
        np.ptp(np.bincount(part, minlength=count)) <= 1 for part in (folds, folds[y == 0], folds[y == 1])
    )


@given(st.integers(0, 1000))
def test_a_patients_rows_share_a_fold_and_every_fold_has_both_classes(seed):
    random = np.random.default_rng(seed)
    patients = np.arange(30).repeat(random.geometric(0.3, 30))
    y = ((patients < 7) & (random.random(len(patients)) < 0.7)).astype(int)
    y[np.unique(patients, return_index=True)[1][:7]] = 1
    folds = draw_folds(y, patients, 5, random)
    assert len(set(zip(patients, folds, strict=True))) == 30
    assert len(set(zip(y, folds, strict=True))) == 10
