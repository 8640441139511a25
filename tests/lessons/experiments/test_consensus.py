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


def test_at_an_auc_of_a_half_nothing_is_called_real_and_an_empty_vote_says_so():
    lesson = ConsensusExperiment(real_auc=50, patients=60, votes_needed=5)
    assert lesson.sentences() == [
        "All 100 features are noise, in 60 patients. In an average fold, the vote keeps 0.0 of them.",
        "No noise feature gets enough votes in any fold.",
    ]
    (figure,) = lesson.figures().values()
    assert [text.get_text() for text in figure.legends[0].texts] == ["Noise"]
    assert figure.axes[1].texts[0].get_text() == "The vote keeps no feature"
    assert not lesson.kept["real"].any()


def test_at_the_start_boruta_is_strictest_at_a_cost_and_noise_is_as_steady_as_can_be():
    lesson = ConsensusExperiment()
    _, strictest, stability = lesson.sentences()
    noise, real = lesson.kept.loc["Boruta", ["noise", "real"]]
    assert f"than Boruta: {noise:.1f} features a fold. It finds {real:.1f} of the 4" in strictest
    assert noise == lesson.kept["noise"].min() and real < 3
    assert "25 out of 25. Real features that do better: 0 of 4." in stability
