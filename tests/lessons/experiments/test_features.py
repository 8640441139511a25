"""The lesson's point, as its text in the notebook makes it."""

import pytest

from radnest.lessons.experiments.features import FeaturesExperiment

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
CONTRAST = "original_glcm_Contrast"


def test_each_kind_of_feature_sees_its_own_change_and_the_bin_width_changes_texture():
    start = FeaturesExperiment().values

    def moved(**change):
        ratio = FeaturesExperiment(**change).values / start
        return {name.split("_")[1] for name in ratio.index[(ratio - 1).abs() > 0.02]}

    assert moved(patch_mm=9) == {"glcm", "glrlm", "lac"}
    assert "shape" in moved(lobulation=70) - moved(intensity_sd=60)
    assert moved(bin_width=50) == {"firstorder", "glcm", "glrlm"}
    assert start[CONTRAST] == pytest.approx(30, abs=1)
    assert FeaturesExperiment(bin_width=50).values[CONTRAST] / start[CONTRAST] == pytest.approx(
        0.25, abs=0.02
    )


@pytest.mark.parametrize(
    ("settings", "levels", "advice"),
    [
        ({}, 43, "within"),
        ({"bin_width": 50}, 22, "fewer than"),
        ({"bin_width": 5}, 210, "more than"),
        ({"bin_width": 187, "intensity_sd": 250}, 11, "fewer than"),
        ({"bin_width": 200, "intensity_sd": 20}, 2, "fewer than"),
    ],
)
def test_the_sentence_and_the_histogram_show_every_grey_level(settings, levels, advice):
    lesson = FeaturesExperiment(**settings)
    assert f"into {levels} grey levels. That is {advice} the 30 to 130" in lesson.sentences()[0]
    (figure,) = lesson.figures().values()
    histogram = figure.axes[-1]
    bars = [bar for bar in histogram.patches if bar.get_height() > 0]
    assert sum(bar.get_height() for bar in bars) == len(lesson.levels)
    assert bars[-1].get_x() - bars[0].get_x() == pytest.approx((levels - 1) * lesson.bin_width)
    left, right = histogram.get_xlim()
    assert left <= bars[0].get_x() and bars[-1].get_x() + lesson.bin_width <= right


@pytest.mark.parametrize(
    "settings", [{"patch_mm": 12}, {"lobulation": 1}, {"lobulation": 100}, {"bin_width": 26}]
)
def test_the_features_that_are_named_are_those_that_changed_in_the_table(settings):
    lesson = FeaturesExperiment(**settings)
    for name, change in lesson.table()[["Feature", "Change"]].itertuples(index=False):
        assert change not in ("+0.0%", "−0.0%")
        changed = change[0] in "+−" and float(change[1:-1]) > 2
        assert (name in lesson.sentences()[1]) == changed
