"""Repeated nested cross-validation, cut into tasks that can run in any order, anywhere.

A task is one feature set, or all the named models, in one outer fold. The final fit is one more fold, which
holds nobody out. Rows are counted by their place in ``development.shuffled(protocol.seed)``, so a task's
result holds no ID.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from radnest.classifiers.registry import CLASSIFIERS
from radnest.fitted.harmoniser import SITE
from radnest.learning.candidate_models import (
    FEW_TERMS,
    CandidateModels,
    NamedModel,
    Part,
    part_key,
)
from radnest.learning.dataset import Dataset
from radnest.learning.named_models import PartFitter
from radnest.learning.validation.folds import draw_folds
from radnest.learning.validation.inner_folds import FittedPart, InnerFolds
from radnest.learning.validation.limits import refuse_unworkable
from radnest.learning.validation.training_set import TrainingSet
from radnest.packing import State
from radnest.protocol import Protocol
from radnest.protocol.models import Learner

ALGORITHM = 5
"""Raise this whenever a task's result changes, so that stored folds are fitted again."""

_FINAL_FIT = 0
"""The repeat to which the final fit belongs. The real repeats count from 1."""


@dataclass(frozen=True, eq=False)
class OuterFold:
    """One outer fold, or the final fit."""

    repeat: int
    number: int
    held_out: np.ndarray
    """For each row, whether this fold keeps it out of training."""

    def task_name(self, part: Part) -> str:
        """Give the name of the task that fits this part in this fold."""
        if self.repeat == _FINAL_FIT:
            return f"{_task_group(part)}-final"
        return f"{_task_group(part)}-repeat{self.repeat}-fold{self.number}"


@dataclass(frozen=True, eq=False)
class Task:
    """The parts that are fitted together in one outer fold, sharing their selection."""

    fold: OuterFold
    parts: tuple[Part, ...]
    pipelines_kept: frozenset[str]
    """The keys of the parts whose fitted pipelines are needed later. Of the others, scores are enough."""

    @property
    def name(self) -> str:
        """The name under which the task's result is stored."""
        return self.fold.task_name(self.parts[0])

    @property
    def is_optional(self) -> bool:
        """Whether its result may be ``{"obstacle": reason}``, while the study goes on without it."""
        return _is_optional(self.parts[0])


def outer_folds(shuffled: Dataset, protocol: Protocol) -> list[OuterFold]:
    """Give the outer folds of one repeat after another, and last the final fit."""
    settings = protocol.validation
    folds = []
    for repeat in range(1, settings.repeats + 1):
        random = np.random.default_rng([protocol.seed, repeat])
        fold_of_row = draw_folds(shuffled.strata, shuffled.patients, settings.outer_folds, random)
        for number in range(settings.outer_folds):
            folds.append(OuterFold(repeat, number + 1, fold_of_row == number))
    folds.append(OuterFold(_FINAL_FIT, 0, np.zeros(len(shuffled), bool)))
    return folds


def plan_tasks(development: Dataset, protocol: Protocol) -> list[Task]:
    """Give all of a study's tasks. The widest feature set comes first, since its tasks take longest."""
    refuse_unworkable(development, protocol)
    models = CandidateModels.of(development, protocol.model)
    folds = outer_folds(development.shuffled(protocol.seed), protocol)
    # The final fit's pipelines score the test set. The first repeat's show how steady the models are, and
    # give the SHAP values if there is no test set.
    kept_in_first_repeat = [*models.explained_parts, *filter(_is_small, models.parts)]
    return tasks_for(models.parts, folds, {_FINAL_FIT: models.parts, 1: kept_in_first_repeat})


def tasks_for(
    parts: Iterable[Part], folds: list[OuterFold], kept_by_repeat: Mapping[int, Sequence[Part]]
) -> list[Task]:
    """Give the tasks that fit these parts in these folds. `kept_by_repeat` says whose pipelines are kept."""
    groups = defaultdict(list)
    for part in parts:
        groups[_task_group(part)].append(part)
    keys_kept = {repeat: frozenset(map(part_key, kept)) for repeat, kept in kept_by_repeat.items()}
    tasks = []
    for group in groups.values():
        for fold in folds:
            tasks.append(Task(fold, tuple(group), keys_kept.get(fold.repeat, frozenset())))
    return tasks


def run_task(task: Task, development: Dataset, protocol: Protocol) -> State:
    """Tune each part in inner folds, refit it on all the training rows, and score the rows held out.

    This is the one place where an outer fold's rows are parted. Held-out rows go on without their outcomes.
    """
    first = task.parts[0]
    if isinstance(first, Learner) and task.is_optional:
        obstacle = CLASSIFIERS[first.classifier].obstacle()
        if obstacle:
            return {"obstacle": obstacle}

    data = development.shuffled(protocol.seed)
    columns = _columns_for(first, data, protocol)
    unseen = columns[task.fold.held_out]
    in_training = ~task.fold.held_out
    frame = columns[in_training]
    y = data.y[in_training]
    patients = data.patients[in_training]
    random = np.random.default_rng([protocol.seed, task.fold.repeat, task.fold.number, 1])

    def training_set_of(rows: np.ndarray) -> TrainingSet:
        seed = int(random.integers(2**31))
        return TrainingSet(
            frame[rows],
            y[rows],
            patients[rows],
            protocol,
            seed,
            data.records,
            data.outcome_kind,
            data.replicates,
            data.perturbed,
        )

    with threadpool_limits(1):
        inner = InnerFolds(
            frame, y, patients, data.outcome_kind, protocol.validation, random, training_set_of
        )
        fitter = PartFitter(inner, protocol.model, whole_grid=task.fold.repeat == _FINAL_FIT)
        by_part = {}
        for part in task.parts:
            key = part_key(part)
            by_part[key] = _record_part(fitter.fit(part), inner.whole, unseen, key in task.pipelines_kept)
        about_columns = _record_columns(task, frame, inner.whole)
    # These names are those of stored folds. "learners" has a record for each part, by its key.
    return {"inner_folds": inner.fold_numbers.ravel(), "learners": by_part, **about_columns}


def _columns_for(part: Part, data: Dataset, protocol: Protocol) -> pd.DataFrame:
    """Give the columns that a part's task works on. The named models share one task, so it gets them all."""
    if isinstance(part, NamedModel):
        columns = data.columns(data.full_feature_set)
    else:
        columns = data.columns(part.features)
    # The small model takes features as they are measured, or it could not be worked by hand.
    if protocol.model.combat and part.features != "volume" and not _is_small(part):
        return data.with_sites(columns)
    return columns


def _record_part(
    fitted: FittedPart, training: TrainingSet, unseen: pd.DataFrame, keep_pipelines: bool
) -> State:
    """Score the held-out rows, and give as plain data all that is needed of the part later."""
    members = fitted.members
    held_out_scores = np.zeros(len(unseen))
    selected = set()
    pipelines = []
    for member in members:
        held_out_scores += member.weight * member.pipeline.score(unseen)
        if member.learner.selection in ("none", "weighted"):  # It was offered every column.
            selected.update(member.pipeline.encoder.columns)
        else:
            encoder, _ = training.prepare(member.learner)
            selected.update(encoder.columns)
        if keep_pipelines:
            pipelines.append(member.pipeline.to_state())
    return {
        "learners": [member.learner.model_dump(mode="json", warnings=False) for member in members],
        "weights": [member.weight for member in members],
        "pipelines": pipelines,
        "columns": sum(len(member.pipeline.encoder.columns) for member in members),
        "selected": sorted(selected),
        "bounded": fitted.bounded,
        "inner": fitted.scores.ravel(),
        "outer": held_out_scores,
        **fitted.details,
    }


def _record_columns(task: Task, frame: pd.DataFrame, training: TrainingSet) -> State:
    """Give what became of the columns in this fold, for Table 3 and the notes on training."""
    encoder = training.encoder
    accounted_for = [*encoder.columns, *(training.fragile or []), SITE]
    record: State = {
        "consensus": {},
        "fell_back": False,
        "unusable": list(frame.columns.difference(accounted_for)),
        "rare": [name for name, known in encoder.categories.items() if frame[name].nunique() > len(known)],
        "fragile": training.fragile,
        "sites": [],
    }
    if training.harmoniser:
        record["sites"] = list(training.harmoniser.sites)
    if any(isinstance(part, Learner) and part.votes for part in task.parts):
        votes = training.votes
        record["fell_back"] = bool(votes.fell_back)
        # The kept terms come best first. In reverse, a column ends with its best category's votes.
        for place in votes.kept[::-1]:
            column, _ = encoder.terms[place]
            record["consensus"][column] = int(votes.votes[place])
    return record


def _is_small(part: Part) -> bool:
    return isinstance(part, Learner) and part.selection == FEW_TERMS


def _is_optional(part: Part) -> bool:
    return isinstance(part, Learner) and not CLASSIFIERS[part.classifier].can_be_final


def _task_group(part: Part) -> str:
    """Give the name that the parts of one task share. A model that may not run has a task of its own."""
    if isinstance(part, NamedModel):
        return "named"
    if _is_small(part):
        return "small"
    feature_set = part.features.replace("+", "-")
    if _is_optional(part):
        return f"{feature_set}-{part.classifier}"
    return feature_set
