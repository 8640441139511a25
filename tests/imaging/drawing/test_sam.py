"""Suggested outlines with the real network, on synthetic and public tumours."""

import numpy as np
import pytest
import SimpleITK as sitk

import radnest
from benchmarks.suggested_outlines import dice, loosened, ovals, read_tumour, tight_boxes
from radnest.imaging.drawing.sam import load_network
from tests.imaging.drawing.network import needs_the_extra

pytestmark = [needs_the_extra, pytest.mark.slow]


def wedge():
    """Give an outline on two slices that is far from an oval, and differs from its mirror images."""
    _, y, x = np.mgrid[:4, :60, :80]
    outline = (x >= 20) & (y >= 12) & ((x - 20) / 44 + (y - 12) / 30 <= 1)
    outline[[0, 3]] = False
    return outline


def scan_of(outline, background=100, tumour=180):
    noise = np.random.default_rng(0).normal(0, abs(tumour - background) / 12, outline.shape)
    return np.where(outline, tumour, background) + noise


def suggested(voxels, boxes):
    return sitk.GetArrayFromImage(radnest.suggest_outline(sitk.GetImageFromArray(voxels), boxes)) > 0


@pytest.mark.parametrize(
    ("axis", "background", "tumour"), [(2, 300, 150), (1, -850, 40), (0, 0.4, 6)], ids=["MR", "CT", "PET"]
)
def test_the_outline_follows_the_scan_across_any_axis_of_an_oblique_grid(axis, background, tumour):
    outline = wedge()
    image = sitk.GetImageFromArray(np.moveaxis(scan_of(outline, background, tumour), 0, 2 - axis))
    image.SetSpacing((0.5, 1.2, 4))
    image.SetOrigin((-30, 12, 7))
    image.SetDirection((-0.8, 0.6, 0, 0.6, 0.8, 0, 0, 0, 1))
    shown = []

    def bar(items, desc):
        shown.append((len(items), desc))
        return items

    mask = radnest.suggest_outline(image, tight_boxes(outline), axis, bar)
    assert mask.GetPixelID() == sitk.sitkUInt8
    assert mask.IsSameImageGeometryAs(image)
    found = np.moveaxis(sitk.GetArrayFromImage(mask), 2 - axis, 0)
    assert set(np.unique(found)) == {0, 1}
    assert dice(found > 0, outline) > 0.9
    assert dice(ovals(tight_boxes(outline), outline.shape, (1, 1, 1)), outline) < 0.7
    assert shown == [(4, "Suggesting the outline")]


def test_one_box_at_the_edge_beside_missing_values_outlines_its_own_slice():
    outline = wedge()[:, 12:, 20:]
    voxels = scan_of(outline)
    voxels[:, 32:] = np.nan
    found = suggested(voxels, {1: (44, 30, -5, -5)})
    assert np.flatnonzero(found.any(axis=(1, 2))).tolist() == [1]
    assert dice(found[1], outline[1]) > 0.85


def test_a_loosely_boxed_ring_is_outlined_with_its_dark_core():
    _, y, x = np.mgrid[:1, :80, :80]
    radius = np.hypot(x - 40, y - 40)
    outline = radius < 18
    voxels = scan_of(outline) - 120 * (radius < 12)
    assert dice(suggested(voxels, loosened(tight_boxes(outline), seed=0)), outline) > 0.9


def test_nothing_is_outlined_between_two_lobes():
    z, y, x = np.mgrid[:3, :40, :100]
    outline = ((np.hypot(x - 20, y - 20) < 9) & (z <= 1)) | ((np.hypot(x - 80, y - 20) < 9) & (z >= 1))
    found = suggested(scan_of(outline), tight_boxes(outline, count=2))
    assert dice(found, outline) > 0.9
    assert not found[:, :, 30:70].any()


def test_a_box_of_one_voxel_on_a_blank_scan_gives_that_voxel():
    found = suggested(np.zeros((2, 9, 9), dtype=np.int16), {1: (3, 4, 3, 4)})
    assert np.argwhere(found).tolist() == [[1, 4, 3]]


def test_the_network_is_loaded_once():
    assert load_network() is load_network()


@pytest.mark.parametrize(
    ("name", "lowest_dice"), [("brain1", 0.8), ("GammaPlan", 0.8), ("STS_002", 0.88), ("STS_003", 0.88)]
)
def test_five_boxes_give_nearly_the_published_outline(shared, name, lowest_dice):
    image, published = read_tumour(name)
    mask = radnest.suggest_outline(image, tight_boxes(published))
    assert dice(sitk.GetArrayFromImage(mask) > 0, published) >= lowest_dice
