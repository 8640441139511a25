"""From the tasks' results to each fold's finished model. Every choice rests on inner-fold scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from radnest.learning.calibration import fit_calibrator
from radnest.learning.dataset import Dataset
from radnest.learning.lineup import Lineup, Options, key
from radnest.learning.nested import Fold, mean_auc, outer_folds
from radnest.packing import State
from radnest.predictors.calibrator import Calibrator
from radnest.predictors.pipeline import Pipeline
from radnest.predictors.predictor import Predictor
from radnest.protocol import Protocol
from radnest.protocol.learning import Learner
from radnest.stats.thresholds import youden_threshold


@dataclass(frozen=True, eq=False)
class FoldModel:
    learners: Sequence[Learner]
    learned: Sequence[State]
    weights: np.ndarray
    calibrator: Calibrator
    threshold: float

    def held_out_probability(self) -> np.ndarray:
        return self.calibrator.probability(_blended(self.learned, self.weights, "outer"))

    def pipelines(self) -> tuple[Pipeline, ...]:
        return tuple(Pipeline.from_state(part["pipeline"]) for part in self.learned)

    def predictor(self) -> Predictor:
        return Predictor(self.pipelines(), self.weights, self.calibrator, self.threshold)


class Results:
    def __init__(self, states: Mapping[str, State], development: Dataset, protocol: Protocol) -> None:
        self.data = development.shuffled(protocol.seed)
        self.y, self.patients = self.data.y, self.data.patients
        self.lineup = Lineup.of(development, protocol.model)
        *self.outer, self.final = outer_folds(self.data, protocol)
        self._states = states

    def task(self, fold: Fold, learner: Learner) -> State:
        return self._states[fold.task_name(learner.features)]

    def model(self, fold: Fold, options: Options) -> FoldModel:
        """The option that does best in the fold's inner folds, with its calibrator and threshold."""
        y, patients = self.y[~fold.held_out], self.patients[~fold.held_out]
        inner_folds = self.task(fold, options[0][0])["inner_folds"]
        learned = [[self.task(fold, part)["learners"][key(part)] for part in option] for option in options]
        weights = [_equal_say(parts) for parts in learned]
        scores = [_blended(*blend, "inner") for blend in zip(learned, weights, strict=True)]
        merits = [
            (any(part["columns"] for part in parts), mean_auc(y, score, inner_folds))
            for parts, score in zip(learned, scores, strict=True)
        ]
        best = merits.index(max(merits))  # A model that uses no column comes last.
        bounded = all(part.scaling != "z" and part.classifier != "naive_bayes" for part in options[best])
        calibrator = fit_calibrator(y, scores[best], patients, bounded)
        threshold = float(calibrator.probability(np.array(youden_threshold(y, scores[best]))))
        return FoldModel(options[best], learned[best], weights[best], calibrator, threshold)


def _equal_say(learned: Sequence[State]) -> np.ndarray:
    """Weights that give each member's scores the same spread."""
    spreads = np.array([part["inner"].std() for part in learned])
    return 1 / (len(learned) * np.maximum(spreads, 0.05))


def _blended(learned: Sequence[State], weights: np.ndarray, rows: str) -> np.ndarray:
    return sum((weight * part[rows] for part, weight in zip(learned, weights, strict=True)), np.array(0.0))
