"""Roughly how long training will take, so that the user hears it before it starts."""

from collections import Counter
from collections.abc import Iterable

from radnest.classifiers.registry import CLASSIFIERS
from radnest.learning.candidate_models import NamedModel
from radnest.learning.dataset import Dataset
from radnest.learning.validation.nested import Task
from radnest.protocol import Protocol
from radnest.protocol.models import Learner

_HALF_AN_HOUR = 1800
_CELLS_A_SECOND_VOTING = 30_000
_CELLS_A_SECOND_OTHERWISE = 400_000
"""How fast a task's selection gets through the table, with the five selectors and without them."""


def seconds_by_method(tasks: Iterable[Task], data: Dataset, protocol: Protocol) -> Counter[str]:
    """Estimate the CPU seconds of feature selection and of each classifier, from measured rates."""
    inner_fits = protocol.validation.inner_folds * protocol.validation.inner_repeats
    seconds = Counter[str]()
    for task in tasks:
        learners = _learners_of(task)
        seconds["feature selection"] += _selection_seconds(learners, data.features.size)
        for learner in learners:
            classifier = CLASSIFIERS[learner.classifier]
            fits = inner_fits * len(learner.candidates)
            seconds[classifier.title] += round(classifier.seconds_a_fit(len(data)) * fits)
    return seconds


def advice_if_long(seconds: Counter[str], cores: int) -> list[str]:
    """Give a sentence on how to shorten training if it takes over half an hour, and else nothing."""
    if seconds.total() / cores < _HALF_AN_HOUR:
        return []
    slowest, _ = seconds.most_common(1)[0]
    return [
        f"At this size training takes over half an hour, most of all for {slowest}. "
        "Finished folds are kept if it is stopped. Fewer repeats (--repeats), fewer classifiers "
        "(model.classifiers) or a cluster (--scheduler) would shorten it."
    ]


def _learners_of(task: Task) -> list[Learner]:
    learners: list[Learner] = []
    for part in task.parts:
        if isinstance(part, NamedModel):
            learners.extend(part.learners)
        else:
            learners.append(part)
    return learners


def _selection_seconds(learners: list[Learner], cells: int) -> int:
    if all(learner.features in ("clinical", "volume") for learner in learners):
        return 1
    if any(learner.votes for learner in learners):
        return 1 + cells // _CELLS_A_SECOND_VOTING
    return 1 + cells // _CELLS_A_SECOND_OTHERWISE
