"""Extremely randomised trees (Geurts, Ernst and Wehenkel 2006) for two classes, in Numba."""

from typing import Literal

import numpy as np

from radnest.compiling import draw, kernel, random_stream, uniform
from radnest.fitted.trees import LEAF, Trees


def grow_extra_trees(
    x: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray | None,
    trees: int,
    min_leaf: int,
    max_depth: int | None,
    max_features: int | float | Literal["sqrt"] | None,
    seed: int,
    groups: np.ndarray | None = None,
) -> Trees:
    """Grow every tree on all rows, splitting each node by the best Gini gain among random cuts.

    A leaf holds at least `min_leaf` rows, whatever their weights; with `groups`, that many patients. Rows
    of no weight are left out. `max_features` is a count, a share, "sqrt", or None for all columns.
    """
    x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    weights = np.ones(len(y)) if weights is None else np.asarray(weights, dtype=float)
    patients = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
    if x.ndim != 2 or not len(x) == len(y) == len(weights) == len(patients) or not np.isfinite(x).all():
        raise ValueError("Trees need a table without missing values, and an outcome and weight for each row.")
    rows = np.flatnonzero(weights > 0)
    if not len(rows) or trees < 1 or min_leaf < 1:
        raise ValueError("A forest needs at least one tree, one weighted row, and one row a leaf.")
    rows = rows[np.argsort(patients[rows], kind="stable")]
    capacity = trees * 2 * max(len(rows) // (min_leaf if groups is None else 1), 1)
    roots = np.empty(trees, np.int64)
    links, numbers = np.empty((capacity, 3), np.int64), np.empty((capacity, 2))
    nodes = _grow(
        np.ascontiguousarray(x[rows].T),
        weights[rows],
        weights[rows] * y[rows],
        patients[rows],
        int(min_leaf),
        len(rows) if max_depth is None else int(max_depth),
        _candidates(max_features, x.shape[1]),
        random_stream(seed),
        roots,
        links,
        numbers,
    )
    feature, left, right = links[:nodes].T.copy()
    threshold, value = numbers[:nodes].T.copy()
    return Trees(roots, feature, threshold, left, right, value)


def forest_mean(trees: Trees, x: np.ndarray) -> np.ndarray:
    """Exactly ``trees.mean(x)``, faster."""
    x = trees.checked(x)
    total = np.zeros(len(x))
    _add_leaves(trees.roots, trees.feature, trees.threshold, trees.left, trees.right, trees.value, x, total)
    return total / len(trees.roots)


def _candidates(max_features: int | float | str | None, columns: int) -> int:
    if max_features is None:
        return columns
    if isinstance(max_features, float):
        return max(int(max_features * columns), 1)
    return max(int(columns**0.5 if max_features == "sqrt" else max_features), 1)


@kernel
def _grow(
    columns: np.ndarray,
    weight: np.ndarray,
    positive: np.ndarray,
    patient: np.ndarray,
    min_leaf: int,
    max_depth: int,
    candidates: int,
    stream: np.ndarray,
    roots: np.ndarray,
    links: np.ndarray,
    numbers: np.ndarray,
) -> int:
    """Fill `links` (feature, left, right) and `numbers` (threshold, value), breadth first."""
    count = len(weight)
    order, rows, spare = (
        np.empty(len(columns), np.int64),
        np.empty(count, np.int64),
        np.empty(count, np.int64),
    )
    spans = np.empty((2 * count, 3), np.int64)
    for column in range(len(columns)):
        order[column] = column
    nodes = 0
    for tree in range(len(roots)):
        roots[tree] = node = root = nodes
        nodes += 1
        for row in range(count):
            rows[row] = row
        spans[0, 0], spans[0, 1], spans[0, 2] = 0, count, 0
        while node < nodes:
            start, end, depth = spans[node - root, 0], spans[node - root, 1], spans[node - root, 2]
            total = ones = 0.0
            for at in range(start, end):
                total += weight[rows[at]]
                ones += positive[rows[at]]
            feature, cut = LEAF, 0.0
            if depth < max_depth and end - start >= 2 * min_leaf and 0 < ones < total:
                feature, cut = _best_cut(
                    columns, weight, positive, patient, rows[start:end], total, ones,
                    min_leaf, candidates, order, stream,
                )  # fmt: skip
            links[node, 0], links[node, 1], links[node, 2] = feature, LEAF, LEAF
            numbers[node, 0], numbers[node, 1] = cut, ones / total
            if feature != LEAF:
                middle = start
                for at in range(start, end):  # Keeps the order, so that a patient's rows stay adjacent.
                    row = rows[at]
                    rows[middle] = spare[at - middle] = row
                    middle += columns[feature, row] <= cut
                for at in range(middle, end):
                    rows[at] = spare[at - middle]
                child = nodes - root
                spans[child, 0], spans[child, 1], spans[child, 2] = start, middle, depth + 1
                spans[child + 1, 0], spans[child + 1, 1], spans[child + 1, 2] = middle, end, depth + 1
                links[node, 1], links[node, 2] = nodes, nodes + 1
                nodes += 2
            node += 1
    return nodes


@kernel
def _best_cut(
    columns: np.ndarray,
    weight: np.ndarray,
    positive: np.ndarray,
    patient: np.ndarray,
    rows: np.ndarray,
    total: float,
    ones: float,
    min_leaf: int,
    candidates: int,
    order: np.ndarray,
    stream: np.ndarray,
) -> tuple[int, float]:
    """Try one random cut in each of `candidates` columns, and in more while all of them are constant."""
    best, best_feature, best_cut = -1.0, LEAF, 0.0
    varied = False
    for drawn in range(len(order)):
        if drawn >= candidates and varied:
            break
        feature = draw(order, drawn, stream)
        low, high = np.inf, -np.inf
        for row in rows:
            value = columns[feature, np.uint64(row)]
            low = value if value < low else low
            high = value if value > high else high
        cut = low + uniform(stream) * (high - low)
        if not low < cut < high:
            continue
        varied = True
        left = left_ones = 0.0
        on_left = on_right = 0
        last_left = last_right = -1
        for signed in rows:
            row = np.uint64(signed)  # Unsigned indices spare Numba the test for negative ones.
            goes_left = columns[feature, row] <= cut
            left += goes_left * weight[row]
            left_ones += goes_left * positive[row]
            on_left += goes_left & (patient[row] != last_left)
            on_right += (not goes_left) & (patient[row] != last_right)
            last_left += goes_left * (patient[row] - last_left)
            last_right += (not goes_left) * (patient[row] - last_right)
        surplus = left_ones * total - left * ones
        gain = surplus * surplus / (left * (total - left))
        if on_left >= min_leaf and on_right >= min_leaf and gain > best:
            best, best_feature, best_cut = gain, feature, cut
    return best_feature, best_cut


@kernel
def _add_leaves(
    roots: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    value: np.ndarray,
    x: np.ndarray,
    total: np.ndarray,
) -> None:
    for root in roots:
        for row in range(len(x)):
            node = root
            while feature[node] != LEAF:
                node = left[node] if x[row, feature[node]] <= threshold[node] else right[node]
            total[row] += value[node]
