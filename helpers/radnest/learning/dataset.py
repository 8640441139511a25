"""The rows that the engine learns from."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from radnest.columns import FeatureGroup
from radnest.fitted.harmoniser import SITE

_KINDS: tuple[FeatureGroup, ...] = ("radiomics", "clinical", "fractal")


@dataclass(frozen=True, eq=False)
class Dataset:
    """Everything is indexed by row ID. A column is numeric, or categorical text."""

    features: pd.DataFrame
    outcome: pd.Series
    kinds: Mapping[str, FeatureGroup]
    groups: pd.Series | None = None
    """The patient, where one has several rows. A row without one is a patient of its own."""
    volume: pd.Series | None = None
    sites: pd.Series | None = None
    """The hospital or scanner, where the protocol names such a column."""
    replicates: tuple[pd.DataFrame, ...] = ()
    """Image features from other outlines of the same scans. Each holds only the rows that have one."""

    def __len__(self) -> int:
        return len(self.features)

    @property
    def y(self) -> np.ndarray:
        return self.outcome.loc[self.features.index].to_numpy(float).astype(int)

    @property
    def patients(self) -> np.ndarray:
        return number_patients(self.features.index, self.groups)

    @property
    def all_kinds(self) -> str:
        """The name of the feature set that holds every column."""
        return feature_set({self.kinds[column] for column in self.features})

    def with_sites(self, frame: pd.DataFrame | None = None) -> pd.DataFrame:
        """The features, or a frame of some of these rows, as a model that may have ComBat takes them."""
        frame = self.features if frame is None else frame
        return frame if self.sites is None else frame.join(self.sites.astype(object).rename(SITE))

    def subset(self, ids: Iterable[str]) -> Self:
        index = pd.Index(list(ids), name=self.features.index.name)
        return replace(
            self,
            features=self.features.loc[index],
            outcome=self.outcome.loc[index],
            groups=None if self.groups is None else self.groups.reindex(index),
            volume=None if self.volume is None else self.volume.reindex(index),
            sites=None if self.sites is None else self.sites.reindex(index),
            replicates=tuple(other.loc[index[index.isin(other.index)]] for other in self.replicates),
        )

    def columns(self, feature_set: str) -> pd.DataFrame:
        """A feature set's columns, in the order of their names."""
        if feature_set == "volume":
            return pd.DataFrame({"volume": self.volume}, self.features.index, dtype=float)
        wanted = feature_set.split("+")
        return self.features[sorted(column for column in self.features if self.kinds[column] in wanted)]

    def shuffled(self, seed: int) -> Self:
        """In an order that follows from the rows' contents and the seed, not from their IDs or places."""
        ranks, patients = content_ranks(self.features) * 2 + self.y, self.patients
        rows_of_patient = np.bincount(patients, (ranks + 1.0) ** 2)[patients]
        order = np.lexsort((rows_of_patient, self.columns("volume").volume, ranks))
        return self.subset(self.features.index[np.random.default_rng(seed).permutation(order)])


def feature_set(kinds: Collection[str]) -> str:
    return "+".join(kind for kind in _KINDS if kind in kinds)


def number_patients(ids: pd.Index, groups: pd.Series | None) -> np.ndarray:
    """Each row's patient, numbered from 0 in order of appearance."""
    if groups is None:
        return np.arange(len(ids))
    named = groups.reindex(ids)
    codes = pd.factorize(named.mask(named.isin([""])))[0]
    return pd.factorize(np.where(codes < 0, -1 - np.arange(len(ids)), codes))[0]


def content_ranks(features: pd.DataFrame) -> np.ndarray:
    """Rank rows by their numbers, then their text, column by column. Only equal rows share a rank."""
    numeric = set(features.select_dtypes(["number", "bool"]))
    ranks = np.zeros(len(features), dtype=np.int64)
    for column in sorted(features, key=lambda name: (name not in numeric, name)):
        codes = pd.factorize(features[column], sort=True)[0] + 1
        distinct, ranks = np.unique(ranks * (len(features) + 1) + codes, return_inverse=True)
        if len(distinct) == len(features):
            break
    return ranks
