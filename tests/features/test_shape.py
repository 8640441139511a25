import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from radnest.features.shape import Surface, shape_2d_features, shape_3d_features, shape_features
from radnest.region import bounding_box
from tests.features.cases import distances


def ball(radius):
    mask = distances((40, 40, 40), centre=(19.2, 19.6, 20.1)) <= radius
    return mask[bounding_box(mask)]


def test_a_ball_of_ten_cubic_centimetres():
    radius = (10_000 * 3 / 4 / np.pi) ** (1 / 3)
    found = shape_3d_features(Surface(ball(radius), (1, 1, 1)))
    assert 1 < found["roughness"] < 1.1
    assert 1 < found["radius_max_min_ratio"] < 1.1
    assert 0.93 < found["solidity"] <= 1
    assert found["volume_mm3"] == pytest.approx(10_000, rel=0.01)
    assert found["equivalent_diameter_mm"] == pytest.approx(2 * radius, rel=0.01)
    assert found["radius_mean_mm"] == pytest.approx(radius, rel=0.01)
    assert found["convex_area_mm2"] == pytest.approx(4 * np.pi * radius**2, rel=0.05)
    assert found["extent"] == pytest.approx(np.pi / 6, rel=0.05)


def test_a_box_is_convex_in_any_voxel_size():
    found = shape_3d_features(Surface(np.ones((5, 10, 20), bool), (4, 1, 0.5)))
    assert [found[name] for name in ("solidity", "roughness", "extent")] == pytest.approx([1, 1, 1])
    assert found["volume_mm3"] == 2000


def test_radii_are_those_of_the_largest_lesion():
    alone = np.pad(ball(8), (0, 10))
    with_satellite = alone.copy()
    with_satellite[-3:, -3:, -3:] = True
    one, two = (shape_3d_features(Surface(mask, (1, 1, 1))) for mask in (alone, with_satellite))
    assert two["radius_max_mm"] == pytest.approx(one["radius_max_mm"])
    assert two["solidity"] < one["solidity"] - 0.1


@given(st.integers(0, 2**16))
def test_diameters_equal_a_search_of_all_pairs(seed):
    mask = np.random.default_rng(seed).random((5, 6, 7)) < 0.15
    mask[2, 3, 3:5] = True
    surface = Surface(mask, (2.5, 0.7, 1.1))
    points, found = surface.vertices, shape_features(surface)
    assert found["Maximum3DDiameter"] == pytest.approx(pdist(points).max())
    for axis, name in enumerate(("Slice", "Column", "Row")):
        coplanar = pdist(points[:, [axis]]) == 0
        assert found[f"Maximum2DDiameter{name}"] == pytest.approx(pdist(points)[coplanar].max())


def test_a_rectangle_with_its_corners_cut():
    found = shape_2d_features(np.ones((4, 10), bool), np.array([2.0, 0.5]))
    assert found["MeshSurface"] == pytest.approx(8 * 5 - 0.5)
    assert found["Perimeter"] == pytest.approx(2 * (3 * 2 + 9 * 0.5) + 4 * np.hypot(1, 0.25))
