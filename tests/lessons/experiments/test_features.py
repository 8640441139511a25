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
