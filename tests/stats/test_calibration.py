import numpy as np
import pytest

from radnest.stats.calibration import calibration_intercept, calibration_slope


def test_slope_and_intercept_match_r(from_r, binary):
    expected, given = from_r["calibration"], (binary["y"], binary["prob"])
    assert calibration_slope(*given) == pytest.approx((expected["slope"], *expected["slope_ci95"]), abs=1e-4)
    assert calibration_intercept(*given) == pytest.approx(
        (expected["intercept_slope_fixed"], *expected["intercept_slope_fixed_ci95"]), abs=1e-4
    )


def test_copied_rows_do_not_narrow_the_interval(binary):
    y, probability = binary["y"], binary["prob"]
    copied = calibration_slope(y.repeat(4), probability.repeat(4), np.arange(160).repeat(4))
    assert copied == pytest.approx(calibration_slope(y, probability), abs=0.02)


@pytest.mark.parametrize("probability", [[0.1, 0.2, 0.7, 0.8], [0.5] * 4])
def test_separated_or_constant_probabilities_have_no_slope(probability):
    assert np.isnan(calibration_slope(np.array([0, 0, 1, 1]), np.array(probability))).all()
