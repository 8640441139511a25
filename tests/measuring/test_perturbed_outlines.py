from dataclasses import replace

import numpy as np
import pytest

from radnest.imaging.preparation.perturbation import perturbed_masks
from radnest.measuring.perturbed_outlines import measure_perturbed_outlines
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


def test_perturbations_follow_from_the_content_and_the_seed_not_from_how_it_is_stored():
    protocol, (voxels, mask, spacing) = Protocol().changed(SMOOTH), head()
    flipped = case_of(voxels[:, :, ::-1], mask[:, :, ::-1], spacing, np.diag([-1, 1, 1]))
    patch, other = (prepare(case, protocol).patch for case in (case_of(voxels, mask, spacing), flipped))
    found = measure_perturbed_outlines({"": patch}, protocol, 2)
    assert all(0.75 < one.dice < 0.97 for one in found)
    assert found[1].features == pytest.approx(
        measure_perturbed_outlines({"": other}, protocol, 2)[1].features
    )
    assert found[0].dice != measure_perturbed_outlines({"": patch}, protocol.changed({"seed": 1}), 1)[0].dice


def test_a_tiny_outline_that_shrinks_away_has_no_features():
    protocol = load_preset("recommended").changed(SMOOTH | {"robustness.border_mm": 2})
    prepared = prepare(case_of(head(spacing=(1, 1, 1))[0], distances((24, 64, 60)) < 1.8), protocol)
    found = [one.features for one in measure_perturbed_outlines({"": prepared.patch}, protocol, 6)]
    assert {len(features) for features in found} == {0, len(extract(prepared, protocol).features)}
