"""The inner folds of one training set, in which every setting is chosen."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from radnest.classifiers.declaration import Candidate
from radnest.classifiers.registry import CLASSIFIERS, fit, quick_score
from radnest.fitted.pipeline import Pipeline
from radnest.fitted.scorers import Boosted
from radnest.learning.validation.folds import draw_folds
from radnest.learning.validation.training_set import TrainingSet
from radnest.outcomes.kind import OutcomeKind
from radnest.packing import State
from radnest.protocol.learning import ValidationSettings
from radnest.protocol.models import Learner


@dataclass(frozen=True, eq=False)
class InnerFold:
    """One inner fold: the rows that it holds out, and what is fitted to the others."""

    repeat: int
    held_out: np.ndarray
    training: TrainingSet
    unseen: pd.DataFrame
    """The held-out rows, harmonised as this fold's training rows taught."""


@dataclass(frozen=True, eq=False)
class Tuned:
    """A learner with the settings that did best in the inner folds."""

    learner: Learner
    candidate: Candidate
    scores: np.ndarray
    """Its out-of-fold scores, as repeats by rows."""


@dataclass(frozen=True, eq=False)
class Member:
    """One fitted pipeline of a part, and its weight there."""

    learner: Learner
    pipeline: Pipeline
    weight: float = 1.0


@dataclass(frozen=True, eq=False)
class FittedPart:
    """A part refitted on the whole training set. Its score is the weighted sum of its members' scores."""

    members: list[Member]
    scores: np.ndarray
    """Its out-of-fold scores, as repeats by rows."""
    bounded: bool
    """Whether an outlying patient's score stays moderate, so that the link can take it as it is."""
    details: State = field(default_factory=dict)


class InnerFolds:
    """Cross-validation within the training rows of one outer fold."""

    def __init__(
        self,
        frame: pd.DataFrame,
        y: np.ndarray,
        patients: np.ndarray,
        outcome_kind: OutcomeKind,
        settings: ValidationSettings,
        random: np.random.Generator,
        training_set_of: Callable[[np.ndarray], TrainingSet],
    ) -> None:
        """`training_set_of` is given a yes or no for each row, and sets up training on those rows alone."""
        self.y = y
        self.outcome_kind = outcome_kind
        self.fold_numbers = np.empty((settings.inner_repeats, len(y)), int)
        """Each row's fold, as repeats by rows. No two folds share a number, even in different repeats."""
        for repeat in range(settings.inner_repeats):
            drawn = draw_folds(outcome_kind.strata(y), patients, settings.inner_folds, random)
            self.fold_numbers[repeat] = drawn + repeat * settings.inner_folds

        self.folds = []
        for repeat, numbers in enumerate(self.fold_numbers):
            for number in np.unique(numbers):
                held_out = numbers == number
                training = training_set_of(~held_out)
                self.folds.append(InnerFold(repeat, held_out, training, training.harmonise(frame[held_out])))
        self.whole = training_set_of(np.ones(len(y), bool))

    def tune(self, learner: Learner) -> Tuned:
        """Give the candidate that discriminates best in the mean over folds. Of equals, the first wins."""
        unseen_matrices = []
        for fold in self.folds:
            encoder, _ = fold.training.prepare(learner)
            unseen_matrices.append(encoder.transform(fold.unseen))
        tried = [self._try(learner, candidate, unseen_matrices) for candidate in learner.candidates]
        return max(tried, key=lambda tuned: mean_over_folds(self.discrimination_by_fold(tuned.scores)))

    def refit(self, tuned: Tuned) -> FittedPart:
        """Fit a tuned learner to all the rows of these folds."""
        learner = tuned.learner
        pipeline = self.whole.fit_pipeline(learner, tuned.candidate)
        bounded = learner.scaling != "z" and CLASSIFIERS[learner.classifier].bounded_scores
        return FittedPart([Member(learner, pipeline)], tuned.scores, bounded)

    def discrimination_by_fold(self, scores: np.ndarray) -> np.ndarray:
        """Give the outcome's main measure in each fold, for out-of-fold scores of repeats by rows."""
        return discrimination_by_fold(self.outcome_kind, self.y, scores, self.fold_numbers)

    def _try(self, learner: Learner, candidate: Candidate, unseen_matrices: list[np.ndarray]) -> Tuned:
        """Fit one candidate in each fold, and score the rows that the fold holds out.

        With early stopping, the rows are scored after every tree, and the number of trees with the lowest
        loss over all folds is kept.
        """
        stages = int(candidate["trees"]) if learner.early_stopping else 1
        scores = np.empty((stages, *self.fold_numbers.shape))
        for fold, x in zip(self.folds, unseen_matrices, strict=True):
            _, sample = fold.training.prepare(learner)
            scorer = fit(learner.classifier, candidate, sample)
            if learner.early_stopping and isinstance(scorer, Boosted):
                staged = scorer.staged(x)
                missing_stages = stages - len(staged)  # LightGBM stops adding trees once none would split.
                scores[:, fold.repeat, fold.held_out] = np.pad(staged, ((0, missing_stages), (0, 0)), "edge")
            else:
                scores[:, fold.repeat, fold.held_out] = quick_score(scorer, x)
        if not learner.early_stopping:
            return Tuned(learner, candidate, scores[0])
        loss_by_stage = self.outcome_kind.loss(self.y, scores).sum(axis=(1, 2))
        best = int(np.round(loss_by_stage, 10).argmin())
        return Tuned(learner, candidate | {"trees": best + 1.0}, scores[best].copy())


def discrimination_by_fold(
    outcome_kind: OutcomeKind, y: np.ndarray, scores: np.ndarray, fold_numbers: np.ndarray
) -> np.ndarray:
    """Give the outcome's main measure in each fold. `scores` and `fold_numbers` are repeats by rows."""
    values = []
    for score, numbers in zip(scores, fold_numbers, strict=True):
        for number in np.unique(numbers):
            rows = numbers == number
            values.append(outcome_kind.discrimination(y[rows], score[rows]))
    return np.array(values)


def mean_over_folds(values: np.ndarray) -> float:
    """Give the mean of the folds that have a value, rounded so that equally good candidates tie exactly."""
    return round(float(np.nanmean(values)), 12)
