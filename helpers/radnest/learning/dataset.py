"""The rows that the engine learns from."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from radnest.columns import ColumnRecord, FeatureGroup
from radnest.fitted.harmoniser import SITE
from radnest.outcomes.kind import OutcomeKind, OutcomeTable
from radnest.outcomes.yes_no.kind import YesNo

_GROUPS_IN_ORDER: tuple[FeatureGroup, ...] = ("radiomics", "clinical", "fractal")


@dataclass(frozen=True, eq=False)
class Dataset:
    """Predictors and outcomes, all indexed by row ID. A predictor is numeric, or categorical text."""

    features: pd.DataFrame
    outcome: OutcomeTable
    records: Mapping[str, ColumnRecord]
    """What each column of `features` is."""
    groups: pd.Series | None = None
    """Each row's patient, where one has several rows. A row without one is a patient of its own."""
    volume: pd.Series | None = None
    sites: pd.Series | None = None
    """Each row's hospital or scanner, where the protocol names such a column."""
    replicates: tuple[pd.DataFrame, ...] = ()
    """Image features from other outlines, for the ICC filter. Each table has only the rows that have one."""
    outcome_kind: OutcomeKind = field(default_factory=YesNo)
    perturbed: tuple[pd.DataFrame, ...] = ()
    """The same from perturbed outlines, against which models are steadied."""

    def __len__(self) -> int:
        return len(self.features)

    @property
    def y(self) -> np.ndarray:
        """The outcomes as an array, in the order of `features`."""
        return self.outcome_kind.encode(self.outcome.loc[self.features.index])

    @property
    def strata(self) -> np.ndarray:
        """Each row's stratum, by which folds are balanced."""
        return self.outcome_kind.strata(self.y)

    @property
    def patients(self) -> np.ndarray:
        """Each row's patient, numbered from 0."""
        return number_patients(self.features.index, self.groups)

    @property
    def full_feature_set(self) -> str:
        """The name of the feature set that holds every column, such as "radiomics+clinical"."""
        return feature_set({self.records[column].group for column in self.features})

    def columns(self, feature_set: str) -> pd.DataFrame:
        """Give a feature set's columns, in the order of their names.

        A feature set is one or more groups of columns, such as "radiomics+clinical". The set "volume" is the
        tumour's volume alone.
        """
        if feature_set == "volume":
            return pd.DataFrame({"volume": self.volume}, self.features.index, dtype=float)
        groups = feature_set.split("+")
        names = [column for column in self.features if self.records[column].group in groups]
        return self.features[sorted(names)]

    def with_sites(self, frame: pd.DataFrame | None = None) -> pd.DataFrame:
        """Give the features, or a frame of some of these rows, with the column of sites that ComBat needs."""
        if frame is None:
            frame = self.features
        if self.sites is None:
            return frame
        return frame.join(self.sites.astype(object).rename(SITE))

    def subset(self, ids: Iterable[str]) -> Self:
        """Give these rows alone, in this order."""
        index = pd.Index(list(ids), name=self.features.index.name)
        return replace(
            self,
            features=self.features.loc[index],
            outcome=self.outcome.loc[index],
            groups=_take(self.groups, index),
            volume=_take(self.volume, index),
            sites=_take(self.sites, index),
            replicates=_take_from_each(self.replicates, index),
            perturbed=_take_from_each(self.perturbed, index),
        )

    def renamed(self, new_name: Callable[[str], str]) -> Self:
        """Give the rows and their patients under other names."""
        groups = self.groups
        if groups is not None:
            groups = groups.map(new_name).rename(new_name)
        return replace(
            self,
            features=self.features.rename(new_name),
            outcome=self.outcome.rename(new_name),
            groups=groups,
            volume=_rename(self.volume, new_name),
            sites=_rename(self.sites, new_name),
            replicates=tuple(other.rename(new_name) for other in self.replicates),
            perturbed=tuple(other.rename(new_name) for other in self.perturbed),
        )

    def shuffled(self, seed: int) -> Self:
        """Give the rows in an order that follows from their contents and the seed alone.

        So renaming patients or sorting the sheet changes no result. Correcting a value may change the order,
        and with it the folds, much as another seed would.

        Before they are shuffled, the rows are sorted by their features and stratum. Equal rows are sorted by
        volume, then by a signature of all the rows of their patient, and last by their outcome.
        """
        strata_count = len(self.outcome_kind.labels)
        ranks = content_ranks(self.features) * strata_count + self.strata
        patients = self.patients
        # Any sum would do as a signature. Squares make it rare for two different sets of rows to tie.
        signature_of_patient = np.bincount(patients, weights=(ranks + 1.0) ** 2)
        volume = self.columns("volume")["volume"]
        outcome = self.outcome_kind.as_one_number(self.y)
        order = np.lexsort(
            (outcome, signature_of_patient[patients], volume, ranks)
        )  # The last key comes first.
        return self.subset(self.features.index[np.random.default_rng(seed).permutation(order)])


def feature_set(groups: Collection[str]) -> str:
    """Give the name of the feature set that is made of these groups."""
    return "+".join(group for group in _GROUPS_IN_ORDER if group in groups)


def number_patients(ids: pd.Index, groups: pd.Series | None) -> np.ndarray:
    """Give each row's patient, numbered from 0 in order of appearance. A row without a group stands alone."""
    if groups is None:
        return np.arange(len(ids))
    names = groups.reindex(ids)
    codes, _ = pd.factorize(names.mask(names.isin([""])))
    has_no_group = codes < 0
    codes_of_their_own = -1 - np.arange(len(ids))
    numbers, _ = pd.factorize(np.where(has_no_group, codes_of_their_own, codes))
    return numbers


def content_ranks(features: pd.DataFrame) -> np.ndarray:
    """Rank rows by their numbers and then by their text, column by column. Only equal rows share a rank."""
    numeric = set(features.select_dtypes(["number", "bool"]))
    textual = set(features) - numeric
    ranks = np.zeros(len(features), dtype=np.int64)
    for column in sorted(numeric) + sorted(textual):
        codes, _ = pd.factorize(features[column], sort=True)  # A missing value gets −1.
        with_ties_broken = ranks * (len(features) + 1) + codes + 1
        distinct, ranks = np.unique(with_ties_broken, return_inverse=True)
        if len(distinct) == len(features):
            break
    return ranks


def _rename(column: pd.Series | None, new_name: Callable[[str], str]) -> pd.Series | None:
    if column is None:
        return None
    return column.rename(new_name)


def _take(column: pd.Series | None, index: pd.Index) -> pd.Series | None:
    if column is None:
        return None
    return column.reindex(index)


def _take_from_each(tables: tuple[pd.DataFrame, ...], index: pd.Index) -> tuple[pd.DataFrame, ...]:
    return tuple(table.loc[index[index.isin(table.index)]] for table in tables)
