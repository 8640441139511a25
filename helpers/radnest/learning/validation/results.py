"""From the tasks' results to each fold's finished model. Every choice rests on inner-fold scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from radnest.classifiers.registry import work_file_scorers
from radnest.fitted.calibrator import Calibrator
from radnest.fitted.pipeline import Pipeline
from radnest.fitted.predictor import Predictor
from radnest.learning.calibration import fit_calibrator
from radnest.learning.candidate_models import CandidateModels, Options, Part, key
from radnest.learning.dataset import Dataset
from radnest.learning.validation.inner_folds import fold_aucs, mean_of
from radnest.learning.validation.nested import Fold, outer_folds
from radnest.packing import State
from radnest.protocol import Protocol
from radnest.protocol.models import Learner
from radnest.stats.thresholds import youden_threshold

_KINDS = work_file_scorers()


@dataclass(frozen=True, eq=False)
class FoldModel:
    parts: Sequence[Part]
    learned: Sequence[State]
    weights: np.ndarray
    calibrator: Calibrator
    threshold: float

    @property
    def learners(self) -> list[Learner]:
        """One for each pipeline, as the inner folds settled them."""
        return [Learner.model_construct(**dumped) for part in self.learned for dumped in part["learners"]]

    def held_out_probability(self) -> np.ndarray:
        return self.calibrator.probability(_blended(self.learned, self.weights, "outer"))

    def pipelines(self) -> tuple[Pipeline, ...]:
        return tuple(Pipeline.from_state(one, _KINDS) for part in self.learned for one in part["pipelines"])

    def predictor(self) -> Predictor:
        weights = [
            say * np.array(part["weights"]) for part, say in zip(self.learned, self.weights, strict=True)
        ]
        return Predictor(self.pipelines(), np.concatenate(weights), self.calibrator, self.threshold)


class NestedResults:
    def __init__(self, states: Mapping[str, State], development: Dataset, protocol: Protocol) -> None:
        self.data, self.protocol = development.shuffled(protocol.seed), protocol
        self.y, self.patients = self.data.y, self.data.patients
        self.lineup = CandidateModels.of(development, protocol.model)
        *self.outer, self.final = outer_folds(self.data, protocol)
        self.states = states

    def task(self, fold: Fold, part: Part) -> State:
        return self.states[fold.task_name(part)]

    def learned(self, fold: Fold, part: Part) -> State:
        return self.task(fold, part)["learners"][key(part)]

    def obstacle(self, part: Part) -> str:
        """Why the model could not be run; empty if it was."""
        reasons = (self.task(fold, part).get("obstacle") for fold in [*self.outer, self.final])
        return next(filter(None, reasons), "")

    @property
    def steps_run(self) -> frozenset[str]:
        """Of `icc` and `combat`, those that the final fit had."""
        final = self.task(self.final, self.lineup.widest)
        return frozenset(["icc"] * (final["fragile"] is not None) + ["combat"] * bool(final["sites"]))

    def model(self, fold: Fold, options: Options) -> FoldModel:
        """The option that does best in the fold's inner folds, with its calibrator and threshold."""
        repeats, rules = self.protocol.validation.inner_repeats, self.protocol.model
        y, patients = (np.tile(column[~fold.held_out], repeats) for column in (self.y, self.patients))
        inner_folds = self.task(fold, options[0][0])["inner_folds"]
        learned = [[self.learned(fold, part) for part in option] for option in options]
        weights = [_equal_say(parts) for parts in learned]
        scores = [_blended(*blend, "inner") for blend in zip(learned, weights, strict=True)]
        merits = [
            (any(part["columns"] for part in parts), mean_of(fold_aucs(y, score, inner_folds)))
            for parts, score in zip(learned, scores, strict=True)
        ]
        best = merits.index(max(merits))  # A model that uses no column comes last.
        calibrator = fit_calibrator(y, scores[best], patients, all(part["bounded"] for part in learned[best]))
        cut = youden_threshold(y, scores[best], rules.min_sensitivity, rules.min_specificity)
        threshold = float(calibrator.probability(np.array(cut)))
        return FoldModel(options[best], learned[best], weights[best], calibrator, threshold)


def _equal_say(learned: Sequence[State]) -> np.ndarray:
    """Weights that give each member's scores the same spread."""
    spreads = np.array([part["inner"].std() for part in learned])
    return 1 / (len(learned) * np.maximum(spreads, 0.05))


def _blended(learned: Sequence[State], weights: np.ndarray, rows: str) -> np.ndarray:
    return sum((weight * part[rows] for part, weight in zip(learned, weights, strict=True)), np.array(0.0))
