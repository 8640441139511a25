import numpy as np

from radnest.measuring.local_features import LocalFeature
from radnest.measuring.maps import MappableScan
from radnest.measuring.scan import prepare
from radnest.protocol import Protocol
from radnest.region import bounding_box
from radnest.report.figures.feature_map import feature_map_figure, mapped_tumour
from tests.features.cases import case_of, head


def shown(name, spacing=(1, 1, 1), **preparation):
    protocol = Protocol.from_settings({"preparation": preparation})
    prepared = prepare(case_of(*head(shape=(40, 64, 60), spacing=spacing, radius=7)), protocol)
    return mapped_tumour(MappableScan.of(LocalFeature.named(name), prepared, protocol), "mr", "words")


def test_the_map_covers_just_the_outline_on_a_sagittal_scan():
    tumour = shown("original_glcm_Contrast", spacing=(1, 1, 3))
    assert tumour.close_up.box[2].stop - tumour.close_up.box[2].start == 1
    np.testing.assert_array_equal(np.isfinite(tumour.values), tumour.close_up.outline)


def test_even_a_wide_rim_shows_no_more_than_8_mm_around_the_tumour():
    tumour = shown("rim_original_firstorder_Mean", regions=["rim"], rim_mm=20)
    outline = tumour.close_up.outline
    assert tumour.values.shape == outline.shape
    assert all(side.start <= 10 for side in bounding_box(outline))  # The slice is narrower than the tumour.
    assert np.isfinite(tumour.values[0]).all()
    assert np.isnan(tumour.values[outline]).all()


def test_all_maps_share_one_scale():
    dim = shown("original_firstorder_Mean")
    bright = dim._replace(values=dim.values + 5000)
    first, second, _ = feature_map_figure({"Low": [dim], "High": [bright]}, "Mean").axes
    low, high = first.images[-1].get_clim()
    assert (low, high) == second.images[-1].get_clim()
    assert low < np.nanmedian(dim.values) < np.nanmedian(bright.values) < high
