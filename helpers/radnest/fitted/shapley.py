"""Shapley values against a background of independent columns: exact for sums of products, else sampled.

A tree's leaf is a product of conditions, and a Gaussian kernel a product of one factor a column. Let a factor
be `own` at the patient's value and `usual` on average. Its Shapley value in the product is
(own − usual) ∫₀¹ ∏ (usual + t (own − usual)) dt over the other factors: a polynomial, which Gauss-Legendre
quadrature integrates exactly.
"""

from collections.abc import Callable

import numpy as np

from radnest.fitted.trees import LEAF, Trees

_WALKS = 120


def product_shares(own: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Shapley values of the non-negative factors along the first axis."""
    nodes, weights = np.polynomial.legendre.leggauss((len(own) + 1) // 2 or 1)
    change = own - usual
    integral = np.zeros(change.shape)
    for node, weight in zip((nodes + 1) / 2, weights / 2, strict=True):
        factors = np.maximum(usual + node * change, 1e-300)  # A factor of 0 has no change to share.
        integral += weight * factors.prod(axis=0) / factors
    return change * integral


def tree_shares(trees: Trees, x: np.ndarray, background: np.ndarray) -> np.ndarray:
    """Shapley values of ``trees.mean``, rows by columns."""
    shares = np.zeros(x.shape)
    for column, low, high, value in _boxes(trees):
        usual = ((low < background[:, column]) & (background[:, column] <= high)).mean(axis=0)
        for row, values in enumerate(x):
            own = (low < values[column]) & (values[column] <= high)
            shares[row] += np.bincount(
                column.ravel(), (product_shares(own, usual) * value).ravel(), x.shape[1]
            )
    return shares / len(trees.roots)


def sampled_shares(
    score: Callable[[np.ndarray], np.ndarray], x: np.ndarray, background: np.ndarray
) -> np.ndarray:
    """For any score: walk from made-up rows to the patient's, a column at a time, in random orders.

    Each order is also walked backwards. The walks are the same for every patient, and the shares add up.
    """
    random, width = np.random.default_rng(0), x.shape[1]
    starts = random.permuted(np.resize(background, (_WALKS, width)), axis=0).repeat(2, axis=0)
    turn = random.permuted(np.tile(np.arange(width), (len(starts), 1)), axis=1)
    turn[1::2] = width - 1 - turn[::2]
    has_moved = turn[:, None, :] < np.arange(width + 1)[:, None]
    shares = np.empty(x.shape)
    for row, values in enumerate(x):
        walks = np.where(has_moved, values, starts[:, None, :])
        steps = np.diff(score(walks.reshape(-1, width)).reshape(len(starts), width + 1))
        shares[row] = np.take_along_axis(steps, turn, 1).mean(axis=0)
    return shares


def _boxes(trees: Trees) -> list[tuple[np.ndarray, ...]]:
    """The leaves' columns and bounds (conditions by leaves) and values, grouped by number of conditions."""
    feature, threshold, left, right = (
        array.tolist() for array in (trees.feature, trees.threshold, trees.left, trees.right)
    )
    leaves: dict[int, list[tuple[int, list[tuple[int, float, float]]]]] = {}
    waiting: list[tuple[int, dict[int, tuple[int, float, float]]]] = [(root, {}) for root in trees.roots]
    while waiting:
        node, box = waiting.pop()
        column, cut = feature[node], threshold[node]
        if column != LEAF:
            _, low, high = box.get(column, (column, -np.inf, np.inf))
            waiting.append((left[node], {**box, column: (column, low, min(high, cut))}))
            waiting.append((right[node], {**box, column: (column, max(low, cut), high)}))
        elif box:
            leaves.setdefault(len(box), []).append((node, list(box.values())))
    grouped: list[tuple[np.ndarray, ...]] = []
    for alike in leaves.values():
        columns, lows, highs = np.ascontiguousarray(np.array([bounds for _, bounds in alike]).T)
        grouped.append((columns.astype(int), lows, highs, trees.value[[node for node, _ in alike]]))
    return grouped
