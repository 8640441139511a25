"""Repeated nested cross-validation, cut into tasks that can run in any order, anywhere.

A task is one feature set, or all the named models, in one outer fold; the final refit is one more fold that
holds nobody out. Rows are counted by their place in ``development.shuffled(protocol.seed)``, so a result
holds no ID.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from radnest.classifiers.registry import CLASSIFIERS
from radnest.fitted.harmoniser import SITE
from radnest.learning.candidate_models import CandidateModels, Part, key
from radnest.learning.dataset import Dataset
from radnest.learning.named_models import NamedModel, NamedModels
from radnest.learning.validation.folds import draw_folds
from radnest.learning.validation.inner_folds import Fitted, InnerFolds
from radnest.learning.validation.limits import refuse_unworkable
from radnest.learning.validation.training_set import TrainingSet
from radnest.packing import State
from radnest.protocol import Protocol
from radnest.protocol.models import Learner

ALGORITHM = 5
"""Raised whenever a task's result changes."""


@dataclass(frozen=True, eq=False)
class Fold:
    repeat: int
    """From 1; 0 for the final refit."""
    number: int
    held_out: np.ndarray
    """For each row, whether this fold keeps it from training."""

    def task_name(self, part: Part) -> str:
        return f"{_group(part)}-{f'repeat{self.repeat}-fold{self.number}' if self.repeat else 'final'}"


@dataclass(frozen=True, eq=False)
class Task:
    fold: Fold
    parts: tuple[Part, ...]
    stored: frozenset[str]
    """The keys of those whose fitted pipelines are needed later."""

    @property
    def name(self) -> str:
        return self.fold.task_name(self.parts[0])

    @property
    def is_optional(self) -> bool:
        """Whether its result may be ``{"obstacle": reason}``, while the study goes on without it."""
        return _is_optional(self.parts[0])


def outer_folds(shuffled: Dataset, protocol: Protocol) -> list[Fold]:
    """Repeat after repeat, and the final refit last."""
    settings, folds = protocol.validation, []
    for repeat in range(1, settings.repeats + 1):
        random = np.random.default_rng([protocol.seed, repeat])
        drawn = draw_folds(shuffled.y, shuffled.patients, settings.outer_folds, random)
        folds += [Fold(repeat, number + 1, drawn == number) for number in range(settings.outer_folds)]
    return [*folds, Fold(0, 0, np.zeros(len(shuffled), bool))]


def plan_tasks(development: Dataset, protocol: Protocol) -> list[Task]:
    """The widest feature set comes first, since its tasks take longest."""
    refuse_unworkable(development, protocol)
    lineup = CandidateModels.of(development, protocol.model)
    stored = {0: lineup.parts, 1: lineup.explaining}
    folds = outer_folds(development.shuffled(protocol.seed), protocol)
    return tasks_for(lineup.parts, folds, lambda fold: stored.get(fold.repeat, []))


def tasks_for(
    parts: Iterable[Part], folds: list[Fold], stored: Callable[[Fold], list[Part]] = lambda fold: []
) -> list[Task]:
    groups: dict[str, list[Part]] = {}
    for part in parts:
        groups.setdefault(_group(part), []).append(part)
    return [
        Task(fold, tuple(group), frozenset(map(key, stored(fold))))
        for group in groups.values()
        for fold in folds
    ]


def run_task(task: Task, development: Dataset, protocol: Protocol) -> State:
    """Tune each model in inner folds, refit it on all training rows, and score the rows held out."""
    first = task.parts[0]
    if isinstance(first, Learner) and task.is_optional:
        reason = CLASSIFIERS[first.classifier].obstacle()
        if reason:
            return {"obstacle": reason}
    data, held_out = development.shuffled(protocol.seed), task.fold.held_out
    frame = data.columns(data.all_kinds if isinstance(first, NamedModel) else first.features)
    if protocol.model.combat and first.features != "volume":
        frame = data.with_sites(frame)
    unseen, frame = frame[held_out], frame[~held_out]
    y, patients = data.y[~held_out], data.patients[~held_out]
    random = np.random.default_rng([protocol.seed, task.fold.repeat, task.fold.number, 1])

    def training_on(rows: np.ndarray) -> TrainingSet:
        seed = int(random.integers(2**31))
        return TrainingSet(frame[rows], y[rows], patients[rows], protocol, seed, data.kinds, data.replicates)

    with threadpool_limits(1):
        inner = InnerFolds(frame, y, patients, protocol.validation, random, training_on)
        return _learn(task, inner, unseen, protocol) | _about_columns(frame, inner.whole, task)


def _learn(task: Task, inner: InnerFolds, unseen: pd.DataFrame, protocol: Protocol) -> State:
    """`unseen` comes without outcomes, and is only ever scored."""
    named, learned = NamedModels(inner, protocol.model, whole_grid=not task.fold.repeat), {}
    for part in task.parts:
        fitted = named.fitted(part) if isinstance(part, NamedModel) else inner.refitted(inner.tuned(part))
        scores = [member.weight * member.pipeline.score(unseen) for member in fitted.members]
        learned[key(part)] = {
            "learners": [member.learner.model_dump(mode="json", warnings=False) for member in fitted.members],
            "weights": [member.weight for member in fitted.members],
            "pipelines": [
                member.pipeline.to_state() for member in fitted.members if key(part) in task.stored
            ],
            "columns": sum(len(member.pipeline.encoder.columns) for member in fitted.members),
            "selected": _selected(fitted, inner.whole),
            "bounded": fitted.bounded,
            "inner": fitted.scores.ravel(),
            "outer": sum(scores, np.zeros(len(unseen))),
            **fitted.details,
        }
    return {"inner_folds": inner.numbers.ravel(), "learners": learned}


def _selected(fitted: Fitted, training: TrainingSet) -> list[str]:
    """What a chain or the vote kept; of a model that is offered every column, what it uses."""
    encoders = [
        member.pipeline.encoder
        if member.learner.selection in ("none", "weighted")
        else training.prepared(member.learner)[0]
        for member in fitted.members
    ]
    return sorted({column for encoder in encoders for column in encoder.columns})


def _about_columns(frame: pd.DataFrame, training: TrainingSet, task: Task) -> State:
    voted = any(isinstance(part, Learner) and part.votes for part in task.parts)
    encoder = training.encoder
    return {
        "consensus": _consensus(training) if voted else {},
        "fell_back": voted and bool(training.votes.fell_back),
        "unusable": list(frame.columns.difference([*encoder.columns, *(training.fragile or ()), SITE])),
        "rare": [name for name, known in encoder.categories.items() if frame[name].nunique() > len(known)],
        "fragile": training.fragile,
        "sites": list(training.harmoniser.sites) if training.harmoniser else [],
    }


def _consensus(training: TrainingSet) -> dict[str, int]:
    """The votes for each column that was kept; for a categorical one, those of its best category."""
    votes = training.votes
    return {training.encoder.terms[at][0]: int(votes.votes[at]) for at in votes.kept[::-1]}


def _is_optional(part: Part) -> bool:
    return isinstance(part, Learner) and not CLASSIFIERS[part.classifier].can_be_final


def _group(part: Part) -> str:
    if isinstance(part, NamedModel):
        return "named"
    return part.features.replace("+", "-") + f"-{part.classifier}" * _is_optional(part)
