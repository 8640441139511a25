"""The lesson's point, as its text in the notebook makes it."""

import numpy as np
import pytest

from radnest.lessons.experiments.leakage import NO_LEAK, SELECTED_FIRST, LeakageExperiment

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.slow
def test_on_noise_every_leak_passes_075_and_the_nested_auc_stays_near_a_half():
    results = [LeakageExperiment(seed=seed).aucs for seed in range(1, 5)]
    honest = np.array([aucs.pop(NO_LEAK) for aucs in results])
    assert min(min(aucs.values()) for aucs in results) > 0.75
    assert abs(honest.mean() - 0.5) < 0.07 and honest.max() < 0.7


def test_keeping_every_feature_cannot_leak_and_an_honest_auc_far_from_a_half_is_called_luck():
    lesson = LeakageExperiment(patients=60, features=50, keep=50)
    assert lesson.aucs[SELECTED_FIRST] == pytest.approx(lesson.aucs[NO_LEAK]) and lesson.aucs[NO_LEAK] > 0.6
    words = " ".join(lesson.sentences())
    assert "of whom 15 respond" in words and "cannot leak" in words and "is luck" in words

    lesson = LeakageExperiment(patients=60, features=50)
    words = " ".join(lesson.sentences())
    assert "cannot leak" not in words and "is luck" not in words
    assert all(f"{auc:.2f}" in words for auc in lesson.aucs.values())
