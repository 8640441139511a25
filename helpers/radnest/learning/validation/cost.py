"""Roughly how long training will take, so that the user hears it before it starts."""

from collections import Counter
from collections.abc import Iterable

from radnest.classifiers.registry import CLASSIFIERS
from radnest.learning.dataset import Dataset
from radnest.learning.named_models import NamedModel
from radnest.learning.validation.nested import Task
from radnest.protocol import Protocol

_PATIENCE_SECONDS = 1800


def seconds_by_method(tasks: Iterable[Task], data: Dataset, protocol: Protocol) -> Counter[str]:
    """CPU seconds, from rates that the benchmarks measured."""
    rows, cells = len(data), data.features.size
    fits = protocol.validation.inner_folds * protocol.validation.inner_repeats
    seconds = Counter[str]()
    for task in tasks:
        learners = [
            one for part in task.parts for one in (part.learners if isinstance(part, NamedModel) else [part])
        ]
        is_wide = any(one.features not in ("clinical", "volume") for one in learners)
        rate = 30_000 if any(one.votes for one in learners) else 400_000
        seconds["feature selection"] += 1 + is_wide * cells // rate
        for one in learners:
            each = CLASSIFIERS[one.classifier].seconds_a_fit(rows)
            seconds[CLASSIFIERS[one.classifier].title] += round(each * fits * len(one.candidates))
    return seconds


def advice_if_long(seconds: Counter[str], cores: int) -> list[str]:
    if seconds.total() / cores < _PATIENCE_SECONDS:
        return []
    return [
        f"At this size training takes over half an hour, most of all for {seconds.most_common(1)[0][0]}. "
        "Finished folds are kept if it is stopped. Fewer repeats (--repeats), fewer classifiers "
        "(model.classifiers) or a cluster (--scheduler) would shorten it."
    ]
