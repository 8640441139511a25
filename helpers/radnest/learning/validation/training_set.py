"""All that is learned from one set of training rows. No other row's outcome or values ever come in here."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from radnest.classifiers.declaration import Candidate
from radnest.classifiers.registry import fit
from radnest.classifiers.sample import Sample
from radnest.columns import ColumnRecord
from radnest.fitted.encoder import Encoder
from radnest.fitted.harmoniser import SITE, Harmoniser
from radnest.fitted.pipeline import Pipeline
from radnest.learning.candidate_models import may_use
from radnest.learning.selection.consensus import Votes, vote
from radnest.learning.selection.steps import Chains
from radnest.learning.selection.table import SelectionTable
from radnest.learning.transforms.combat import fit_combat
from radnest.learning.transforms.encoding import fit_encoder, standardised
from radnest.learning.transforms.icc_filter import unreproducible_features
from radnest.learning.transforms.smote import oversample
from radnest.protocol import Protocol
from radnest.protocol.models import Learner

Pool = tuple[int, ...]
"""The places, among the encoder's terms, from which a selection is made."""


class _Selected(NamedTuple):
    """The places of the terms that a selection kept, and the factor by which each is stretched."""

    kept: np.ndarray
    emphasis: np.ndarray


class TrainingSet:
    """Training rows, and the steps that are fitted to them.

    The order is: the ICC filter, ComBat, imputing and coding, selection, scaling, SMOTE, the classifier. The
    first three are fitted at once. The others are fitted when a learner first needs them, and then shared.

    Coding turns the columns into *terms*: a number stays one term, and a categorical column gives a 0/1 term
    for each category. A *place* is a term's position. `fragile` lists what the ICC filter dropped.
    """

    def __init__(
        self,
        frame: pd.DataFrame,
        y: np.ndarray,
        patients: np.ndarray,
        protocol: Protocol,
        seed: int,
        records: Mapping[str, ColumnRecord],
        replicates: Sequence[pd.DataFrame] = (),
    ) -> None:
        """Of `replicates`, the features from other outlines, only the rows of `frame` are read."""
        self._y = y
        self._patients = patients
        self._protocol = protocol
        self._seed = seed
        self._records = records

        self.fragile = unreproducible_features(frame, replicates, protocol.selection)
        if self.fragile:
            frame = frame.drop(columns=self.fragile)
        self.harmoniser: Harmoniser | None = None
        if SITE in frame:
            image_columns = [name for name in frame if name != SITE and not records[name].is_clinical]
            self.harmoniser = fit_combat(frame[image_columns], frame[SITE], patients)
            frame = self.harmonise(frame).drop(columns=SITE)
        self.encoder, self._expanded = fit_encoder(frame, patients)

        self._pools: dict[tuple, Pool] = {}
        self._votes: dict[Pool, Votes] = {}
        self._chains: dict[Pool, Chains] = {}
        self._prepared: dict[tuple, tuple[Encoder, Sample]] = {}

    def harmonise(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Apply to any rows the ComBat that was fitted here, if there is one."""
        if self.harmoniser is None:
            return frame
        return self.harmoniser.apply(frame)

    @property
    def votes(self) -> Votes:
        """The selectors' votes among all the terms."""
        return self._votes_in(tuple(range(len(self.encoder.terms))))

    def prepare(self, learner: Learner) -> tuple[Encoder, Sample]:
        """Give the learner's encoder, and the training rows as its classifier takes them."""
        scope = (learner.features, learner.region, learner.sequence)
        if scope not in self._pools:
            self._pools[scope] = self._pool_of(learner)
        steps = (scope, learner.selection, learner.clinical_selection, learner.scaling, learner.balance)
        if steps not in self._prepared:
            self._prepared[steps] = self._select_and_scale(learner, self._pools[scope])
        return self._prepared[steps]

    def fit_pipeline(self, learner: Learner, candidate: Candidate) -> Pipeline:
        """Fit the learner with one choice of its settings. Only the columns that it uses are kept."""
        encoder, sample = self.prepare(learner)
        scorer = fit(learner.classifier, candidate, sample)
        used, scorer = scorer.narrowed(len(encoder.terms))
        encoder = encoder.take(used)
        if self.harmoniser is None:
            return Pipeline(encoder, scorer)
        return Pipeline(encoder, scorer, self.harmoniser.only(encoder.columns))

    def _record_at(self, place: int) -> ColumnRecord:
        column, _ = self.encoder.terms[place]
        return self._records[column]

    def _pool_of(self, learner: Learner) -> Pool:
        places = range(len(self.encoder.terms))
        if learner.features == "volume":  # Its frame holds the volume and nothing else.
            return tuple(places)
        return tuple(place for place in places if may_use(learner, self._record_at(place)))

    def _select_and_scale(self, learner: Learner, pool: Pool) -> tuple[Encoder, Sample]:
        kept, emphasis = self._select_for(learner, pool)
        expanded = self._expanded[:, kept]
        encoder = standardised(self.encoder.take(kept), expanded, learner.scaling)
        encoder = replace(encoder, scale=encoder.scale / emphasis)
        sample = Sample(encoder.scaled(expanded), self._y, self._patients, self._seed)
        if learner.balance == "smote" and len(kept):
            sample = oversample(sample)
        return encoder, sample

    def _select_for(self, learner: Learner, pool: Pool) -> _Selected:
        """Run the learner's selection; or its two, if the clinical columns have one of their own."""
        if learner.clinical_selection is None:
            return self._select(learner.selection, pool)
        image_pool = tuple(place for place in pool if not self._record_at(place).is_clinical)
        clinical_pool = tuple(place for place in pool if self._record_at(place).is_clinical)
        images = self._select(learner.selection, image_pool)
        clinical = self._select(learner.clinical_selection, clinical_pool)
        return _Selected(np.append(images.kept, clinical.kept), np.append(images.emphasis, clinical.emphasis))

    def _select(self, selection: str, pool: Pool) -> _Selected:
        kept = np.array(pool, dtype=int)
        if selection == "weighted":
            return _Selected(kept, _emphasis(self._votes_in(pool).votes))
        if selection == "consensus":
            kept = kept[self._votes_in(pool).kept]
        elif selection != "none" and pool:
            chain = self._protocol.model.chains[selection]
            kept = kept[self._chains_in(pool).kept(chain)]
        return _Selected(kept, np.ones(len(kept)))

    def _votes_in(self, pool: Pool) -> Votes:
        if not pool:
            return Votes(np.zeros(0, int), np.zeros(0, int), {}, fell_back=True)
        if pool not in self._votes:
            groups = None
            if len(np.unique(self._patients)) < len(self._y):
                groups = self._patients
            x = self._z_scores(pool)
            self._votes[pool] = vote(x, self._y, self._protocol.selection, self._seed, groups)
        return self._votes[pool]

    def _chains_in(self, pool: Pool) -> Chains:
        if pool not in self._chains:
            column_of_term = np.array([self.encoder.terms[place][0] for place in pool], dtype=object)
            blocks, _ = pd.factorize(column_of_term)  # The categories of one column stay together.
            table = SelectionTable.checked(self._z_scores(pool), self._y, self._seed, self._patients, blocks)
            self._chains[pool] = Chains(table)
        return self._chains[pool]

    def _z_scores(self, pool: Pool) -> np.ndarray:
        places = np.array(pool)
        return self.encoder.take(places).scaled(self._expanded[:, places])


def _emphasis(votes: np.ndarray) -> np.ndarray:
    """Give the factor by which each column is stretched, so that a ridge penalises voted columns less.

    Stretching a column by s multiplies the prior variance of its effect by s². Here

        s² = ½ + ½ × votes² / mean(votes²),

    which is 1 on average. So half of all the prior variance is spread evenly, and half by squared votes.
    """
    if not votes.any():
        return np.ones(len(votes))
    return np.sqrt((1 + votes**2 / np.mean(votes**2)) / 2)
