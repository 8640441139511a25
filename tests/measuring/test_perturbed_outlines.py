from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

from radnest.imaging.preparation.perturbation import perturbed_masks
from radnest.measuring.perturbed_outlines import perturbations
from radnest.measuring.scan import extract, features_of_patch, measure, prepare
from radnest.protocol import Protocol, load_preset
from tests.features.cases import case_of, distances, head

SMOOTH = {"extraction.classes": ["shape", "firstorder"], "extraction.filters": ["original", "log"]}
SMOOTH["extraction.log_sigmas_mm"] = [2]


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"preparation.grid_anchor": "scan", "preparation.regions": ["tumour", "rim", "2d"]},
        {"preparation.rescale_to": 255, "preparation.rescale_within_mm": 5, "preparation.regions": ["edge"]},
        {"preparation.spacing_mm": None, "preparation.padding": None},
    ],
    ids=str,
)
def test_the_patch_gives_what_the_whole_scan_gives_for_another_outline(changes):
    protocol = Protocol().changed(SMOOTH | changes)
    voxels, mask, spacing = head(shape=(36, 96, 96), radius=7)
    patch = prepare(case_of(voxels, mask, spacing), protocol).patch
    assert patch.scan.size < voxels.size / 2 or protocol.preparation.padding is None
    here = tuple(slice(at, at + size) for at, size in zip(patch.corner, patch.scan.shape, strict=True))
    other = mask.copy()
    other[here] = next(perturbed_masks(patch.tumour, patch.spacing, 1.5, [0], 1))
    assert (other != mask).sum() > 100
    expected = measure(case_of(voxels, other, spacing), protocol).features
    found = features_of_patch(replace(patch, tumour=other[here]), protocol)
    assert found == pytest.approx(expected, rel=2e-3, abs=2e-3)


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


def test_perturbations_follow_from_the_content_and_the_seed_not_from_how_it_is_stored():
    protocol, (voxels, mask, spacing) = Protocol().changed(SMOOTH), head()
    flipped = case_of(voxels[:, :, ::-1], mask[:, :, ::-1], spacing, np.diag([-1, 1, 1]))
    patch, other = (prepare(case, protocol).patch for case in (case_of(voxels, mask, spacing), flipped))
    found = perturbations({"": patch}, protocol, 2)
    assert all(0.75 < one.dice < 0.97 for one in found)
    assert found[1].features == pytest.approx(perturbations({"": other}, protocol, 2)[1].features)
    assert found[0].dice != perturbations({"": patch}, protocol.changed({"seed": 1}), 1)[0].dice


def test_a_tiny_outline_that_shrinks_away_has_no_features():
    protocol = load_preset("recommended").changed(SMOOTH | {"robustness.border_mm": 2})
    prepared = prepare(case_of(head(spacing=(1, 1, 1))[0], distances((24, 64, 60)) < 1.8), protocol)
    found = [one.features for one in perturbations({"": prepared.patch}, protocol, 6)]
    assert {len(features) for features in found} == {0, len(extract(prepared, protocol).features)}
