import numpy as np
import pytest

from radnest.report.figures.feature_images import feature_images_figure

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


def test_the_patients_of_a_column_share_a_colour_scale():
    image = np.random.default_rng(0).random((3, 20, 20))
    mask = np.zeros(image.shape, bool)
    mask[1, 8:12, 8:12] = True
    dim = (image, mask, (2, 1, 1))
    bright = (image + 10, mask, (2, 1, 1))
    first, second, _ = feature_images_figure({"Low": [(dim, dim)], "High": [(dim, bright)]}, ["Mean"]).axes
    low, high = first.images[1].get_clim()
    assert low < 1 and high > 10 and second.images[1].get_clim() == (low, high)
    assert first.images[1].get_array().count() == 16
