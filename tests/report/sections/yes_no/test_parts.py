import pandas as pd
import pytest

from radnest.report.sections.yes_no.parts import YesNoReportParts


@pytest.mark.parametrize(
    ("slope", "intercept", "words"),
    [
        ((0.5, 0.3, 0.7), (0, -0.2, 0.2), "too extreme"),
        ((1, 0.8, 1.2), (-0.6, -0.9, -0.3), "too high on average"),
        ((1, 0.1, 1.9), (0, -0.6, 0.6), "too few patients"),
        ((1, 0.8, 1.2), (0, -0.2, 0.2), "no clear miscalibration"),
    ],
)
def test_calibration_in_words(slope, intercept, words):
    names = [f"calibration_{name}{end}" for name in ("slope", "intercept") for end in ("", "_low", "_high")]
    assert words in YesNoReportParts().describe_calibration(pd.Series([*slope, *intercept], names))
