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
    assert slowing.fairest == [log_time.PER_LOG_MONTH]
    assert LogTimeExperiment(seed=seed, course="at a steady pace").fairest == [log_time.PER_MONTH]
    assert LogTimeExperiment(seed=seed, course="in the first year only").fairest == [log_time.PLAIN]


@pytest.mark.parametrize(
    ("course", "fair_rule"),
    [
        ("fast at first, then ever more slowly", log_time.PER_LOG_MONTH),
        ("at a steady pace", log_time.PER_MONTH),
        ("in the first year only", log_time.PLAIN),
    ],
)
def test_the_rule_that_matches_the_course_is_exactly_fair_at_every_percentage(course, fair_rule):
    for percent in range(10, 51):
        lesson = LogTimeExperiment(course=course, percent=percent, seed=percent % 20 + 1)
        _, verdicts, fairest = lesson.sentences()
        assert f"{fair_rule} favours neither" in verdicts and fair_rule.lower() in fairest
        for rule in log_time.RULES:
            early, late = lesson.percent_responding(rule)
            assert (f"{rule} favours long follow-up, by {late - early} " in verdicts) == (late > early)
            assert (f"{rule} favours short follow-up, by {early - late} " in verdicts) == (early > late)


def test_every_tumour_and_every_rule_lies_inside_the_picture():
    lesson = LogTimeExperiment(course="at a steady pace", percent=50)
    (figure,) = lesson.figures().values()
    for axes in figure.axes:
        bottom, top = axes.get_ylim()
        assert bottom < axes.dataLim.y0 and axes.dataLim.y1 < top
