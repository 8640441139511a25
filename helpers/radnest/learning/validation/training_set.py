"""All that is learned from one set of training rows. It never sees another row's outcome or values."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from radnest.classifiers.declaration import Candidate
from radnest.classifiers.registry import fit
from radnest.classifiers.sample import Sample
from radnest.columns import FeatureGroup
from radnest.fitted.encoder import Encoder
from radnest.fitted.harmoniser import SITE
from radnest.fitted.pipeline import Pipeline
from radnest.learning.scope import may_use
from radnest.learning.selection.consensus import Votes, vote
from radnest.learning.selection.steps import Chains
from radnest.learning.selection.table import SelectionTable
from radnest.learning.transforms.combat import fit_combat
from radnest.learning.transforms.encoding import fit_encoder, standardised
from radnest.learning.transforms.icc_filter import fragile_features
from radnest.learning.transforms.smote import oversample
from radnest.protocol import Protocol
from radnest.protocol.models import Learner

Pool = tuple[int, ...]
"""The places, among the encoder's terms, from which a selection is made."""


class TrainingSet:
    """Filters, harmonises, encodes and selects once, for every learner that is fitted to these rows."""

    def __init__(
        self,
        frame: pd.DataFrame,
        y: np.ndarray,
        patients: np.ndarray,
        protocol: Protocol,
        seed: int,
        kinds: Mapping[str, FeatureGroup] | None = None,
        replicates: Sequence[pd.DataFrame] = (),
    ) -> None:
        """A column that `kinds` does not name is radiomic. Of `replicates`, only `frame`'s rows are read."""
        self._y, self._patients, self._protocol, self._seed = y, patients, protocol, seed
        self._kinds = kinds or {}
        self.fragile = fragile_features(frame, replicates, protocol.selection)
        if self.fragile:
            frame = frame.drop(columns=self.fragile)
        self.harmoniser = None
        if SITE in frame:
            images = [name for name in frame if name != SITE and self._kind(name) != "clinical"]
            self.harmoniser = fit_combat(frame[images], frame[SITE], patients)
            frame = self.harmonised(frame).drop(columns=SITE)
        self.encoder, self._expanded = fit_encoder(frame, patients)
        self._pools: dict[tuple, Pool] = {}
        self._votes: dict[Pool, Votes] = {}
        self._chains: dict[Pool, Chains] = {}
        self._prepared: dict[tuple, tuple[Encoder, Sample]] = {}

    def harmonised(self, frame: pd.DataFrame) -> pd.DataFrame:
        return self.harmoniser.apply(frame) if self.harmoniser else frame

    @property
    def votes(self) -> Votes:
        return self._votes_in(tuple(range(len(self.encoder.terms))))

    def prepared(self, learner: Learner) -> tuple[Encoder, Sample]:
        """The learner's steps between ComBat and its classifier, and the training rows after them."""
        scope = learner.features, learner.region, learner.sequence
        steps = scope, learner.selection, learner.clinical_selection, learner.scaling, learner.balance
        if steps not in self._prepared:
            if scope not in self._pools:
                self._pools[scope] = self._pool(learner)
            kept, emphasis = self._selected(learner, self._pools[scope])
            expanded = self._expanded[:, kept]
            encoder = standardised(self.encoder.take(kept), expanded, learner.scaling)
            encoder = replace(encoder, scale=encoder.scale / emphasis)
            sample = Sample(encoder.scaled(expanded), self._y, self._patients, self._seed)
            is_oversampled = learner.balance == "smote" and len(kept)
            self._prepared[steps] = encoder, oversample(sample) if is_oversampled else sample
        return self._prepared[steps]

    def pipeline(self, learner: Learner, candidate: Candidate) -> Pipeline:
        encoder, sample = self.prepared(learner)
        used, scorer = fit(learner.classifier, candidate, sample).narrowed(len(encoder.terms))
        encoder = encoder.take(used)
        return Pipeline(encoder, scorer, self.harmoniser.only(encoder.columns) if self.harmoniser else None)

    def _kind(self, column: str) -> FeatureGroup:
        return self._kinds.get(column, "radiomics")

    def _pool(self, learner: Learner) -> Pool:
        columns = enumerate(column for column, _ in self.encoder.terms)
        return tuple(at for at, column in columns if may_use(learner, column, self._kind(column)))

    def _selected(self, learner: Learner, pool: Pool) -> tuple[np.ndarray, np.ndarray]:
        if learner.clinical_selection is None:
            return self._chosen(learner.selection, pool)
        is_clinical = {at: self._kind(self.encoder.terms[at][0]) == "clinical" for at in pool}
        images = self._chosen(learner.selection, tuple(at for at in pool if not is_clinical[at]))
        clinical = self._chosen(learner.clinical_selection, tuple(at for at in pool if is_clinical[at]))
        return np.append(images[0], clinical[0]), np.append(images[1], clinical[1])

    def _chosen(self, selection: str, pool: Pool) -> tuple[np.ndarray, np.ndarray]:
        """The terms that are kept, and the factor by which each is stretched."""
        kept = np.array(pool, dtype=int)
        if selection == "weighted":
            return kept, _emphasis(self._votes_in(pool).votes)
        if selection == "consensus":
            kept = kept[self._votes_in(pool).kept]
        elif selection != "none" and pool:
            kept = kept[self._chains_in(pool).kept(self._protocol.model.chains[selection])]
        return kept, np.ones(len(kept))

    def _votes_in(self, pool: Pool) -> Votes:
        if not pool:
            return Votes(np.zeros(0, int), np.zeros(0, int), {}, fell_back=True)
        if pool not in self._votes:
            groups = self._patients if len(np.unique(self._patients)) < len(self._y) else None
            self._votes[pool] = vote(
                self._scaled(pool), self._y, self._protocol.selection, self._seed, groups
            )
        return self._votes[pool]

    def _chains_in(self, pool: Pool) -> Chains:
        if pool not in self._chains:
            blocks = pd.factorize(np.array([self.encoder.terms[at][0] for at in pool], dtype=object))[0]
            table = SelectionTable.checked(self._scaled(pool), self._y, self._seed, self._patients, blocks)
            self._chains[pool] = Chains(table)
        return self._chains[pool]

    def _scaled(self, pool: Pool) -> np.ndarray:
        places = np.array(pool)
        return self.encoder.take(places).scaled(self._expanded[:, places])


def _emphasis(votes: np.ndarray) -> np.ndarray:
    """Stretches columns so that half a ridge's prior variance is spread evenly, half by squared votes."""
    return np.sqrt((1 + votes**2 / np.mean(votes**2)) / 2) if votes.any() else np.ones(len(votes))
