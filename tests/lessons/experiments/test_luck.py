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
