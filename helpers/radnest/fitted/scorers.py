"""Fitted classifiers as plain arrays. Many classifiers share one form: every linear one is a `Linear`.

A score is higher when the event is likelier, on a scale like log-odds. Everywhere here, `x` is an encoded
matrix of rows by terms.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from radnest.fitted.arrays import read_array, read_number
from radnest.fitted.shapley import shapley_by_sampling, shapley_of_product, shapley_of_trees
from radnest.fitted.trees import LEAF, Trees
from radnest.packing import State

_LOG_ODDS_SLOPE = 4
"""The slope of the log-odds at a probability of ½. So 4 (p − ½) is their tangent there."""


class Scorer(ABC):
    """What every fitted classifier can do."""

    kind: ClassVar[str]
    """The name under which a model file stores it."""
    holds_patient_rows: ClassVar[bool] = False

    @abstractmethod
    def score(self, x: np.ndarray) -> np.ndarray:
        """Give each row's score. A row must score the same alone as in a batch."""

    @abstractmethod
    def shap_values(self, x: np.ndarray, background: np.ndarray) -> np.ndarray:
        """Give the score's SHAP values, shaped like `x`, against a background of independent columns."""

    @classmethod
    @abstractmethod
    def from_state(cls, state: State, width: int) -> Self:
        """Rebuild a scorer of `width` terms from plain data. Raise ValueError if that is damaged."""

    def to_state(self) -> State:
        """Give the scorer as plain data."""
        return {"kind": self.kind, **vars(self)}

    def narrowed(self, width: int) -> tuple[np.ndarray, "Scorer"]:
        """Give the places of the terms that affect the score, and the same scorer for those terms alone."""
        return np.arange(width), self


@dataclass(frozen=True, eq=False)
class Linear(Scorer):
    """The score is the intercept plus the sum of coefficient × value."""

    kind = "linear"
    coefficients: np.ndarray
    intercept: float

    def score(self, x: np.ndarray) -> np.ndarray:
        # A matrix product would round differently for different numbers of rows.
        return (x * self.coefficients).sum(axis=1) + self.intercept

    def shap_values(self, x: np.ndarray, background: np.ndarray) -> np.ndarray:
        return (x - background.mean(axis=0)) * self.coefficients

    def narrowed(self, width: int) -> tuple[np.ndarray, Scorer]:
        used = np.flatnonzero(self.coefficients)
        return used, Linear(self.coefficients[used], self.intercept)

    @classmethod
    def from_state(cls, state: State, width: int) -> Self:
        return cls(read_array(state, "coefficients", width), read_number(state, "intercept"))


@dataclass(frozen=True, eq=False)
class NaiveBayes(Scorer):
    """The score is the log likelihood ratio of two Gaussians with independent terms.

    The arrays have one row for each class.
    """

    kind = "naive_bayes"
    means: np.ndarray
    variances: np.ndarray

    def score(self, x: np.ndarray) -> np.ndarray:
        return self._log_likelihood_ratios(x).sum(axis=1)

    def shap_values(self, x: np.ndarray, background: np.ndarray) -> np.ndarray:
        return self._log_likelihood_ratios(x) - self._log_likelihood_ratios(background).mean(axis=0)

    def _log_likelihood_ratios(self, x: np.ndarray) -> np.ndarray:
        deviance = (x[:, None] - self.means) ** 2 / self.variances + np.log(self.variances)
        return (deviance[:, 0] - deviance[:, 1]) / 2

    @classmethod
    def from_state(cls, state: State, width: int) -> Self:
        means = read_array(state, "means", 2, width)
        return cls(means, read_array(state, "variances", 2, width, positive=True))


@dataclass(frozen=True, eq=False)
class KernelSum(Scorer):
    """The score is a weighted sum of Gaussian kernels at training rows: a Gaussian process or an SVM."""

    kind = "kernel_sum"
    holds_patient_rows = True
    rows: np.ndarray
    weights: np.ndarray
    length: float
    """The kernel is exp(−distance² / (2 length²))."""
    intercept: float = 0.0

    def score(self, x: np.ndarray) -> np.ndarray:
        kernels = np.exp(-_squared_distances(x, self.rows) / (2 * self.length**2))
        return (kernels * self.weights).sum(axis=1) + self.intercept

    def shap_values(self, x: np.ndarray, background: np.ndarray) -> np.ndarray:
        mean_factors = np.mean([self._factors(row) for row in background], axis=0)
        values = np.empty(x.shape)
        for place, row in enumerate(x):
            values[place] = shapley_of_product(self._factors(row), mean_factors) @ self.weights
        return values

    def _factors(self, row: np.ndarray) -> np.ndarray:
        """Give each kernel's factors, as terms by training rows. A kernel is the product over the terms."""
        return np.exp(-((row - self.rows).T ** 2) / (2 * self.length**2))

    @classmethod
    def from_state(cls, state: State, width: int) -> Self:
        rows = read_array(state, "rows", None, width)
        weights = read_array(state, "weights", len(rows))
        length = read_number(state, "length", positive=True)
        return cls(rows, weights, length, read_number(state, "intercept"))


@dataclass(frozen=True, eq=False)
class Neighbours(Scorer):
    """The score is 4 (p − ½), where p is the fraction of events among the nearest training rows.

    This is the one scorer whose SHAP values are sampled, and not exact.
    """

    kind = "neighbours"
    holds_patient_rows = True
    rows: np.ndarray
    outcomes: np.ndarray
    count: int

    def score(self, x: np.ndarray) -> np.ndarray:
        by_distance = np.argsort(_squared_distances(x, self.rows), axis=1, kind="stable")
        nearest = by_distance[:, : self.count]
        return _LOG_ODDS_SLOPE * (self.outcomes[nearest].mean(axis=1) - 0.5)

    def shap_values(self, x: np.ndarray, background: np.ndarray) -> np.ndarray:
        return shapley_by_sampling(self.score, x, background)

    @classmethod
    def from_state(cls, state: State, width: int) -> Self:
        rows = read_array(state, "rows", None, width)
        count = read_number(state, "count", positive=True)
        return cls(rows, read_array(state, "outcomes", len(rows)), int(np.ceil(count)))


def _squared_distances(x: np.ndarray, training_rows: np.ndarray) -> np.ndarray:
    """Give squared Euclidean distances, as rows of `x` by training rows."""
    distances = np.zeros((len(x), len(training_rows)))
    for term in range(x.shape[1]):
        distances += (x[:, term, None] - training_rows[:, term]) ** 2
    return distances


@dataclass(frozen=True, eq=False)
class Forest(Scorer):
    """The score is 4 (p − ½), where p is the trees' mean answer. Being linear, it keeps SHAP values exact."""

    kind = "forest"
    trees: Trees

    def score(self, x: np.ndarray) -> np.ndarray:
        return self.from_mean(self.trees.mean(x))

    def from_mean(self, mean: np.ndarray) -> np.ndarray:
        """Give the score for the trees' mean answer."""
        return _LOG_ODDS_SLOPE * (mean - 0.5)

    def shap_values(self, x: np.ndarray, background: np.ndarray) -> np.ndarray:
        slope = self.from_mean(np.array(1.0)) - self.from_mean(np.array(0.0))
        return slope * shapley_of_trees(self.trees, x, background)

    def narrowed(self, width: int) -> tuple[np.ndarray, Scorer]:
        used = self.trees.columns
        feature = self.trees.feature
        renumbered = np.where(feature == LEAF, LEAF, np.searchsorted(used, feature))
        return used, type(self)(replace(self.trees, feature=renumbered))

    def to_state(self) -> State:
        return {"kind": self.kind, **self.trees.to_state()}

    @classmethod
    def from_state(cls, state: State, width: int) -> Self:
        trees = Trees.from_state(state)
        if trees.feature.max() >= width:
            raise ValueError("The model's trees ask for a column that it does not have.")
        return cls(trees)


class Boosted(Forest):
    """The score is the sum of the trees' answers, which is a log-odds."""

    kind = "boosted"

    def from_mean(self, mean: np.ndarray) -> np.ndarray:
        return len(self.trees.roots) * mean

    def staged(self, x: np.ndarray) -> np.ndarray:
        """Give the score after each tree has been added, as trees by rows."""
        return self.trees.value[self.trees.leaves(x)].cumsum(axis=0)


SCORERS: dict[str, type[Scorer]] = {
    scorer.kind: scorer for scorer in (Linear, NaiveBayes, KernelSum, Neighbours, Forest, Boosted)
}
"""The scorers that a model file may hold."""
