import base64
import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from radnest.report.figures.slices import PLANES, close_ups, slice_svg, to_grey


@pytest.mark.parametrize(
    ("modality", "values", "greys"),
    [
        ("ct", [40, -160, 1000], [127, 0, 255]),
        ("ct", [-600, -1000, 300], [127, 59, 255]),
        ("pet", [8, 4, 30], [255, 127, 255]),
        ("pet", [2.5, 0, 5], [127, 0, 255]),
    ],
)
def test_ct_and_pet_have_windows_in_their_units(modality, values, greys):
    tumour = np.array([True, False, False])
    assert to_grey(np.array(values), tumour, modality).tolist() == greys


def block(shape, box):
    mask = np.zeros(shape, bool)
    mask[box] = True
    return mask


def outline_in(picture):
    """Give the left, top, right and bottom of the drawn outline, as percentages of the picture."""
    width, _, _, height, left, top = map(float, re.search(r"matrix\((.*?)\)", picture)[1].split())
    corners = np.array(re.findall(r"M(\d+) (\d+)", picture), float) * [width, height] + [left, top]
    return [*corners.min(axis=0), *corners.max(axis=0)]


def test_a_close_up_centres_the_outline_and_shares_one_true_scale():
    mask = block((20, 90, 90), np.s_[2:6, 50:70, 10:40])  # 12 mm high, 10 mm deep and 15 mm wide
    axial, coronal, sagittal = close_ups(mask * 100.0, mask, (3, 0.5, 0.5), "mr")
    per_mm = 100 / (15 + 2 * 6)
    for picture, (wide, high) in [(axial, (15, 10)), (coronal, (15, 12)), (sagittal, (10, 12))]:
        expected = 50 + per_mm / 2 * np.array([-wide, -high, wide, high])
        assert outline_in(picture) == pytest.approx(expected, abs=0.01)
        assert ">5 mm<" in picture and f'width="{5 * per_mm:.4g}"' in picture
    assert '<text x="4" y="50">R</text><text x="96" y="50">L</text>' in axial


def test_close_ups_of_a_large_noisy_tumour_stay_small():
    mask = block((192, 192, 192), np.s_[15:177, 15:177, 15:177])
    image = 200.0 * mask + np.random.default_rng(0).normal(100, 15, mask.shape)
    assert len("".join(close_ups(image, mask, (1, 1, 1), "mr"))) < 75_000


@pytest.mark.parametrize(
    ("plane", "sides", "voxel_shape"), [(0, {"L", "A"}, 2), (1, {"L", "S"}, 6), (2, {"A", "S"}, 3)]
)
def test_the_labels_name_the_sides_where_the_tumour_is(plane, sides, voxel_shape):
    voxel = (8, 3, 17)  # It lies towards the patient's left, front and top.
    grey = np.zeros((10, 30, 20), np.uint8)
    grey[voxel] = 255
    markup = slice_svg(grey, grey > 0, (3.0, 1.0, 0.5), PLANES[plane], voxel[PLANES[plane].axis])
    svg = ElementTree.fromstring(markup)
    pixels = np.array(Image.open(io.BytesIO(base64.b64decode(svg.find("g/image").get("href").split(",")[1]))))
    [(row, column)] = np.argwhere(pixels == 255)
    across, _, _, down, left, top = map(float, svg.find("g").get("transform")[7:-1].split())
    assert down / across == pytest.approx(voxel_shape, rel=1e-4)
    spot = np.array([left + (column + 0.5) * across, top + (row + 0.5) * down]) - 50
    places = {text.text: np.array([float(text.get(a)) - 50 for a in "xy"]) for text in svg.iter("text")}
    assert {side for side, place in places.items() if place @ spot > 0} == sides
    edges = set(re.findall(r"M(\d+) (\d+)([hv])", svg.find("g/path").get("d")))
    around = [(column, row, "h"), (column, row + 1, "h"), (column, row, "v"), (column + 1, row, "v")]
    assert edges == {tuple(map(str, edge)) for edge in around}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("value", [7.0, np.nan])
def test_a_blank_scan_without_an_outline_is_black(value):
    assert not to_grey(np.full((2, 2, 2), value), np.zeros((2, 2, 2), bool)).any()


@pytest.mark.parametrize(("around", "is_bright"), [(-800, True), (40, False)])
def test_a_part_solid_nodule_shows_against_lung_and_fat_stays_dark_in_muscle(around, is_bright):
    mask = np.zeros((9, 9, 9), bool)
    mask[3:6, 3:6, 3:6] = True
    grey = to_grey(np.where(mask, -120.0, around), mask, "ct")
    assert (grey[4, 4, 4] > 128) == is_bright
