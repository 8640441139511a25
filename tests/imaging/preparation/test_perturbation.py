import numpy as np
import pytest
from scipy import ndimage

from radnest.imaging.preparation.perturbation import perturbed_masks
from tests.features.cases import distances


def test_a_balls_border_moves_by_the_stated_distance_outward_inward_and_neither():
    spacing = np.array([0.5, 0.5, 0.5])
    radius = distances((84, 84, 84), spacing)
    shifts = []
    for other in perturbed_masks(radius < 15, spacing, 1, [3], 12):
        shifts.append(radius[other & ~ndimage.binary_erosion(other)] + 0.22 - 15)
        assert ndimage.label(other, np.ones((3, 3, 3)))[1] == 1
    means = np.reshape([shift.mean() for shift in shifts], (4, 3)).mean(axis=0)
    assert means == pytest.approx([0.6, -0.6, 0], abs=0.2)
    assert np.sqrt(np.mean(np.concatenate(shifts) ** 2)) == pytest.approx(1, abs=0.15)


def test_one_seed_gives_the_same_outline_on_a_coarser_grid():
    fine, coarse = (
        next(perturbed_masks(distances((side,) * 3, (step,) * 3) < 12, np.full(3, step), 2, [1], 1))
        for side, step in ((81, 0.5), (41, 1.0))
    )
    drawn = distances((41,) * 3) < 12
    assert (fine[::2, ::2, ::2] != coarse).sum() < 0.3 * (drawn != coarse).sum()


def test_an_outline_on_one_slice_stays_there_without_holes():
    mask = distances((9, 50, 50)) < 15
    mask[np.arange(9) != 4] = False
    for other in perturbed_masks(mask, np.ones(3), 1, [0], 3):
        assert other[4].sum() == other.sum() and (other != mask).any()
        assert np.array_equal(ndimage.binary_fill_holes(other[4]), other[4])
