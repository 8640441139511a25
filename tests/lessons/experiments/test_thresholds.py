"""The lesson's point, as its text in the notebook makes it."""

import pytest
from sklearn.metrics import roc_auc_score

from radnest.lessons.experiments.thresholds import CALIBRATED, RAW, ThresholdsExperiment

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_a_miscalibrated_model_keeps_its_auc_and_can_do_harm():
    lesson = ThresholdsExperiment()
    raw, calibrated = lesson.probabilities.values()
    assert roc_auc_score(lesson.y, raw) == pytest.approx(roc_auc_score(lesson.y, calibrated))
    assert raw.mean() > 0.4 and calibrated.mean() == pytest.approx(0.25, abs=0.02)
    assert lesson.benefit(RAW) < 0 < 0.04 < lesson.benefit(CALIBRATED)
    for _, _, hits, in_vain, _, benefit in lesson.table().itertuples(index=False):
        assert float(benefit.replace("−", "-")) == pytest.approx((hits - in_vain * 4 / 6) / 1000, abs=6e-4)
