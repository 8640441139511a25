"""The lesson's point, as its text in the notebook makes it."""

import numpy as np
import pytest

from radnest.lessons.experiments.luck import LuckExperiment

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_a_small_test_set_spreads_as_theory_says_and_the_best_of_20_is_flattered():
    useless = LuckExperiment(true_auc=50)
    assert useless.prespecified_aucs.std() == pytest.approx(
        np.sqrt(31 / (12 * 6 * 24)), rel=0.07
    )  # Mann and Whitney
    assert useless.best_aucs.mean() > 0.65
    usual = LuckExperiment()
    assert usual.prespecified_aucs.mean() == pytest.approx(0.7, abs=0.01) and usual.best_aucs.mean() > 0.8
    assert np.median(np.ptp(usual.aucs, axis=0)) > 0.84 - 0.68
    assert (
        LuckExperiment(patients=300, models=1).prespecified_aucs.std() < usual.prespecified_aucs.std() / 2.5
    )


def test_it_takes_about_150_patients_for_95_in_100_studies_to_land_within_a_tenth():
    near = {
        patients: LuckExperiment(patients=patients, models=1).fraction_near for patients in (30, 100, 200)
    }
    assert 0.5 < near[30] < near[100] < 0.95 < near[200]


@pytest.mark.parametrize(("patients", "true_auc"), [(20, 50), (22, 90), (37, 70), (300, 50)])
def test_the_histograms_show_every_study_and_one_model_is_not_picked(patients, true_auc):
    lesson = LuckExperiment(patients=patients, true_auc=true_auc, models=1)
    assert "nothing to pick" in lesson.sentences()[-1]
    (figure,) = lesson.figures().values()
    for axes in figure.axes:
        assert sum(bar.get_height() for bar in axes.patches) == 1000
        assert axes.get_xlim()[0] <= lesson.aucs.min()


@pytest.mark.parametrize(
    ("patients", "true_auc", "fraction", "words"), [(276, 70, 0.996, "over 99%"), (300, 90, 1, "100%")]
)
def test_100_percent_is_said_only_if_no_study_is_far_off(patients, true_auc, fraction, words):
    lesson = LuckExperiment(patients=patients, true_auc=true_auc, models=1)
    assert lesson.fraction_near == fraction
    assert f"studies, {words} land within 0.1" in lesson.sentences()[1]


def test_the_range_is_called_the_middle_95_percent_since_with_ties_it_holds_more():
    lesson = LuckExperiment(true_auc=88, models=1)
    assert np.mean(lesson.prespecified_aucs >= 0.69) > 0.97
    assert "the middle 95% of the studies find between 0.69 and 1.00." in lesson.sentences()[1]


def test_the_range_is_rounded_outwards_and_so_agrees_with_the_percentage_near_the_truth():
    words = LuckExperiment(patients=99, true_auc=81, models=1).sentences()[1]
    assert "between 0.70 and 0.92. Of all the studies, 94% land within 0.1" in words
