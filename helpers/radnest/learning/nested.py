"""Repeated nested cross-validation, cut into tasks that can run in any order, anywhere.

A task is one feature set in one outer fold; the final refit is one more fold that holds nobody out. Rows are
counted by their place in ``development.shuffled(protocol.seed)``, so a result holds no ID.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from radnest.learning.classifiers import fit, quick_score
from radnest.learning.dataset import Dataset
from radnest.learning.folds import draw_folds
from radnest.learning.limits import refuse_unworkable
from radnest.learning.lineup import Lineup, key
from radnest.learning.training import Training
from radnest.packing import State
from radnest.protocol import Protocol
from radnest.protocol.learning import Learner
from radnest.stats.auc import auc

ALGORITHM = 3
"""Raised whenever a task's result changes."""


@dataclass(frozen=True, eq=False)
class Fold:
    repeat: int
    """From 1; 0 for the final refit."""
    number: int
    held_out: np.ndarray
    """For each row, whether this fold keeps it from training."""

    def task_name(self, feature_set: str) -> str:
        place = f"repeat{self.repeat}-fold{self.number}" if self.repeat else "final"
        return f"{feature_set.replace('+', '-')}-{place}"


@dataclass(frozen=True, eq=False)
class Task:
    fold: Fold
    learners: tuple[Learner, ...]
    """They share one feature set."""
    stored: frozenset[str]
    """The keys of those whose fitted pipeline is needed later."""

    @property
    def name(self) -> str:
        return self.fold.task_name(self.learners[0].features)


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
    lineup = Lineup.of(development, protocol.model)
    by_set: dict[str, list[Learner]] = {}
    for learner in lineup.learners:
        by_set.setdefault(learner.features, []).append(learner)
    stored = {0: lineup.learners, 1: [lineup.explained, *lineup.deliverable]}
    folds = outer_folds(development.shuffled(protocol.seed), protocol)
    return [
        Task(fold, tuple(learners), frozenset(map(key, stored.get(fold.repeat, []))))
        for learners in by_set.values()
        for fold in folds
    ]


def run_task(task: Task, development: Dataset, protocol: Protocol) -> State:
    """Tune each learner in inner folds, refit it on all training rows, and score the rows held out."""
    data, held_out = development.shuffled(protocol.seed), task.fold.held_out
    frame = data.columns(task.learners[0].features)
    with threadpool_limits(1):
        return _learn(
            task, frame[~held_out], data.y[~held_out], data.patients[~held_out], frame[held_out], protocol
        )


def _learn(
    task: Task,
    frame: pd.DataFrame,
    y: np.ndarray,
    patients: np.ndarray,
    unseen: pd.DataFrame,
    protocol: Protocol,
) -> State:
    """`unseen` comes without outcomes, and is only ever scored."""
    random = np.random.default_rng([protocol.seed, task.fold.repeat, task.fold.number, 1])
    inner = draw_folds(y, patients, protocol.validation.inner_folds, random)

    def training_on(rows: np.ndarray) -> Training:
        return Training(frame[rows], y[rows], patients[rows], protocol, int(random.integers(2**31)))

    scores = [np.empty((len(learner.candidates), len(y))) for learner in task.learners]
    for held in (inner == number for number in np.unique(inner)):
        training = training_on(~held)
        for learner, into in zip(task.learners, scores, strict=True):
            encoder, sample = training.prepared(learner)
            x = encoder.transform(frame[held])
            for at, candidate in enumerate(learner.candidates):
                into[at, held] = quick_score(fit(learner.classifier, candidate, sample), x)

    training, learned = training_on(np.ones(len(y), bool)), {}
    for learner, tried in zip(task.learners, scores, strict=True):
        best = int(np.argmax([mean_auc(y, score, inner) for score in tried]))
        pipeline = training.pipeline(learner, learner.candidates[best])
        learned[key(learner)] = {
            "candidate": best,
            "columns": len(pipeline.encoder.columns),
            "inner": tried[best],
            "outer": pipeline.score(unseen),
            "pipeline": pipeline.to_state() if key(learner) in task.stored else None,
        }
    voted = any(learner.selection != "none" for learner in task.learners)
    return {
        "inner_folds": inner,
        "learners": learned,
        "consensus": _consensus(training) if voted else {},
        "fell_back": voted and bool(training.votes.fell_back),
        "unusable": list(frame.columns.difference(training.encoder.columns)),
        "rare": [
            name for name, known in training.encoder.categories.items() if frame[name].nunique() > len(known)
        ],
    }


def mean_auc(y: np.ndarray, score: np.ndarray, folds: np.ndarray) -> float:
    """Rounded, so that equally good candidates tie exactly."""
    values = [auc(y[folds == number], score[folds == number]) for number in np.unique(folds)]
    return round(float(np.nanmean(values)), 12)


def _consensus(training: Training) -> dict[str, int]:
    """The votes for each column that was kept; for a categorical one, those of its best category."""
    votes = training.votes
    return {training.encoder.terms[at][0]: int(votes.votes[at]) for at in votes.kept[::-1]}
