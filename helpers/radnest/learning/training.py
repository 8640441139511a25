"""All that is learned from one set of training rows. It never sees another row's outcome or values."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from radnest.learning.classifiers import Sample, fit
from radnest.learning.encoding import fit_encoder, standardised
from radnest.learning.selection.consensus import Votes, vote
from radnest.predictors.encoder import Encoder
from radnest.predictors.pipeline import Pipeline
from radnest.protocol import Protocol
from radnest.protocol.learning import Candidate, Learner


class Training:
    """Encodes and selects once, for every learner and candidate that is fitted to these rows."""

    def __init__(
        self, frame: pd.DataFrame, y: np.ndarray, patients: np.ndarray, protocol: Protocol, seed: int
    ) -> None:
        self.encoder, self._expanded = fit_encoder(frame, patients)
        self._y, self._patients, self._protocol, self._seed = y, patients, protocol, seed
        self._prepared: dict[tuple[str, str], tuple[Encoder, Sample]] = {}

    @cached_property
    def votes(self) -> Votes:
        if not self.encoder.terms:
            return Votes(np.zeros(0, int), np.zeros(0, int), {}, fell_back=True)
        groups = self._patients if len(np.unique(self._patients)) < len(self._y) else None
        return vote(
            self.encoder.scaled(self._expanded), self._y, self._protocol.selection, self._seed, groups
        )

    def prepared(self, learner: Learner) -> tuple[Encoder, Sample]:
        """The learner's steps before its classifier, and the training rows after them."""
        steps = learner.selection, learner.scaling
        if steps not in self._prepared:
            kept = self.votes.kept if learner.selection == "consensus" else np.arange(len(self.encoder.terms))
            expanded = self._expanded[:, kept]
            encoder = standardised(self.encoder.take(kept), expanded, learner.scaling)
            if learner.selection == "weighted":
                encoder = replace(encoder, scale=encoder.scale / _emphasis(self.votes.votes))
            sample = Sample(encoder.scaled(expanded), self._y, self._patients, self._seed)
            self._prepared[steps] = encoder, sample
        return self._prepared[steps]

    def pipeline(self, learner: Learner, candidate: Candidate) -> Pipeline:
        encoder, sample = self.prepared(learner)
        used, scorer = fit(learner.classifier, candidate, sample).narrowed(len(encoder.terms))
        return Pipeline(encoder.take(used), scorer)


def _emphasis(votes: np.ndarray) -> np.ndarray:
    """Stretches columns so that half a ridge's prior variance is spread evenly, half by squared votes."""
    return np.sqrt((1 + votes**2 / np.mean(votes**2)) / 2) if votes.any() else np.ones(len(votes))
