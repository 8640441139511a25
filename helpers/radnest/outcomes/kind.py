"""What a kind of outcome must be able to do.

Everywhere here, `y` holds the outcomes as `OutcomeKind.encode` gives them, with a row along its first axis,
and `patients` numbers each row's patient from 0.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
import pandas as pd

from radnest.fitted.links import Link, predicted_class
from radnest.packing import State
from radnest.stats.intervals import UNKNOWN, Z95, Estimate

OutcomeTable: TypeAlias = pd.Series | pd.DataFrame
"""Outcomes by row ID: one column, or a table if the kind has several."""

NESTED_INFLATION = 1.25
"""The factor by which nested validation's standard errors are widened.

Folds share training rows, and the final model is yet another fit, so the usual errors are too small. The
factor is empirical: benchmarks/interval_coverage.py simulates the coverage that it gives, and
docs/validation.md has the figures.
"""


@dataclass(frozen=True, eq=False)
class HeldOutPredictions(ABC):
    """One model's predictions for rows that it never saw, and what they say about it.

    The arrays from `prediction` on are repeats by rows. A test set is one repeat of one fold.
    """

    split: str
    """Where the rows come from: "nested", "test" or "external"."""
    y: np.ndarray
    patients: np.ndarray
    prediction: np.ndarray
    threshold: np.ndarray
    """The threshold of the model that made each prediction."""
    folds: np.ndarray
    bounds: Mapping[str, np.ndarray] = field(default_factory=dict)
    """The ends of each prediction's interval, as `Link.bounds` gives them."""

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

    def mean_over_repeats(
        self, estimates: Sequence[Estimate], limits: tuple[float, float], further_sd: float = 0
    ) -> Estimate:
        """Average a measure and its interval over the repeats, and widen the interval within its `limits`."""
        known = [estimate for estimate in estimates if not np.isnan(estimate.value)]
        if not known:
            return UNKNOWN
        value, low, high = np.mean(known, axis=0)
        below = np.hypot(self.inflation * (low - value), Z95 * further_sd)
        above = np.hypot(self.inflation * (high - value), Z95 * further_sd)
        return Estimate(*np.clip([value, value - below, value + above], *limits).tolist())

    def as_row(self) -> dict[str, str | float]:
        """Give the model's row of performance.csv."""
        row: dict[str, str | float] = {"split": self.split, "n": len(self.y)}
        for name, estimate in self.metrics().items():
            row[name] = estimate.value
            row[f"{name}_low"] = estimate.low
            row[f"{name}_high"] = estimate.high
        row.update(self.counts())
        return row


def comparison_row(
    measure: str, ours: float, theirs: float, difference: Estimate, p: float
) -> dict[str, float]:
    """Give the figures of a row of comparisons.csv."""
    return {
        f"{measure}_delivered": ours,
        f"{measure}_other": theirs,
        "difference": difference.value,
        "difference_low": difference.low,
        "difference_high": difference.high,
        "p": p,
    }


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
    printed_beside: ClassVar[tuple[str, ...]] = ("predicted",)
    """The columns that follow it there: the `predicted` class, or the interval's `low` and `high` end."""
    heading_beside: ClassVar[str] = "Predicted class"
    """The heading of those in a table for a reader."""
    columns: ClassVar[tuple[str, ...]] = ("outcome",)
    """The columns in which a cohort and the result files give the outcome."""
    in_words: ClassVar[str]
    """The kind itself, as in "a time to an event"."""
    scarce_words: ClassVar[str]
    """Who `scarcest` counts, in words that follow a number: "patients of each outcome"."""
    too_few_words: ClassVar[str]
    """The same after "fewer than": "patients of an outcome"."""
    scarce_outcome: ClassVar[str]
    """What those patients had: "the rarer outcome"."""
    fewest_in_a_test_set: ClassVar[int] = 5
    """Unless the user asks for one, there is no test set in which `scarcest` would be less."""
    enough_for_a_verdict: ClassVar[int] = 20
    """From this count on, the test set gives the verdict, and not nested validation."""
    upper_side: ClassVar[str] = "with the event"
    """Words for the rows that `divided_in_two` first sets apart."""
    marked_change: ClassVar[str] = "changed the predicted class"
    """What another outline did where the link says that two predictions differ markedly."""

    usual_models: ClassVar[Mapping[str, Any]] = {}
    """The settings of `model` that stand in for those that a protocol leaves at their defaults."""
    simple_regression: ClassVar[Mapping[str, Any]]
    """The `classifier` and the `candidates` of the small model, and of the one that knows only the volume."""
    has_two_classes: ClassVar[bool] = False
    """Whether the methods that set two classes against each other apply, as the selectors and SMOTE do."""
    how_to_make_two_classes: ClassVar[str] = "make the outcome a yes or a no"
    """Advice for someone who wants such a method all the same."""

    labels: tuple[str, ...]
    """Words for each stratum, such as ("Non-responder", "Responder")."""

    @property
    @abstractmethod
    def target(self) -> str:
        """Words for what is predicted, such as "Responder"."""

    @property
    @abstractmethod
    def what_is_predicted(self) -> str:
        """Words for one prediction, such as "probability of “Responder”"."""

    @property
    def with_unit(self) -> str:
        """The `target` with its unit, if it has one that its name does not show."""
        return self.target

    @property
    def sides(self) -> tuple[str, ...]:
        """Words for low and for high predictions. They name the predicted classes, if those are shown."""
        return self.labels

    @property
    def pointing_to(self) -> str:
        """What high predictions point to, as it stands in a sentence."""
        return f"“{self.target}”"

    # Reading and writing

    def outcomes_in(self, rows: pd.DataFrame) -> OutcomeTable:
        """Take the outcomes from a table that has the kind's `columns`."""
        return rows["outcome"]

    @abstractmethod
    def encode(self, outcome: OutcomeTable) -> np.ndarray:
        """Turn the cohort's outcomes into `y`."""

    def y_of(self, rows: pd.DataFrame) -> np.ndarray:
        """Give `y` from a table that has the kind's `columns`."""
        return self.encode(self.outcomes_in(rows))

    def as_columns(self, y: np.ndarray) -> dict[str, np.ndarray]:
        """Give `y` as the kind's `columns`."""
        return {"outcome": y}

    def as_one_number(self, y: np.ndarray) -> np.ndarray:
        """Give a number for each row by which outcomes can be ranked, if only roughly."""
        return y

    def divided_in_two(self, y: np.ndarray) -> list[np.ndarray]:
        """Give the ways to divide the rows in two by their outcomes, to look for leaks. The best is first."""
        return [self.strata(y) == 1]

    def beside_predictions(
        self, prediction: np.ndarray, threshold: np.ndarray | float, bounds: Mapping[str, np.ndarray]
    ) -> dict[str, np.ndarray]:
        """Give the columns that are `printed_beside` these predictions."""
        every_column = {"predicted": predicted_class(prediction, threshold), **bounds}
        return {name: every_column[name] for name in self.printed_beside}

    def in_the_words_of(self, other: "OutcomeKind") -> Self:
        """Give this kind with another sheet's words for the strata."""
        return replace(self, labels=other.labels)

    # Checking

    def settled_on(self, y: np.ndarray, patients: np.ndarray) -> Self:
        """Give the kind with any open choice, such as a horizon, made from the development set."""
        return self

    def why_unworkable(self, y: np.ndarray, patients: np.ndarray) -> str:
        """Say in whole sentences why these outcomes cannot answer the question, or give "" if they can."""
        return ""

    def scarcest(self, y: np.ndarray, patients: np.ndarray) -> int:
        """Count the patients on whom precision depends. For yes/no, they have the rarer outcome."""
        return min(self.patients_by_stratum(y, patients))

    # Stratifying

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

    def main_measure(self, y: np.ndarray, prediction: np.ndarray) -> float:
        """Give the main measure of calibrated predictions. Unless it heeds their scale, that is the same."""
        return self.discrimination(y, prediction)

    def loss(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Give the loss of each score, with rows along the last axis. Only boosting needs it, to stop."""
        raise NotImplementedError

    @abstractmethod
    def residuals(self, y: np.ndarray, score: np.ndarray) -> np.ndarray:
        """Give what the scores of the `simple_regression` leave unexplained: observed less expected."""

    @abstractmethod
    def score_by_group(self, y: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """Give the score that each row would get from its group alone, such as its hospital's event rate."""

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
        bounds: Mapping[str, np.ndarray] | None = None,
    ) -> HeldOutPredictions:
        """Wrap predictions in the `HeldOutPredictions` that knows this kind's measures."""

    def held_out_once(
        self, split: str, y: np.ndarray, patients: np.ndarray, prediction: np.ndarray, link: Link
    ) -> HeldOutPredictions:
        """Wrap one model's predictions for a test set or an external cohort."""
        shape = (1, len(y))
        threshold = np.full(shape, link.threshold)
        prediction = prediction.reshape(shape)
        one_fold = np.ones(shape, int)
        return self.held_out(split, y, patients, prediction, threshold, one_fold, link.bounds(prediction))

    # Describing

    @abstractmethod
    def describe_counts(self, patients_by_stratum: Sequence[int]) -> str:
        """Put counts of patients into words, such as "3 patients with the event and 40 without"."""

    @abstractmethod
    def describe_outcomes(self, y: np.ndarray) -> str:
        """Sum up a cohort's outcomes, such as "12 “Responder” and 30 “Non-responder”"."""

    @abstractmethod
    def show(self, prediction: float) -> str:
        """Write one prediction for a reader, such as "62%"."""

    def further_predictions(self, link: Link, prediction: float) -> dict[str, str]:
        """Give what else follows from one prediction, in words by a heading, such as risks at other times."""
        return {}

    def show_difference(self, difference: float) -> str:
        """Write how far apart two predictions are, such as "6.7 percentage points"."""
        return f"{100 * difference:.1f} percentage points"

    @abstractmethod
    def explain_columns(self, link: Link) -> str:
        """Say what the columns mean that `radnest predict` prints."""

    def to_state(self) -> State:
        """Give the kind as plain data, for `registry.outcome_kind_from_state`."""
        return {"kind": self.name, **vars(self)}


def above_the_middle(values: np.ndarray) -> np.ndarray:
    """Tell which values lie above the median or, if none does, at it."""
    median = pd.Series(values).median()
    return values > median if (values > median).any() else values >= median


def probability_in_words(probability: float) -> str:
    """Write a predicted probability as a percentage. It is never 0% or 100%, as no model is ever certain."""
    if probability < 0.01:
        return "under 1%"
    if probability > 0.99:
        return "over 99%"
    return f"{probability:.0%}"
