"""All that is learned from one set of training rows. No other row's outcome or values ever come in here."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from radnest.classifiers.declaration import Candidate
from radnest.classifiers.registry import CLASSIFIERS, fit
from radnest.classifiers.sample import Sample
from radnest.columns import ColumnRecord
from radnest.fitted.encoder import Encoder, expand
from radnest.fitted.harmoniser import SITE, Harmoniser
from radnest.fitted.pipeline import Pipeline
from radnest.learning.candidate_models import FEW_TERMS, enlargement_of, may_use
from radnest.learning.selection.consensus import Votes, vote
from radnest.learning.selection.small_model import choose_few_terms
from radnest.learning.selection.steps import Chains
from radnest.learning.selection.table import SelectionTable
from radnest.learning.transforms.combat import fit_combat
from radnest.learning.transforms.encoding import fit_encoder, standardised
from radnest.learning.transforms.icc_filter import unreproducible_features
from radnest.learning.transforms.smote import oversample
from radnest.learning.transforms.steadying import with_shifted_copies
from radnest.outcomes.kind import OutcomeKind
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

    The order is: the ICC filter, ComBat, imputing and coding, selection, scaling, SMOTE or steadying, the
    classifier. The first three are fitted at once, and the others when a learner first needs them.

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
        outcome_kind: OutcomeKind,
        replicates: Sequence[pd.DataFrame] = (),
        perturbed: Sequence[pd.DataFrame] = (),
    ) -> None:
        """Of `replicates` and `perturbed`, which are other outlines' features, only these rows are read."""
        self._frame = frame
        self._perturbed = perturbed
        self._outcome_kind = outcome_kind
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
        selections = (learner.selection, learner.clinical_selection)
        steadying = None
        if enlargement_of(learner):
            steadying = (enlargement_of(learner), learner.classifier)
        steps = (scope, selections, learner.scaling, learner.balance, steadying)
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
        if enlargement_of(learner):
            return self._steadied(learner, kept, encoder, sample)
        return encoder, sample

    def _steadied(
        self, learner: Learner, kept: np.ndarray, encoder: Encoder, sample: Sample
    ) -> tuple[Encoder, Sample]:
        """Replace the rows by their shifted copies, if any of them has a perturbed outline."""
        rows, redrawn = self._redrawn
        if not len(rows):
            return encoder, sample
        shifts = enlargement_of(learner) * (encoder.scaled(redrawn[:, kept]) - sample.x[rows])
        copies = with_shifted_copies(sample, shifts)
        if not CLASSIFIERS[learner.classifier].selects_as_it_fits:
            return encoder, copies
        # Shifts in pairs do not change which term a sparse model takes first. Scaling each term by its
        # spread among the copies does, since that makes a fragile term dearer.
        spread = np.sqrt(1 + (shifts**2).mean(axis=0))
        return replace(encoder, scale=encoder.scale * spread), replace(copies, x=copies.x / spread)

    @cached_property
    def _redrawn(self) -> tuple[np.ndarray, np.ndarray]:
        """For each perturbed outline of these rows: the row's position, and its terms with that outline."""
        ids = self._frame.index
        measured = pd.concat([table[table.index.isin(ids)] for table in self._perturbed])
        rows = ids.get_indexer(measured.index)
        frame = measured.reset_index(drop=True).reindex(columns=self._frame.columns)
        if SITE in frame:
            frame[SITE] = self._frame[SITE].to_numpy()[rows]
        redrawn = expand(self.harmonise(frame), self.encoder.terms, self.encoder.categories)
        # A clinical term stays as it is, and so does a feature that one of the two outlines could not give.
        drawn = self._expanded[rows]
        return rows, np.where(np.isnan(redrawn) | np.isnan(drawn), drawn, redrawn)

    def _select_for(self, learner: Learner, pool: Pool) -> _Selected:
        """Run the learner's selection; or its two, if the clinical columns have one of their own."""
        if learner.selection == FEW_TERMS:
            _, every_term = self.prepare(learner.model_copy(update={"selection": "none"}))
            chosen = choose_few_terms(every_term, learner, self._outcome_kind)
            return _Selected(np.array(pool, dtype=int)[chosen], np.ones(len(chosen)))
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
