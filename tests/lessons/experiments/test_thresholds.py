"""The lesson's point, as its text in the notebook makes it."""

import re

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


@pytest.mark.parametrize("fault", ["too high, as after SMOTE", "too sure, as after overfitting", "right"])
@pytest.mark.parametrize("true_auc", [55, 78, 95])
def test_the_verdict_on_each_model_is_that_of_the_table(fault, true_auc):
    for threshold in range(5, 91, 5):
        lesson = ThresholdsExperiment(fault=fault, true_auc=true_auc, threshold=threshold)
        *models, everyone, nobody = lesson.table()["Net benefit"].str.replace("−", "-").astype(float)
        trade, verdicts = lesson.sentences()
        for benefit, verdict in zip(models, verdicts.split(". "), strict=True):
            assert ("beats" in verdict) == (benefit > max(everyone, nobody))
            assert ("worse" in verdict) == (benefit < max(everyone, nobody))
        rightly, in_vain = map(int, re.findall(r"(\d+) (?:patients? rightly|treated)", trade))
        assert rightly / (rightly + in_vain) == pytest.approx(threshold / 100)
