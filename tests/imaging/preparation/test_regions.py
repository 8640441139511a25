from dataclasses import replace

import numpy as np
import pytest

from radnest.errors import InputError
from radnest.measuring.scan import measure, prepare
from radnest.protocol.files import load_preset
from tests.features.cases import case_of, distances, head

SPACING = (2, 0.5, 0.5)
RADIUS = distances((24, 96, 96), SPACING)
VOXELS = 500 + np.random.default_rng(0).normal(0, 20, RADIUS.shape) - 5 * RADIUS


def with_regions(*regions):
    return load_preset("recommended").changed({"preparation.regions": regions})


def volume(region):
    return region.mask.sum() * np.prod(region.spacing)


def shell(inner, outer):
    return 4 / 3 * np.pi * (outer**3 - inner**3)


def test_rim_and_edge_are_in_millimetres():
    regions = prepare(case_of(VOXELS, RADIUS <= 12, SPACING), with_regions("rim", "edge")).regions
    assert volume(regions["rim"]) == pytest.approx(shell(12, 17), rel=0.08)
    assert volume(regions["edge"]) == pytest.approx(shell(10, 15), rel=0.12)
    assert (
        regions["rim"].image[regions["rim"].mask].mean() < regions["edge"].image[regions["edge"].mask].mean()
    )


def test_a_brain_mask_clips_the_rim():
    case, half = case_of(VOXELS, RADIUS <= 12, SPACING), np.zeros(RADIUS.shape, bool)
    half[:, :, :48] = True
    whole = prepare(case, with_regions("rim")).regions["rim"]
    clipped = prepare(replace(case, brain=case_of(VOXELS, half, SPACING).mask), with_regions("rim")).regions[
        "rim"
    ]
    assert volume(clipped) == pytest.approx(volume(whole) / 2, rel=0.03)


def test_a_rim_wholly_outside_the_brain_is_refused():
    case = case_of(VOXELS, RADIUS <= 12, SPACING)
    with pytest.raises(InputError, match="the rim has 0 voxels"):
        prepare(replace(case, brain=case.mask), with_regions("rim"))


def test_an_edited_rim_is_measured_as_drawn():
    drawn = case_of(VOXELS, (RADIUS > 13) & (RADIUS < 16), SPACING)
    found = measure(
        replace(case_of(VOXELS, RADIUS <= 12, SPACING), rim=drawn.mask), with_regions("rim")
    ).features
    expected = measure(drawn, with_regions("tumour")).features
    assert found == {f"rim_{name}": value for name, value in expected.items()}


def test_the_rim_stops_at_the_scans_edge():
    whole = prepare(case_of(VOXELS, RADIUS <= 12, SPACING), with_regions("rim")).regions["rim"]
    half = prepare(case_of(VOXELS[12:], RADIUS[12:] <= 12, SPACING), with_regions("rim")).regions["rim"]
    assert volume(half) == pytest.approx(volume(whole) / 2, rel=0.01)


def test_further_regions_leave_the_tumours_features_alone():
    case, filters = case_of(*head()), {"extraction.filters": ["original", "square"]}
    alone = measure(case, with_regions("tumour").changed(filters)).features
    together = measure(case, with_regions("tumour", "rim", "edge", "2d").changed(filters)).features
    assert {name: together[name] for name in alone} == alone
    assert len(together) == 3 * len(alone) + 9 + 2 * 93


@pytest.mark.parametrize("thick_axis", range(3))
def test_the_largest_slice_lies_in_the_plane_of_thick_slices(thick_axis):
    mask = np.zeros(RADIUS.shape, bool)
    mask[9:14, 40:50, 40:50] = mask[10, 30:60, 30:50] = True
    spacing = np.insert([0.5, 0.5], thick_axis, 2)
    case = case_of(np.moveaxis(VOXELS, 0, thick_axis), np.moveaxis(mask, 0, thick_axis), spacing)
    found = measure(case, with_regions("2d")).features
    assert found["2d_original_shape2D_PixelSurface"] == 15 * 10
    assert found == pytest.approx(measure(case_of(VOXELS, mask, SPACING), with_regions("2d")).features)


def test_a_one_slice_outline_needs_a_2d_protocol():
    mask = np.zeros(RADIUS.shape, bool)
    mask[10, 30:60, 30:50] = True
    case = case_of(VOXELS, mask, SPACING)
    assert with_regions("2d").preparation.allows_one_slice
    assert measure(case, with_regions("2d")).features["2d_original_shape2D_PixelSurface"] == 150
    with pytest.raises(InputError, match="600 voxels, all on one slice"):
        measure(case, with_regions("tumour"))
