import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from skimage.measure import points_in_poly

from radnest.errors import InputError
from radnest.imaging.outlines.canvas import Canvas
from radnest.imaging.outlines.contours import paint_contours
from radnest.imaging.volumes.scan import Scan
from tests.imaging.dicom_files import CENTRE, ball, circle, polygon_measures
from tests.imaging.scan_files import TILT, dice, grey, placed, positions

SCAN = placed(grey())
FINE = placed(np.zeros((36, 60, 60), np.uint8), (0.5, 0.5, 1.0), (-14.0, 4.0, 25.0))


def painted(polygons, image=SCAN, **options):
    canvas = Canvas(Scan(image))
    paint_contours(canvas, polygons, "GTV", **options)
    return canvas.voxels > 0


def cylinder(radius, centre=CENTRE[:2], heights=(40, 42, 44)):
    return [circle(np.array([*centre, height]), radius) for height in heights]


@given(st.integers(0, 1000), st.booleans())
def test_contours_on_slices_give_the_voxels_whose_centres_they_hold(seed, oblique):
    image = placed(grey(), direction=TILT) if oblique else SCAN
    random, expected, polygons = np.random.default_rng(seed), np.zeros(grey().shape, bool), []
    for z in range(4, 8):
        angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
        star = 13 + random.uniform(2, 11, (12, 1)) * np.column_stack([np.cos(angles), np.sin(angles)])
        expected[z] = points_in_poly(np.argwhere(~expected[0])[:, ::-1], star).reshape(expected[0].shape)
        polygons.append(np.array([image.TransformContinuousIndexToPhysicalPoint((x, y, z)) for x, y in star]))
    assert np.array_equal(painted(polygons, image), expected)


@given(st.floats(-1, 1), st.sampled_from([0.6, 1.0, 1.5, 3.0]))
def test_contours_between_slices_keep_volume_and_centroid(offset, step):
    cone = [circle(CENTRE + np.array([0.3 * h, 0, h + offset]), 7 - 0.4 * h) for h in np.arange(-6, 7, step)]
    volume, centroid = polygon_measures(cone, step)
    mask = painted(cone, FINE)
    assert mask.sum() * 0.25 == pytest.approx(volume, rel=0.04)
    assert np.linalg.norm(positions(FINE)[mask].mean(axis=0) - centroid) < 0.25


@pytest.mark.parametrize("angles", [(2, 0, 0), (25, -15, 40), (90, 0, 0), (45, 45, 0)])
def test_contours_at_an_angle_to_the_slices(angles):
    axes = Rotation.from_euler("xyz", angles, degrees=True).as_matrix()
    mask = painted([points.round(2) for points in ball(CENTRE, 9, 1.5, axes)], FINE)
    assert dice(mask, np.linalg.norm(positions(FINE) - CENTRE, axis=-1) < 9) > 0.98
    assert mask.sum() * 0.25 == pytest.approx(4 / 3 * np.pi * 9**3, rel=0.015)


def test_holes_islands_repeats_and_overlaps():
    outer, hole, island, beside = cylinder(9), cylinder(6), cylinder(3), cylinder(4, (7, 19))
    assert np.array_equal(painted(island + outer + hole), painted(outer) & ~painted(hole) | painted(island))
    assert np.array_equal(painted(outer + [points[::-1] for points in outer]), painted(outer))
    assert np.array_equal(painted(hole + beside), painted(hole) | painted(beside))
    assert np.array_equal(painted(hole + beside, overlaps_are_holes=True), painted(hole) ^ painted(beside))


def test_hole_cut_through_a_keyhole():
    pairs = zip(cylinder(9), cylinder(5), strict=True)
    keyholes = [np.vstack([outer, outer[:1], inner[:1], inner[::-1]]) for outer, inner in pairs]
    assert np.array_equal(painted(keyholes), painted(cylinder(9)) & ~painted(cylinder(5)))


def test_lesions_above_each_other_are_not_bridged():
    low, high = cylinder(5, heights=(34, 36)), cylinder(5, heights=(40, 42, 44))
    assert np.array_equal(painted(low + high), painted(low) | painted(high))
    assert np.flatnonzero(painted(low + high).any(axis=(1, 2))).tolist() == [2, 3, 5, 6, 7]


def test_contours_off_the_scan_or_askew_are_refused():
    with pytest.raises(InputError, match="43 mm outside"):
        painted(cylinder(5, heights=(100, 102)))
    with pytest.raises(InputError, match="50% of the outline"):
        painted(cylinder(5, heights=(54, 56, 58, 60)))
    with pytest.raises(InputError, match="parallel planes"):
        painted([*cylinder(5), circle(CENTRE, 5, TILT)])


@pytest.mark.parametrize("heights", [(36, 42), (36, 40), (34, 40, 42, 48), (32, 34, 40, 46, 48)])
def test_small_lesions_a_few_slices_apart_stay_apart(heights):
    mask = painted(cylinder(3, heights=heights))
    assert (30 + 2 * np.flatnonzero(mask.any(axis=(1, 2)))).tolist() == list(heights)


def test_thicker_slices_in_part_of_a_lesion_leave_no_gap():
    mask = painted(cylinder(3, heights=(32, 33, 34, 35, 38, 41, 44)), FINE)
    assert mask[7:20].any(axis=(1, 2)).all()


@pytest.mark.parametrize("direction", [None, TILT])
def test_contours_through_voxel_centres_give_the_traced_voxels(direction):
    image = placed(grey(), direction=direction)
    expected = np.zeros(grey().shape, bool)
    expected[5, 4:15, 3:16] = True
    expected[5, 7:10, 7:10] = False
    expected[6, 4:9, 3:8] = np.tri(5)
    expected[7, 4, 3:7] = expected[7, 9, 9] = True
    outer, hole = [(3, 4), (15, 4), (15, 14), (3, 14)], [(6, 6), (10, 6), (10, 10), (6, 10)]
    paths = [(5, outer), (5, hole), (6, [(3, 4), (7, 8), (3, 8)]), (7, [(3, 4), (6, 4)]), (7, [(9, 9)])]
    polygons = [np.array([positions(image)[z, y, x] for x, y in path]).round(3) for z, path in paths]
    assert np.array_equal(painted(polygons, image), expected)
