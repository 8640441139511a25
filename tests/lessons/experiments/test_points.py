"""Each lesson's point, as its text in the notebook makes it."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from radnest.lessons.experiments import log_time, miniature
from radnest.lessons.experiments.boxes import Boxes
from radnest.lessons.experiments.cohorts import cohort, is_real
from radnest.lessons.experiments.consensus import VOTE, Consensus
from radnest.lessons.experiments.features import Features
from radnest.lessons.experiments.leakage import HONEST, Leakage
from radnest.lessons.experiments.log_time import LogTime
from radnest.lessons.experiments.luck import Luck
from radnest.lessons.experiments.nesting import Nesting
from radnest.lessons.experiments.shap_values import DOSE, VOLUME, ShapValues
from radnest.lessons.experiments.thresholds import CALIBRATED, RAW, Thresholds

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
CONTRAST = "original_glcm_Contrast"


def test_each_kind_of_feature_sees_its_own_change_and_the_bin_width_changes_texture():
    start = Features().values

    def moved(**change):
        ratio = Features(**change).values / start
        return {name.split("_")[1] for name in ratio.index[(ratio - 1).abs() > 0.02]}

    assert moved(patch_mm=9) == {"glcm", "glrlm", "lac"}
    assert "shape" in moved(lobulation=70) - moved(spread=60)
    assert moved(bin_width=50) == {"firstorder", "glcm", "glrlm"}
    assert start[CONTRAST] == pytest.approx(30, abs=1)
    assert Features(bin_width=50).values[CONTRAST] / start[CONTRAST] == pytest.approx(0.25, abs=0.02)


def test_a_tumour_has_three_to_five_sizes_of_box_and_a_balls_dimension_follows_its_size():
    balls = [Boxes(diameter=diameter) for diameter in (7, 10, 24, 60)]
    assert [len(ball.counts) for ball in balls] == [2, 3, 4, 5]
    assert np.isnan(balls[0].dimension)
    by_size = balls[3].dimension - balls[1].dimension
    assert by_size > 0.3 and by_size > abs(Boxes(lobulation=100).dimension - balls[2].dimension)
    by_hand = {size: len({*map(tuple, np.argwhere(balls[1].mask) // size)}) for size in (1, 2, 4)}
    assert balls[1].counts == by_hand


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_log_time_is_the_fairest_rule_only_if_shrinking_slows_down(seed):
    slowing = LogTime(seed=seed)
    gaps = {rule: late - early for rule, (early, late) in slowing.shares.items()}
    assert gaps[log_time.PLAIN] > 0.15 and gaps[log_time.PER_MONTH] < -0.4
    assert slowing.fairest == log_time.PER_LOG_MONTH
    assert LogTime(seed=seed, course="at a steady pace").fairest == log_time.PER_MONTH
    assert LogTime(seed=seed, course="in the first year only").fairest == log_time.PLAIN


@pytest.mark.slow
def test_on_noise_every_leak_passes_075_and_the_nested_auc_stays_near_a_half():
    results = [Leakage(seed=seed).aucs for seed in range(1, 5)]
    honest = np.array([aucs.pop(HONEST) for aucs in results])
    assert min(min(aucs.values()) for aucs in results) > 0.75
    assert abs(honest.mean() - 0.5) < 0.07 and honest.max() < 0.7


def test_nesting_tests_each_patient_once_and_only_the_training_auc_survives_noise():
    noise = [one for seed in (1, 2, 3) for one in Nesting(real_auc=50, seed=seed).rounds]
    assert (sum(one.inner < 0 for one in noise[:5]) == 1).all()
    assert np.mean([one.training_auc for one in noise]) > 0.8
    assert miniature.nested_auc(noise) == pytest.approx(0.5, abs=0.1)
    assert miniature.nested_auc(Nesting(real_auc=75).rounds) > 0.8


def test_the_locked_patients_have_no_part_in_their_folds_model():
    data, recipes = cohort(60, 30, 0), [miniature.MiniaturePipeline(keep, oversample=True) for keep in (2, 9)]
    before = miniature.nested(data, recipes, 0)[0]
    locked = before.inner < 0
    assert before.held_out_auc == pytest.approx(roc_auc_score(data.y[locked], before.score[locked]))
    data.features.loc[locked] += 50 * data.y[locked, None]
    after = miniature.nested(data, recipes, 0)[0]
    assert after.inner_aucs == before.inner_aucs
    assert (after.score[~locked] == before.score[~locked]).all()


@pytest.mark.slow
def test_the_vote_lies_between_its_selectors_and_noise_can_be_stable():
    draws = [Consensus(seed=seed) for seed in (1, 2, 3)]
    kept, stability = sum(one.kept for one in draws), sum(one.stability for one in draws)
    assert kept.real[VOTE] > kept.real["Boruta"]
    assert kept.noise["Boruta"] < kept.noise[VOTE] < kept.noise["mRMR"]
    means = stability.groupby(is_real).mean()
    assert means[True] > 4 * means[False]
    assert Consensus(real_auc=50).stability.max() >= 20


def test_a_small_test_set_spreads_as_theory_says_and_the_best_of_20_is_flattered():
    useless = Luck(true_auc=50)
    assert useless.fixed.std() == pytest.approx(np.sqrt(31 / (12 * 6 * 24)), rel=0.07)  # Mann and Whitney
    assert useless.best.mean() > 0.65
    usual = Luck()
    assert usual.fixed.mean() == pytest.approx(0.7, abs=0.01) and usual.best.mean() > 0.8
    assert np.median(np.ptp(usual.aucs, axis=0)) > 0.84 - 0.68
    assert Luck(patients=300, models=1).fixed.std() < usual.fixed.std() / 2.5


def test_a_miscalibrated_model_keeps_its_auc_and_can_do_harm():
    lesson = Thresholds()
    raw, calibrated = lesson.probabilities.values()
    assert roc_auc_score(lesson.y, raw) == pytest.approx(roc_auc_score(lesson.y, calibrated))
    assert raw.mean() > 0.4 and calibrated.mean() == pytest.approx(0.25, abs=0.02)
    assert lesson.benefit(RAW) < 0 < 0.04 < lesson.benefit(CALIBRATED)
    for _, _, hits, in_vain, _, benefit in lesson.table().itertuples(index=False):
        assert float(benefit.replace("−", "-")) == pytest.approx((hits - in_vain * 4 / 6) / 1000, abs=6e-4)


def test_shap_values_add_up_to_the_prediction_and_credit_a_dose_that_does_nothing():
    apart, linked = ShapValues(), ShapValues(link=95, patient=7)
    start = np.log(linked.path.iloc[0] / (1 - linked.path.iloc[0]))
    assert expit(start + linked.shap.sum(axis=1)).to_numpy() == pytest.approx(
        linked.model.predict(linked.values)
    )
    assert apart.shap[VOLUME].corr(apart.values[VOLUME]) < -0.9
    assert apart.credit[DOSE] < 0.08 and linked.credit[DOSE] > 0.2
    assert linked.shap[DOSE].corr(linked.values[DOSE]) > 0.9
