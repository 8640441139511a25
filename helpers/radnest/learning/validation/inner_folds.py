"""The inner folds of one training set: where every setting and every choice of model is made."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from radnest.classifiers.declaration import Candidate
from radnest.classifiers.registry import CLASSIFIERS, fit, quick_score
from radnest.fitted.pipeline import Pipeline
from radnest.fitted.scorers import Boosted
from radnest.learning.selection.filters import balanced_weights
from radnest.learning.validation.folds import draw_folds
from radnest.learning.validation.training_set import TrainingSet
from radnest.packing import State
from radnest.protocol.learning import ValidationSettings
from radnest.protocol.models import Learner
from radnest.stats.auc import auc


class InnerFold(NamedTuple):
    repeat: int
    held: np.ndarray
    training: TrainingSet
    unseen: pd.DataFrame
    """The held rows, harmonised as this fold learnt to."""


@dataclass(frozen=True, eq=False)
class Tuned:
    learner: Learner
    candidate: Candidate
    scores: np.ndarray
    """Out of fold, as repeats by rows."""


class Member(NamedTuple):
    learner: Learner
    pipeline: Pipeline
    weight: float = 1.0


@dataclass(frozen=True, eq=False)
class Fitted:
    """A model refitted on the whole training set. Its score is the weighted sum of its members'."""

    members: list[Member]
    scores: np.ndarray
    """Out of fold, as repeats by rows."""
    bounded: bool
    """Whether its scores can go into the calibrator as they are."""
    details: State = field(default_factory=dict)


class InnerFolds:
    def __init__(
        self,
        frame: pd.DataFrame,
        y: np.ndarray,
        patients: np.ndarray,
        settings: ValidationSettings,
        random: np.random.Generator,
        training_on: Callable[[np.ndarray], TrainingSet],
    ) -> None:
        self.y, count = y, settings.inner_folds
        drawn = [draw_folds(y, patients, count, random) for _ in range(settings.inner_repeats)]
        self.numbers = np.array(drawn) + count * np.arange(len(drawn))[:, None]
        """Repeats by rows. No two folds share a number."""
        self.folds = []
        for repeat, numbers in enumerate(drawn):
            for held in (numbers == number for number in np.unique(numbers)):
                training = training_on(~held)
                self.folds.append(InnerFold(repeat, held, training, training.harmonised(frame[held])))
        self.whole = training_on(np.ones(len(y), bool))

    def aucs(self, scores: np.ndarray) -> np.ndarray:
        return fold_aucs(np.tile(self.y, len(scores)), scores.ravel(), self.numbers.ravel())

    def tuned(self, learner: Learner) -> Tuned:
        """The candidate with the best mean AUC; of equals, the first."""
        prepared = [fold.training.prepared(learner) for fold in self.folds]
        unseen = [
            encoder.transform(fold.unseen) for fold, (encoder, _) in zip(self.folds, prepared, strict=True)
        ]
        tried = []
        for candidate in learner.candidates:
            stages = int(candidate["trees"]) if learner.early_stopping else 1
            scores = np.empty((stages, *self.numbers.shape))
            for fold, (_, sample), x in zip(self.folds, prepared, unseen, strict=True):
                scorer = fit(learner.classifier, candidate, sample)
                if learner.early_stopping and isinstance(scorer, Boosted):
                    scores[:, fold.repeat, fold.held] = _padded(scorer.staged(x), stages)
                else:
                    scores[:, fold.repeat, fold.held] = quick_score(scorer, x)
            stop = self._best_stage(scores) if learner.early_stopping else 0
            settings = candidate | {"trees": stop + 1.0} if learner.early_stopping else candidate
            tried.append(Tuned(learner, settings, scores[stop].copy()))
        return max(tried, key=lambda one: mean_of(self.aucs(one.scores)))

    def refitted(self, tuned: Tuned) -> Fitted:
        learner = tuned.learner
        bounded = learner.scaling != "z" and CLASSIFIERS[learner.classifier].bounded_scores
        return Fitted([Member(learner, self.whole.pipeline(learner, tuned.candidate))], tuned.scores, bounded)

    def _best_stage(self, staged: np.ndarray) -> int:
        loss = np.logaddexp(0, staged * (1 - 2 * self.y)) * balanced_weights(self.y)
        return int(np.round(loss.sum(axis=(1, 2)), 10).argmin())


def fold_aucs(y: np.ndarray, score: np.ndarray, folds: np.ndarray) -> np.ndarray:
    return np.array([auc(y[folds == number], score[folds == number]) for number in np.unique(folds)])


def mean_of(aucs: np.ndarray) -> float:
    """Rounded, so that equally good candidates tie exactly."""
    return round(float(np.nanmean(aucs)), 12)


def _padded(staged: np.ndarray, stages: int) -> np.ndarray:
    """LightGBM stops adding trees once none would split."""
    return np.pad(staged, ((0, stages - len(staged)), (0, 0)), "edge")
