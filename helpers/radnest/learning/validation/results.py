"""From the tasks' results to each outer fold's finished model, with its link and its threshold.

Every choice here rests on inner-fold scores of the fold's own training rows. The rows that the fold holds
out, and the test set, have no say. (Like all development rows, held-out ones do bear on how the folds are
drawn: see `Dataset.shuffled`.)
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from radnest.classifiers.registry import CLASSIFIERS, work_file_scorers
from radnest.fitted.links import Link
from radnest.fitted.pipeline import Pipeline
from radnest.fitted.predictor import Predictor
from radnest.learning.candidate_models import Blend, CandidateModels, Options, Part, SteadiedLearner, part_key
from radnest.learning.dataset import Dataset
from radnest.learning.validation.inner_folds import discrimination_by_fold, mean_over_folds
from radnest.learning.validation.nested import OuterFold, outer_folds
from radnest.packing import State
from radnest.protocol import Protocol
from radnest.protocol.models import Learner

_SMALLEST_SPREAD = 0.05
"""A part whose scores hardly vary is not blown up beyond this, in a blend."""


@dataclass(frozen=True, eq=False)
class FoldModel:
    """The model of one outer fold, or the final model."""

    parts: Blend
    learned: Sequence[State]
    """For each part, what its task recorded."""
    weights: np.ndarray
    link: Link

    @property
    def learners(self) -> list[Learner]:
        """One learner for each pipeline, as the inner folds settled them."""
        learners: list[Learner] = []
        for part in self.learned:
            learners.extend(Learner.model_construct(**settings) for settings in part["learners"])
        return learners

    def held_out_predictions(self) -> np.ndarray:
        """Give the predictions for the rows that the fold held out."""
        return self.link.predict(_blend_scores(self.learned, self.weights, "outer"))

    def pipelines(self) -> tuple[Pipeline, ...]:
        """Give the fitted pipelines. Only the final fit and the first repeat keep theirs."""
        scorers = work_file_scorers()
        pipelines: list[Pipeline] = []
        for part in self.learned:
            pipelines.extend(Pipeline.from_state(state, scorers) for state in part["pipelines"])
        return tuple(pipelines)

    def predictor(self) -> Predictor:
        """Give the model in the form that predicts for new rows."""
        pipeline_weights = []
        for part, weight in zip(self.learned, self.weights, strict=True):
            pipeline_weights.append(weight * np.array(part["weights"]))
        return Predictor(self.pipelines(), np.concatenate(pipeline_weights), self.link)


class NestedResults:
    """The results of all tasks, by their names, with the rows and the folds that they refer to."""

    def __init__(self, states: Mapping[str, State], development: Dataset, protocol: Protocol) -> None:
        self.states = states
        self.protocol = protocol
        self.data = development.shuffled(protocol.seed)
        self.y = self.data.y
        self.patients = self.data.patients
        self.models = CandidateModels.of(development, protocol.model)
        *self.outer_folds, self.final_fit = outer_folds(self.data, protocol)

    @property
    def first_repeat(self) -> list[OuterFold]:
        """The outer folds of the first repeat, which hold out every row once."""
        return [fold for fold in self.outer_folds if fold.repeat == 1]

    def task(self, fold: OuterFold, part: Part) -> State:
        """Give the whole result of the task that fitted this part in this fold."""
        return self.states[fold.task_name(part)]

    def learned(self, fold: OuterFold, part: Part) -> State:
        """Give what was recorded of this part in this fold."""
        return self.task(fold, part)["learners"][part_key(part)]

    def obstacle(self, part: Part) -> str:
        """Give the reason why a part could not be run, or nothing if it was run."""
        for fold in [*self.outer_folds, self.final_fit]:
            if "obstacle" in self.task(fold, part):
                return str(self.task(fold, part)["obstacle"])
        return ""

    @property
    def steps_run(self) -> frozenset[str]:
        """Of `icc`, `combat` and `steadying`, which a study may skip, those that the final fit had."""
        final = self.task(self.final_fit, self.models.widest)
        steps = set()
        if final["fragile"] is not None:
            steps.add("icc")
        if final["sites"]:
            steps.add("combat")
        if any(isinstance(part, SteadiedLearner) for part in self.models.final_parts):
            steps.add("steadying")
        return frozenset(steps)

    def model(self, fold: OuterFold, options: Options) -> FoldModel:
        """Choose the option that does best in the fold's inner folds, and fit its link and threshold.

        Those are fitted to the chosen option's inner out-of-fold scores, with the inner repeats end to end.
        """
        kind = self.data.outcome_kind
        repeats = self.protocol.validation.inner_repeats
        y = self.y[~fold.held_out]
        patients = self.patients[~fold.held_out]

        parts = self._best_option(fold, options)
        learned = [self.learned(fold, part) for part in parts]
        weights = _blend_weights(parts, learned)
        link = kind.fit_link(
            y=np.concatenate([y] * repeats),
            score=_blend_scores(learned, weights, "inner"),
            patients=np.tile(patients, repeats),
            bounded=all(part["bounded"] for part in learned),
            min_sensitivity=self.protocol.model.min_sensitivity,
            min_specificity=self.protocol.model.min_specificity,
        )
        return FoldModel(parts, learned, weights, link)

    def _best_option(self, fold: OuterFold, options: Options) -> Blend:
        """Give the option with the best mean over the inner folds. One that uses no column comes last."""
        if len(options) == 1:
            return options[0]
        y = self.y[~fold.held_out]
        fold_numbers = self.task(fold, options[0][0])["inner_folds"].reshape(-1, len(y))

        def merit(blend: Blend) -> tuple[bool, float]:
            learned = [self.learned(fold, part) for part in blend]
            scores = _blend_scores(learned, _blend_weights(blend, learned), "inner").reshape(-1, len(y))
            by_fold = discrimination_by_fold(self.data.outcome_kind, y, scores, fold_numbers)
            uses_a_column = any(part["columns"] for part in learned)
            return uses_a_column, mean_over_folds(by_fold)

        return max(options, key=merit)


def say_in_a_blend(part: Part) -> float:
    """Give how much a part counts beside the others. All count the same, unless they are steadied."""
    if isinstance(part, SteadiedLearner):
        return CLASSIFIERS[part.classifier].steadying
    return 1.0


def _blend_weights(parts: Blend, learned: Sequence[State]) -> np.ndarray:
    """Give weights under which the spread of each part's scores is in proportion to its say."""
    says = np.array([say_in_a_blend(part) for part in parts])
    spreads = np.array([part["inner"].std() for part in learned])
    return says / (says.sum() * np.maximum(spreads, _SMALLEST_SPREAD))


def _blend_scores(learned: Sequence[State], weights: np.ndarray, which: str) -> np.ndarray:
    """Add up the parts' "inner" (out-of-fold) or "outer" (held-out) scores."""
    total = np.zeros(len(learned[0][which]))
    for part, weight in zip(learned, weights, strict=True):
        total += weight * part[which]
    return total
