"""The lesson's point, as its text in the notebook makes it."""

import numpy as np
import pytest

from radnest.lessons.experiments import quick_model
from radnest.lessons.experiments.nesting import NestingExperiment

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_nesting_tests_each_patient_once_and_only_the_training_auc_survives_noise():
    noise = [one for seed in (1, 2, 3) for one in NestingExperiment(real_auc=50, seed=seed).folds]
    assert (sum(one.inner_fold < 0 for one in noise[:5]) == 1).all()
    assert np.mean([one.training_auc for one in noise]) > 0.8
    assert quick_model.nested_auc(noise) == pytest.approx(0.5, abs=0.1)
    assert quick_model.nested_auc(NestingExperiment(real_auc=75).folds) > 0.8


def test_features_are_called_real_only_if_they_are():
    assert NestingExperiment(real_auc=50).sentences()[0].startswith("All 150 features are noise")
    assert NestingExperiment(real_auc=51).sentences()[0].startswith("5 of the 150 features are real")


def test_the_nested_auc_is_the_mean_of_the_dots_that_are_drawn():
    lesson = NestingExperiment(fold=5)
    (figure,) = lesson.figures().values()
    dots = figure.axes[1].lines[-1].get_ydata()
    assert len(dots) == 5 and lesson.sentences()[-1].endswith(f"{np.mean(dots):.2f}.")
