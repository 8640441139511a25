"""Whether an outline follows the edges in its scan."""

import numpy as np
import pytest

from radnest.imaging.outlines.edges import edge_agreement, off_the_edges
from radnest.region import Region

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

SPACING = (3.0, 1.0, 1.0)


def ball(x_mm):
    z, y, x = np.indices((16, 48, 90)) * np.reshape(SPACING, (3, 1, 1, 1))
    return (z - 24) ** 2 + (y - 24) ** 2 + (x - x_mm) ** 2 < 13**2


def scan(contrast=100):
    return contrast * ball(25) + np.random.default_rng(0).normal(0, 20, ball(25).shape)


def agreement(image, mask):
    return edge_agreement(Region(image, mask, mask, SPACING))


@pytest.mark.parametrize("contrast", [100, -100])
def test_an_outline_agrees_on_a_bright_or_dark_tumour_and_not_beside_it(contrast):
    assert agreement(scan(contrast), ball(25)) > 0.9
    assert abs(agreement(scan(contrast), ball(65))) < 0.1
    assert abs(agreement(scan(contrast), ball(45))) < 0.15


def test_the_unit_of_the_scan_does_not_matter():
    assert agreement(scan() / 500 - 1000, ball(30)) == pytest.approx(agreement(scan(), ball(30)))


@pytest.mark.parametrize("slices", [slice(None), slice(8, 9)])
def test_an_outline_in_one_slice_is_judged_within_that_slice(slices):
    in_one_slice = np.arange(16)[:, None, None] == 8
    assert agreement(scan()[slices], (ball(25) & in_one_slice)[slices]) > 0.9
    assert abs(agreement(scan()[slices], (ball(65) & in_one_slice)[slices])) < 0.35  # Few voxels, so rough.


def test_a_blank_scan_has_no_edge_and_an_outline_without_a_surface_is_not_judged():
    blank = np.zeros(ball(25).shape, np.int16)
    assert agreement(blank, ball(25)) == pytest.approx(-0.5)
    assert agreement(scan(), blank == 0) is None
    assert agreement(scan(), blank == 1) is None
    line = blank == 1
    line[8, 24, 10:30] = True
    assert agreement(scan(), line) is None


def test_an_outline_is_judged_against_a_cohort_that_is_large_enough_and_shows_edges():
    def doubtful(*agreements):
        return off_the_edges(dict(zip("ABCDE", agreements, strict=False)))

    assert doubtful(0.9, 0.3, 0.9, 0.9, 0.4) == ["B"]
    assert doubtful(0.5, 0.3, 0.5, 0.5, 0.1) == ["E"]
    assert doubtful(0.9, 0.0, 0.9, 0.9) == []
    assert doubtful(0.2, 0.0, 0.2, 0.2, 0.1) == []
