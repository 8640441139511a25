import numpy as np
import pytest

from radnest.errors import InputError
from radnest.imaging.preparation.intensity import find_scaling
from radnest.protocol.measuring import PreparationSettings
from tests.features.cases import head


def scaled(voxels, mask, spacing, **settings):
    return find_scaling(voxels, mask, np.array(spacing), PreparationSettings(**settings)).apply(voxels)


@pytest.mark.parametrize("dtype", [np.int16, np.uint16, np.float32])
@pytest.mark.parametrize("offset", [0, 1000])
def test_the_body_gets_mean_zero_and_the_chosen_sd(dtype, offset):
    voxels, mask, spacing = head()
    voxels = (voxels + offset).astype(dtype)
    above_minimum = voxels.astype(float) - voxels.min()
    body = scaled(voxels, mask, spacing)[above_minimum > 0.1 * above_minimum.mean()]
    assert (body.mean(), body.std(ddof=1)) == pytest.approx((0, 600), abs=1e-8)


def test_the_tumours_surroundings_span_the_range():
    voxels, mask = np.full((30, 30, 30), 200), np.zeros((30, 30, 30), bool)
    mask[10:15, 10:15, 10:15] = True
    voxels[12, 12, 19], voxels[12, 12, 20] = 300, 5000
    voxels[16, 12, 12], voxels[17, 12, 12] = 100, 0
    found = scaled(voxels, mask, (2, 1, 1), normalisation="none", rescale_to=1024, rescale_within_mm=5)
    assert [found[16, 12, 12], found[12, 12, 12], found[12, 12, 19]] == pytest.approx([0, 512, 1024])


def test_the_whole_scan_spans_the_range_after_clipping():
    voxels, mask, spacing = head()
    voxels[0, 0, 0] = 30_000
    found = scaled(voxels, mask, spacing, normalisation="scan", clip_sd=3, rescale_to=255)
    top = voxels.mean() + 3 * voxels.std(ddof=1)
    np.testing.assert_allclose(found, np.interp(voxels, [voxels.min(), top], [0, 255]), atol=1e-9)


@pytest.mark.parametrize("normalisation", ["body", "scan"])
@pytest.mark.parametrize(("value", "cause"), [(7, "same value everywhere"), (np.nan, "not numbers")])
def test_a_scan_that_cannot_be_scaled(normalisation, value, cause):
    voxels = np.full((4, 4, 4), 7.0)
    voxels[1, 2, 2] = value
    with pytest.raises(InputError, match=cause):
        scaled(voxels, voxels > 0, (1, 1, 1), normalisation=normalisation)
