from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import linregress

from radnest.features.fractal import grey_dimensions, outline_dimensions
from radnest.measuring.scan import measure
from radnest.protocol.files import load_preset
from tests.features.cases import case_of, distances

seeds = st.integers(0, 2**16)


def boxes(array, size):
    corners = product(*(range(0, side, size) for side in array.shape))
    return [array[z : z + size, y : y + size, x : x + size] for z, y, x in corners]


def test_a_solid_cube_fills_space():
    found = outline_dimensions(np.ones((64,) * 3, bool), averaged=False)
    assert [found[f"binROI3D_Db_{name}"] for name in ("D", "r2", "se", "yint")] == pytest.approx(
        [3, 1, 0, np.log(64**3)]
    )


def test_a_fractal_that_keeps_seven_octants():
    octants = np.arange(8).reshape(2, 2, 2) > 0
    mask = octants
    for _ in range(5):
        mask = np.kron(mask, octants)
    assert outline_dimensions(mask, averaged=False)["binROI3D_Db_D"] == pytest.approx(np.log2(7))


def test_the_shell_of_a_cube():
    sizes = np.array([1, 2, 4, 8])
    counts = (16 / sizes) ** 3 - (16 / sizes - 2) ** 3
    found = outline_dimensions(np.ones((16,) * 3, bool), averaged=False)
    assert found["surfROI3D_Ds_D"] == pytest.approx(linregress(-np.log(sizes), np.log(counts)).slope)


def test_averaging_removes_the_jump_between_a_16_and_a_17_cube():
    def dimensions(averaged):
        return [outline_dimensions(np.ones((n,) * 3, bool), averaged)["binROI3D_Db_D"] for n in (16, 17)]

    assert dimensions(averaged=False) == pytest.approx([3, 2.51], abs=0.005)
    assert np.ptp(dimensions(averaged=True)) < 0.03


@pytest.mark.parametrize("preset", ["recommended", "gamma-knife-consensus"])
def test_a_uniform_cube_through_the_whole_path(preset):
    mask = np.pad(np.ones((48,) * 3, bool), 4)
    found = measure(case_of(mask * np.int16(100), mask), load_preset(preset)).features
    assert found["grayROI3D_dbc_D"] == pytest.approx(3)
    assert found["gray3D_lac_nonoverlap_mean"] == pytest.approx(1)


def test_any_uniform_shape_has_lacunarity_one():
    mask = distances((21, 21, 21)) < 10.5
    rounding = np.random.default_rng(0).normal(0, 1e-13, mask.shape)
    found = grey_dimensions(70 + rounding, mask)
    assert found["gray3D_lac_nonoverlap_mean"] == pytest.approx(1)
    assert found["gray3D_lac_nonoverlap_slope_loglac_vs_log1s"] == pytest.approx(0)


@given(seeds)
def test_averaged_counts_are_the_mean_over_every_grid(seed):
    mask = np.random.default_rng(seed).random((4, 5, 3)) < 0.3
    mask[0, 0, 0] = True
    counts = [
        np.mean(
            [
                sum(box.any() for box in boxes(np.pad(mask, [(step, 0) for step in shift]), size))
                for shift in product(range(size), repeat=3)
            ]
        )
        for size in (1, 2, 3, 4)
    ]
    fit, found = linregress(-np.log([1, 2, 3, 4]), np.log(counts)), outline_dimensions(mask, averaged=True)
    assert [found["binROI3D_Db_D"], found["binROI3D_Db_yint"]] == pytest.approx([fit.slope, fit.intercept])


def test_grey_features_box_by_box():
    rng = np.random.default_rng(1)
    image, mask = rng.gamma(2, 50, (13, 9, 11)), rng.random((13, 9, 11)) < 0.7
    low, high = np.percentile(image[mask], [1, 99])
    greys = np.where(mask, np.interp(image, [low, high], [0, 255]), np.nan)
    sizes, counts, lacunarities = [2, 3, 4, 6], [], []
    for size in sizes:
        filled = [box[~np.isnan(box)] for box in boxes(greys, size) if not np.isnan(box).all()]
        height = 256 * size / 13
        counts.append(sum(box.max() // height - box.min() // height + 1 for box in filled))
        masses, weights = np.array([box.mean() + 1 for box in filled]), [len(box) for box in filled]
        lacunarities.append(np.average(masses**2, weights=weights) / np.average(masses, weights=weights) ** 2)
    expected = []
    for values in (counts, lacunarities):
        fit = linregress(-np.log(sizes), np.log(values))
        expected += [fit.slope, fit.rvalue**2, fit.stderr, fit.intercept]
    expected.insert(4, np.mean(lacunarities))
    assert list(grey_dimensions(image, mask).values()) == pytest.approx(expected)
