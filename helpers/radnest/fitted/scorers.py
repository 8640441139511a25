"""Fitted classifiers as plain arrays. What is validated is what is frozen.

A score is higher when the event is likelier, on a scale like log-odds. `shares` gives its SHAP values
against a background whose columns are independent. They are exact, except for nearest neighbours.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from radnest.fitted.arrays import number, numbers
from radnest.fitted.shapley import product_shares, sampled_shares, tree_shares
from radnest.fitted.trees import Trees
from radnest.packing import State


class Scorer(ABC):
    kind: ClassVar[str]
    holds_patient_rows: ClassVar[bool] = False

    @abstractmethod
    def score(self, x: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def shares(self, x: np.ndarray, background: np.ndarray) -> np.ndarray: ...

    @classmethod
    @abstractmethod
    def from_state(cls, state: State, width: int) -> Self: ...

    def to_state(self) -> State:
        return {"kind": self.kind, **vars(self)}

    def narrowed(self, width: int) -> tuple[np.ndarray, "Scorer"]:
        """The columns that matter, and the same scorer for those alone."""
        return np.arange(width), self


@dataclass(frozen=True, eq=False)
class Linear(Scorer):
    kind = "linear"
    coefficients: np.ndarray
    intercept: float

    def score(self, x: np.ndarray) -> np.ndarray:
        return (x * self.coefficients).sum(axis=1) + self.intercept

    def shares(self, x: np.ndarray, background: np.ndarray) -> np.ndarray:
        return (x - background.mean(axis=0)) * self.coefficients

    def narrowed(self, width: int) -> tuple[np.ndarray, Scorer]:
        used = np.flatnonzero(self.coefficients)
        return used, Linear(self.coefficients[used], self.intercept)

    @classmethod
    def from_state(cls, state: State, width: int) -> Self:
        return cls(numbers(state, "coefficients", width), number(state, "intercept"))


@dataclass(frozen=True, eq=False)
class NaiveBayes(Scorer):
    """Gaussian, with equal priors. The arrays have one row a class."""

    kind = "naive_bayes"
    means: np.ndarray
    variances: np.ndarray

    def score(self, x: np.ndarray) -> np.ndarray:
        return self._evidence(x).sum(axis=1)

    def shares(self, x: np.ndarray, background: np.ndarray) -> np.ndarray:
        return self._evidence(x) - self._evidence(background).mean(axis=0)

    def _evidence(self, x: np.ndarray) -> np.ndarray:
        surprise = (x[:, None] - self.means) ** 2 / self.variances + np.log(self.variances)
        return (surprise[:, 0] - surprise[:, 1]) / 2

    @classmethod
    def from_state(cls, state: State, width: int) -> Self:
        return cls(numbers(state, "means", 2, width), numbers(state, "variances", 2, width, positive=True))


@dataclass(frozen=True, eq=False)
class KernelSum(Scorer):
    """A weighted sum of Gaussian kernels at training rows: a Gaussian process's latent mean, or an SVM."""

    kind = "kernel_sum"
    holds_patient_rows = True
    rows: np.ndarray
    weights: np.ndarray
    length: float
    intercept: float = 0.0

    def score(self, x: np.ndarray) -> np.ndarray:
        kernels = np.exp(-_squared_distances(x, self.rows) / (2 * self.length**2))
        return (kernels * self.weights).sum(axis=1) + self.intercept

    def shares(self, x: np.ndarray, background: np.ndarray) -> np.ndarray:
        usual = np.mean([self._factors(row) for row in background], axis=0)
        shares = [product_shares(self._factors(row), usual) @ self.weights for row in x]
        return np.reshape(shares, x.shape)

    def _factors(self, row: np.ndarray) -> np.ndarray:
        return np.exp(-((row - self.rows).T ** 2) / (2 * self.length**2))

    @classmethod
    def from_state(cls, state: State, width: int) -> Self:
        rows = numbers(state, "rows", None, width)
        length, intercept = number(state, "length", positive=True), number(state, "intercept")
        return cls(rows, numbers(state, "weights", len(rows)), length, intercept)


@dataclass(frozen=True, eq=False)
class Neighbours(Scorer):
    """Scores 4 (p − ½), where p is the share of events among the nearest training rows."""

    kind = "neighbours"
    holds_patient_rows = True
    rows: np.ndarray
    outcomes: np.ndarray
    count: int

    def score(self, x: np.ndarray) -> np.ndarray:
        nearest = np.argsort(_squared_distances(x, self.rows), axis=1, kind="stable")[:, : self.count]
        return 4 * (self.outcomes[nearest].mean(axis=1) - 0.5)

    def shares(self, x: np.ndarray, background: np.ndarray) -> np.ndarray:
        return sampled_shares(self.score, x, background)

    @classmethod
    def from_state(cls, state: State, width: int) -> Self:
        rows, count = numbers(state, "rows", None, width), number(state, "count", positive=True)
        return cls(rows, numbers(state, "outcomes", len(rows)), int(np.ceil(count)))


def _squared_distances(x: np.ndarray, rows: np.ndarray) -> np.ndarray:
    distances = np.zeros((len(x), len(rows)))
    for values, centres in zip(x.T, rows.T, strict=True):
        distances += (values[:, None] - centres) ** 2
    return distances


@dataclass(frozen=True, eq=False)
class Forest(Scorer):
    """Scores 4 (p − ½), the tangent to the log-odds, so that the trees' SHAP values add up exactly."""

    kind = "forest"
    trees: Trees

    def score(self, x: np.ndarray) -> np.ndarray:
        return self.from_mean(self.trees.mean(x))

    def from_mean(self, mean: np.ndarray) -> np.ndarray:
        return 4 * (mean - 0.5)

    def shares(self, x: np.ndarray, background: np.ndarray) -> np.ndarray:
        slope = np.diff(self.from_mean(np.array([0.0, 1.0])))
        return slope * tree_shares(self.trees, x, background)

    def narrowed(self, width: int) -> tuple[np.ndarray, Scorer]:
        used, feature = self.trees.columns, self.trees.feature
        renumbered = np.where(feature < 0, feature, np.searchsorted(used, feature))
        return used, type(self)(Trees(**{**vars(self.trees), "feature": renumbered}))

    def to_state(self) -> State:
        return {"kind": self.kind, **self.trees.to_state()}

    @classmethod
    def from_state(cls, state: State, width: int) -> Self:
        trees = Trees.from_state(state)
        if trees.feature.max() >= width:
            raise ValueError("The model's trees ask for a column that it does not have.")
        return cls(trees)


class Boosted(Forest):
    """The trees' answers add up to log-odds."""

    kind = "boosted"

    def from_mean(self, mean: np.ndarray) -> np.ndarray:
        return len(self.trees.roots) * mean

    def staged(self, x: np.ndarray) -> np.ndarray:
        """The score after each tree, as trees by rows."""
        return self.trees.value[self.trees.leaves(x)].cumsum(axis=0)


SCORERS: dict[str, type[Scorer]] = {
    scorer.kind: scorer for scorer in (Linear, NaiveBayes, KernelSum, Neighbours, Forest, Boosted)
}
