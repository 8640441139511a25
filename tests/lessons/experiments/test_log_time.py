"""The lesson's point, as its text in the notebook makes it."""

import pytest

from radnest.lessons.experiments import log_time
from radnest.lessons.experiments.log_time import LogTimeExperiment

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_log_time_is_the_fairest_rule_only_if_shrinking_slows_down(seed):
    slowing = LogTimeExperiment(seed=seed)
    gaps = {}
    for rule in log_time.RULES:
        early, late = slowing.fractions_responding(rule)
        gaps[rule] = late - early
    assert gaps[log_time.PLAIN] > 0.15 and gaps[log_time.PER_MONTH] < -0.4
    assert slowing.fairest == log_time.PER_LOG_MONTH
    assert LogTimeExperiment(seed=seed, course="at a steady pace").fairest == log_time.PER_MONTH
    assert LogTimeExperiment(seed=seed, course="in the first year only").fairest == log_time.PLAIN
