import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from radnest.examples import extra_columns
from radnest.examples.patients import follow_up, invent_patient, treatment
from radnest.protocol.whole import Protocol


@pytest.fixture(scope="module")
def sheet():
    def row(patient):
        columns = vars(patient) | {"log_odds": patient.response_log_odds}
        for make in (treatment, follow_up, extra_columns.semantic, *extra_columns.OUTCOMES.values()):
            columns |= make(patient)
        return columns

    return pd.DataFrame([row(invent_patient(number, seed=5)) for number in range(2000)])


def test_the_planted_signal_is_imperfect_and_does_not_run_through_volume(sheet):
    days = (pd.to_datetime(sheet.last_follow_up_date) - pd.to_datetime(sheet.treatment_date)).dt.days
    months = days / 30.4375
    rate = (sheet.last_volume_cm3 / sheet.initial_volume_cm3 - 1) / np.log(months)
    responded = rate <= Protocol().endpoint.threshold
    assert responded.mean() == pytest.approx(0.3, abs=0.03)
    assert roc_auc_score(responded, sheet.log_odds) == pytest.approx(0.85, abs=0.025)
    assert roc_auc_score(responded, sheet.initial_volume_cm3) == pytest.approx(0.5, abs=0.04)
    assert 0.02 < (months < 12).mean() < 0.06
    assert 0.01 < sheet.salvage_date.notna().mean() < 0.1
    assert sheet.last_volume_cm3.min() > 0


def test_each_further_outcome_has_its_signal(sheet):
    fast = 12 * sheet.new_lesions / sheet.imaging_follow_up_months >= 4
    for outcome, score in [
        (sheet.high_grade == "yes", sheet.heterogeneity + sheet.irregularity),
        (sheet.brain_invasion == "yes", sheet.oedema + sheet.irregularity),
        (fast | (sheet.leptomeningeal_disease == "yes"), sheet.heterogeneity + sheet.oedema),
        ((sheet.died == "yes") & (sheet.survival_months < 24), sheet.heterogeneity + sheet.oedema),
    ]:
        assert 0.2 < outcome.mean() < 0.55
        assert 0.68 < roc_auc_score(outcome, score) < 0.9
    assert (sheet.survival_months >= sheet.imaging_follow_up_months).all()
