"""The lesson's point, as its text in the notebook makes it."""

import pytest

from radnest.lessons.experiments.cohorts import is_real
from radnest.lessons.experiments.consensus import VOTE, ConsensusExperiment

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.slow
def test_the_vote_lies_between_its_selectors_and_noise_can_be_stable():
    draws = [ConsensusExperiment(seed=seed) for seed in (1, 2, 3)]
    kept, stability = sum(one.kept for one in draws), sum(one.stability for one in draws)
    assert kept.real[VOTE] > kept.real["Boruta"]
    assert kept.noise["Boruta"] < kept.noise[VOTE] < kept.noise["mRMR"]
    means = stability.groupby(is_real).mean()
    assert means[True] > 4 * means[False]
    assert ConsensusExperiment(real_auc=50).stability.max() >= 20
