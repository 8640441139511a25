"""Gini importance from a class-balanced random forest. Only the importances are kept, never the trees."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from radnest.learning.kernels import draw, kernel, uniform

BINS = 64
"""Columns are cut into this many quantile bins: one machine word then says which bins a node occupies."""

# A row's tally is its count of class 0, plus its count of class 1 shifted by this, so one addition adds both.
_SHIFT = 32
_ZEROS = 2**_SHIFT - 1


def forest_importance(
    codes: np.ndarray, y: np.ndarray, trees: int, depth: int, stream: np.ndarray
) -> np.ndarray:
    """Each column's mean share of a tree's fall in impurity. `codes` is ``quantile_bins(x, BINS)``.

    Each tree sees a bootstrap sample, and each node the square root of the number of columns.
    """
    ones = int(y.sum())
    importance = np.zeros(len(codes))
    _add_trees(
        np.ascontiguousarray(codes),
        np.where(y == 1, 1 << _SHIFT, 1),
        (len(y) - ones) / ones,
        int(trees),
        int(depth),
        int(len(codes) ** 0.5),
        stream,
        np.arange(len(codes)),
        np.zeros(BINS, np.int64),
        importance,
    )
    return importance / (importance.sum() or 1)


@kernel
def _add_trees(
    codes: np.ndarray,
    unit: np.ndarray,
    balance: float,
    trees: int,
    max_depth: int,
    candidates: int,
    stream: np.ndarray,
    order: np.ndarray,
    histogram: np.ndarray,
    importance: np.ndarray,
) -> None:
    count = len(unit)
    rows, tally = np.empty(count, np.int64), np.empty(count, np.int64)
    spans = np.empty((2 * count, 3), np.int64)
    used, gains = np.empty(count, np.int64), np.empty(count, np.float64)
    for _ in range(trees):
        spans[0, 0], spans[0, 1], spans[0, 2] = 0, _bootstrap(unit, rows, tally, stream), 0
        waiting, splits, tree_gain = 1, 0, 0.0
        while waiting:
            waiting -= 1
            start, end, depth = spans[waiting, 0], spans[waiting, 1], spans[waiting, 2]
            total = 0
            for at in range(start, end):
                total += tally[rows[at]]
            if total >> _SHIFT == 0 or total & _ZEROS == 0:
                continue
            feature, cut, gain = _best_split(
                codes, rows[start:end], tally, total, balance, candidates, order, histogram, stream
            )
            if gain < 0:
                continue
            used[splits], gains[splits] = feature, gain
            splits += 1
            tree_gain += gain
            if depth + 1 < max_depth:
                middle = start
                for at in range(start, end):
                    row = rows[at]
                    rows[at] = rows[middle]
                    rows[middle] = row
                    middle += codes[feature, row] <= cut
                spans[waiting, 1], spans[waiting, 2] = middle, depth + 1
                spans[waiting + 1, 0], spans[waiting + 1, 1], spans[waiting + 1, 2] = middle, end, depth + 1
                waiting += 2
        for split in range(splits if tree_gain > 0 else 0):
            importance[used[split]] += gains[split] / tree_gain


@kernel
def _bootstrap(unit: np.ndarray, rows: np.ndarray, tally: np.ndarray, stream: np.ndarray) -> int:
    """Tally a sample drawn with replacement, list its rows at the start of `rows`, and count them."""
    for row in range(len(unit)):
        tally[row] = 0
    for _ in range(len(unit)):
        row = int(uniform(stream) * len(unit))
        tally[row] += unit[row]
    sampled = 0
    for row in range(len(unit)):
        rows[sampled] = row
        sampled += tally[row] != 0
    return sampled


@kernel
def _best_split(
    codes: np.ndarray,
    rows: np.ndarray,
    tally: np.ndarray,
    total: int,
    balance: float,
    candidates: int,
    order: np.ndarray,
    histogram: np.ndarray,
    stream: np.ndarray,
) -> tuple[int, int, float]:
    """The column, last bin on the left, and gain; the gain is negative if every column is constant."""
    all_zeros, all_ones = total & _ZEROS, total >> _SHIFT
    weight = all_zeros + balance * all_ones
    best, best_feature = -1, 0
    one = np.uint64(1)
    for drawn in range(len(order)):
        if drawn >= candidates and best >= 0:
            break
        feature = np.uint64(draw(order, drawn, stream))  # Unsigned indices spare the test for negative ones.
        occupied = np.uint64(0)
        for row in rows:
            code = codes[feature, np.uint64(row)]
            histogram[code] += tally[np.uint64(row)]
            occupied |= one << code
        left, top = 0, -1
        while True:
            cut = trailing_zeros(occupied)
            left += histogram[cut]
            histogram[cut] = 0
            occupied &= occupied - one
            if not occupied:
                break
            zeros, ones = left & _ZEROS, left >> _SHIFT
            surplus = np.float64(ones * all_zeros - zeros * all_ones)
            left_weight = zeros + balance * ones
            gain = surplus * surplus / (left_weight * (weight - left_weight))
            # Positive floats sort as their bits do. With the bin in the last bits, no branch is needed.
            key = np.float64(gain).view(np.int64) & -BINS | np.int64(cut)
            top = int(key) if key > top else top
        if top > best | (BINS - 1):
            best, best_feature = top, int(np.int64(feature))
    gain = np.int64(best & -BINS).view(np.float64) / weight if best >= 0 else -1.0
    return best_feature, best & (BINS - 1), gain
