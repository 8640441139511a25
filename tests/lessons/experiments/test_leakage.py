"""The lesson's point, as its text in the notebook makes it."""

import numpy as np
import pytest

from radnest.lessons.experiments.leakage import NO_LEAK, LeakageExperiment

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.slow
def test_on_noise_every_leak_passes_075_and_the_nested_auc_stays_near_a_half():
    results = [LeakageExperiment(seed=seed).aucs for seed in range(1, 5)]
    honest = np.array([aucs.pop(NO_LEAK) for aucs in results])
    assert min(min(aucs.values()) for aucs in results) > 0.75
    assert abs(honest.mean() - 0.5) < 0.07 and honest.max() < 0.7
