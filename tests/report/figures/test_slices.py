import re

import numpy as np
import pytest

from radnest.report.figures.slices import close_ups, to_grey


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
