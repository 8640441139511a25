"""The small formulas and the types that several feature classes have in common.

Every formula takes a stack of samples, and gives a value for each. For a whole region, the stack holds one
sample, or one for each direction. For a feature map, it holds one for each of many voxels.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from radnest.features.rows import totals_by_value

Features = dict[str, float]
"""Each feature's value, by its name."""

FeaturesByMatrix = dict[str, np.ndarray]
"""Each feature's values for a stack of texture matrices, which usually holds a matrix for each direction."""


@dataclass(frozen=True)
class Distribution:
    """A stack of discrete probability distributions, one in each row of `p`."""

    values: np.ndarray
    """Either one list of distinct values for all rows, or a list for each row, in which values may repeat."""
    p: np.ndarray
    """The probability of each entry of those lists."""

    def expected(self, terms: np.ndarray) -> np.ndarray:
        """Give Σ p × term for each row, from a term for each value."""
        if terms.ndim == 1:
            return self.p @ terms
        return np.vecdot(self.p, terms)

    @cached_property
    def mean(self) -> np.ndarray:
        """Each row's mean."""
        return self.expected(self.values)

    @cached_property
    def deviations(self) -> np.ndarray:
        """Each value less its row's mean."""
        return self.values - self.mean[:, None]

    def central_moment(self, order: int) -> np.ndarray:
        """Give Σ p (value - mean)^order for each row. Order 2 is the variance."""
        # Multiplying is much faster than NumPy's general power.
        powers = self.deviations
        for _ in range(order - 1):
            powers = powers * self.deviations
        return self.expected(powers)

    @cached_property
    def p_of_distinct_values(self) -> np.ndarray:
        """Each row's probabilities, with those of a repeated value added up."""
        if self.values.ndim == 1:
            return self.p
        (totals,) = totals_by_value(self.values, self.p)
        return totals

    @cached_property
    def entropy(self) -> np.ndarray:
        """Each row's -Σ p log₂ p, in bits. A probability of 0 adds nothing."""
        p = self.p_of_distinct_values
        logarithms = np.log2(p + (p == 0))
        # Subtracting from 0.0 gives 0.0 where a minus sign would give -0.0.
        return 0.0 - np.vecdot(p, logarithms)

    @cached_property
    def uniformity(self) -> np.ndarray:
        """Each row's Σ p²."""
        return np.vecdot(self.p_of_distinct_values, self.p_of_distinct_values)

    @cached_property
    def varies(self) -> np.ndarray:
        """Whether more than one value occurs in each row. A variance cannot tell, because of rounding."""
        if self.values.ndim == 1:
            return np.count_nonzero(self.p, axis=1) > 1
        one_that_occurs = np.take_along_axis(self.values, self.p.argmax(axis=1, keepdims=True), axis=1)
        return ((self.values != one_that_occurs) & (self.p > 0)).any(axis=1)


def ratio(numerator: np.ndarray, denominator: np.ndarray, if_undefined: float) -> np.ndarray:
    """Divide, and give `if_undefined` where the denominator is 0."""
    return np.divide(numerator, denominator, np.full(len(numerator), if_undefined), where=denominator != 0)


def mean_over_matrices(stacks: list[FeaturesByMatrix]) -> Features:
    """Give each feature's mean over all the matrices of all the stacks."""
    names = list(stacks[0])
    features_by_matrices = np.hstack([np.array(list(stack.values())) for stack in stacks])
    means = features_by_matrices.mean(axis=1)
    return dict(zip(names, means.tolist(), strict=True))
