"""Shapley values against a background of independent columns: exact for sums of products, else sampled.

They are worked out here, and not by the shap package, so that one patient's reasons need NumPy alone.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from radnest.fitted.trees import LEAF, Trees

_WALKS = 120
_NEARLY_ZERO = 1e-300


def shapley_of_product(own: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Give each factor's Shapley value in a product of non-negative factors, which lie along the first axis.

    A tree's leaf is such a product, of conditions, and so is a Gaussian kernel. Let a factor be `own` at the
    patient's value and `usual` on average. Its Shapley value is

        (own − usual) ∫₀¹ ∏ (usual + t (own − usual)) dt,   the product being over the other factors.

    The integrand is a polynomial in t, which Gauss-Legendre quadrature integrates exactly.
    """
    points_needed = max((len(own) + 1) // 2, 1)
    nodes, weights = np.polynomial.legendre.leggauss(points_needed)
    change = own - usual
    integral = np.zeros(change.shape)
    for t, weight in zip((nodes + 1) / 2, weights / 2, strict=True):  # From [−1, 1] to [0, 1].
        factors = np.maximum(usual + t * change, _NEARLY_ZERO)  # A factor that is 0 has no change to share.
        integral += weight * factors.prod(axis=0) / factors
    return change * integral


def shapley_of_trees(trees: Trees, x: np.ndarray, background: np.ndarray) -> np.ndarray:
    """Give the Shapley values of the trees' mean answer, as rows by columns."""
    values = np.zeros(x.shape)
    for leaves in _leaves_by_number_of_conditions(trees):
        usual = leaves.conditions_met(background[:, leaves.column]).mean(axis=0)
        for place, row in enumerate(x):
            own = leaves.conditions_met(row[leaves.column])
            by_condition = shapley_of_product(own, usual) * leaves.answer
            values[place] += np.bincount(leaves.column.ravel(), by_condition.ravel(), x.shape[1])
    return values / len(trees.roots)


def shapley_by_sampling(
    score: Callable[[np.ndarray], np.ndarray], x: np.ndarray, background: np.ndarray
) -> np.ndarray:
    """Estimate the Shapley values of any score, as rows by columns.

    A walk starts at a made-up row and takes on the patient's values one column at a time, in a random order.
    A column's value is the mean change in the score at its turn. Each order is also walked backwards. The
    walks are the same for every patient, and the values add up exactly.
    """
    random = np.random.default_rng(0)
    width = x.shape[1]
    starts = random.permuted(np.resize(background, (_WALKS, width)), axis=0).repeat(2, axis=0)
    turn = random.permuted(np.tile(np.arange(width), (len(starts), 1)), axis=1)
    turn[1::2] = width - 1 - turn[::2]
    has_had_its_turn = turn[:, None, :] < np.arange(width + 1)[:, None]  # Walks by steps by columns.
    values = np.empty(x.shape)
    for place, row in enumerate(x):
        walks = np.where(has_had_its_turn, row, starts[:, None, :])
        scores = score(walks.reshape(-1, width)).reshape(len(starts), width + 1)
        values[place] = np.take_along_axis(np.diff(scores), turn, axis=1).mean(axis=0)
    return values


class _Leaves(NamedTuple):
    """Leaves that each ask low < value ≤ high of equally many columns. Arrays are conditions by leaves."""

    column: np.ndarray
    low: np.ndarray
    high: np.ndarray
    answer: np.ndarray
    """One for each leaf."""

    def conditions_met(self, values: np.ndarray) -> np.ndarray:
        return (self.low < values) & (values <= self.high)


_Conditions = dict[int, tuple[int, float, float]]
"""For each column on the way to a node: that column, and its lower and upper bound."""


def _leaves_by_number_of_conditions(trees: Trees) -> Iterator[_Leaves]:
    """Group the leaves so that each group fits in rectangular arrays."""
    nodes = defaultdict(list)
    bounds = defaultdict(list)
    for node, conditions in _paths_to_leaves(trees):
        if conditions:
            nodes[len(conditions)].append(node)
            bounds[len(conditions)].append(list(conditions.values()))
    for count in nodes:
        column, low, high = np.ascontiguousarray(np.array(bounds[count]).T)
        yield _Leaves(column.astype(int), low, high, trees.value[nodes[count]])


def _paths_to_leaves(trees: Trees) -> Iterator[tuple[int, _Conditions]]:
    """Give every leaf with the conditions that lead to it."""
    feature = trees.feature.tolist()  # Lists are much faster than arrays for one element at a time.
    threshold = trees.threshold.tolist()
    left = trees.left.tolist()
    right = trees.right.tolist()
    waiting: list[tuple[int, _Conditions]] = [(root, {}) for root in trees.roots]
    while waiting:
        node, conditions = waiting.pop()
        column = feature[node]
        if column == LEAF:
            yield node, conditions
            continue
        _, low, high = conditions.get(column, (column, -np.inf, np.inf))
        waiting.append((left[node], conditions | {column: (column, low, min(high, threshold[node]))}))
        waiting.append((right[node], conditions | {column: (column, max(low, threshold[node]), high)}))
