"""What a kind of outcome must be able to do.

Everywhere here, `y` holds the outcomes as `OutcomeKind.encode` gives them, with a row along its first axis,
and `patients` numbers each row's patient from 0.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from radnest.fitted.links import Link
from radnest.packing import State
from radnest.stats.intervals import Estimate

NESTED_INFLATION = 1.25
"""The factor by which nested validation's standard errors are widened.

Folds share training rows, and the final model is yet another fit, so the usual errors are too small. The
factor is empirical: benchmarks/interval_coverage.py simulates the coverage that it gives, and
docs/validation.md has the figures.
"""


@dataclass(frozen=True, eq=False)
class HeldOutPredictions(ABC):
    """One model's predictions for rows that it never saw, and what they say about it.

    The last three arrays are repeats by rows. A test set is one repeat of one fold.
    """

    split: str
    """Where the rows come from: "nested", "test" or "external"."""
    y: np.ndarray
    patients: np.ndarray
    prediction: np.ndarray
    threshold: np.ndarray
    """The threshold of the model that made each prediction."""
    folds: np.ndarray

    @property
    def inflation(self) -> float:
        """The factor by which standard errors are widened."""
        if self.split == "nested":
            return NESTED_INFLATION
        return 1.0

    @abstractmethod
    def metrics(self) -> dict[str, Estimate]:
        """Give every measure of performance with its 95% interval, the kind's main measure first."""

    @abstractmethod
    def compare(self, other: Self) -> dict[str, float]:
        """Compare the main measure with another model's on the same rows, as a row of comparisons.csv."""

    @abstractmethod
    def fold_metrics(self, repeat: int, rows: np.ndarray) -> dict[str, float]:
        """Give the measures, without intervals, in the rows that one fold of one repeat held out."""

    @abstractmethod
    def counts(self) -> dict[str, int]:
        """Give the counts that end a row of performance.csv."""

    def as_row(self) -> dict[str, str | float]:
        """Give the model's row of performance.csv."""
        row: dict[str, str | float] = {"split": self.split, "n": len(self.y)}
        for name, estimate in self.metrics().items():
            row[name] = estimate.value
            row[f"{name}_low"] = estimate.low
            row[f"{name}_high"] = estimate.high
        row.update(self.counts())
        return row


@dataclass(frozen=True)
class OutcomeKind(ABC):
    """A kind of outcome, with the words in which one study names it."""

    name: ClassVar[str]
    """The name under which a model file stores the kind, and by which a classifier says that it fits it."""
    measure: ClassVar[str]
    """The column of performance.csv on which the verdict rests."""
    measure_name: ClassVar[str]
    """That measure as a reader knows it."""
    chance: ClassVar[float]
    """The measure's value for a model that knows nothing."""
    further_measures: ClassVar[tuple[str, ...]]
    """The other columns of performance.csv that a model file keeps."""
    measure_titles: ClassVar[Mapping[str, str]]
    """Every measure in performance.csv, with the words for it in the table of one model's measures."""
    table_2_headings: ClassVar[Mapping[str, str]]
    """The measures by which Table 2 compares all models, with their short headings."""
    prediction_name: ClassVar[str]
    """The column in which result files give a prediction."""

    labels: tuple[str, ...]
    """Words for each stratum, such as ("Non-responder", "Responder")."""

    @property
    @abstractmethod
    def target(self) -> str:
        """Words for what is predicted, such as "Responder"."""

    # Stratifying

    @abstractmethod
    def encode(self, outcome: pd.Series) -> np.ndarray:
        """Turn the cohort's outcomes into `y`."""

    @abstractmethod
    def strata(self, y: np.ndarray) -> np.ndarray:
        """Give each row's stratum, from 0. The test set and every fold get their fair part of each."""

    def patients_by_stratum(self, y: np.ndarray, patients: np.ndarray) -> list[int]:
        """Count the patients who have a row in each stratum. Several rows of one patient count once."""
        strata = self.strata(y)
        return [len(np.unique(patients[strata == stratum])) for stratum in range(len(self.labels))]

    # Ranking and fitting

    @abstractmethod
    def discrimination(self, y: np.ndarray, score: np.ndarray) -> float:
        """Give the main measure of a score, or of one feature. It is NaN if these rows cannot show it.

        The inner folds choose every setting and every model by it, and Table 3 gives it for each feature.
        """

    @abstractmethod
    def loss(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Give the loss of each score, with rows along the last axis. Boosting stops where it is lowest."""

    # Calibrating

    @abstractmethod
    def fit_link(
        self,
        y: np.ndarray,
        score: np.ndarray,
        patients: np.ndarray,
        bounded: bool,
        min_sensitivity: float = 0,
        min_specificity: float = 0,
    ) -> Link:
        """Fit the link from score to prediction, with its threshold, to out-of-fold scores.

        `bounded` says that an outlying patient cannot get an extreme score.
        """

    # Scoring

    @abstractmethod
    def held_out(
        self,
        split: str,
        y: np.ndarray,
        patients: np.ndarray,
        prediction: np.ndarray,
        threshold: np.ndarray,
        folds: np.ndarray,
    ) -> HeldOutPredictions:
        """Wrap predictions in the `HeldOutPredictions` that knows this kind's measures."""

    def held_out_once(
        self, split: str, y: np.ndarray, patients: np.ndarray, prediction: np.ndarray, link: Link
    ) -> HeldOutPredictions:
        """Wrap one model's predictions for a test set or an external cohort."""
        shape = (1, len(y))
        threshold = np.full(shape, link.threshold)
        return self.held_out(split, y, patients, prediction.reshape(shape), threshold, np.ones(shape, int))

    # Describing

    @abstractmethod
    def describe_counts(self, patients_by_stratum: Sequence[int]) -> str:
        """Put counts of patients into words, such as "3 patients with the event and 40 without"."""

    @abstractmethod
    def describe_outcomes(self, y: np.ndarray) -> str:
        """Sum up a cohort's outcomes, such as "12 “Responder” and 30 “Non-responder”"."""

    def to_state(self) -> State:
        """Give the kind as plain data, for `registry.outcome_kind_from_state`."""
        return {"kind": self.name, **vars(self)}
