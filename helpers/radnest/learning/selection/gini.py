"""Gini importance from a class-balanced random forest. Only the importances are kept, never the trees."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from radnest.compiling import draw, inlined, kernel, uniform

BINS = 64
"""Columns are cut into this many quantile bins: one machine word then says which bins a node occupies."""

# A row's tally is its count of class 0, plus its count of class 1 shifted by this, so one addition adds both.
_SHIFT = 32
_ZEROS = 2**_SHIFT - 1
_TOGETHER = 4
_MANY_ROWS = 32
"""A node of this size fills the histograms of several columns together, in one pass over its rows."""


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
        np.zeros((_TOGETHER, BINS), np.int64),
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
    rows, tally = np.empty(count, np.uint32), np.empty(count, np.int64)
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
                total += tally[at]
            if total >> _SHIFT == 0 or total & _ZEROS == 0:
                continue
            feature, cut, gain = _best_split(
                codes, rows[start:end], tally[start:end], total, balance, candidates, order, histogram, stream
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
                    rows[at], rows[middle] = rows[middle], row
                    tally[at], tally[middle] = tally[middle], tally[at]
                    middle += codes[feature, row] <= cut
                spans[waiting, 1], spans[waiting, 2] = middle, depth + 1
                spans[waiting + 1, 0], spans[waiting + 1, 1], spans[waiting + 1, 2] = middle, end, depth + 1
                waiting += 2
        for split in range(splits if tree_gain > 0 else 0):
            importance[used[split]] += gains[split] / tree_gain


@kernel
def _bootstrap(unit: np.ndarray, rows: np.ndarray, tally: np.ndarray, stream: np.ndarray) -> int:
    """Tally a sample drawn with replacement, list its rows and their tallies first, and count them."""
    for row in range(len(unit)):
        tally[row] = 0
    for _ in range(len(unit)):
        row = int(uniform(stream) * len(unit))
        tally[row] += unit[row]
    sampled = 0
    for row in range(len(unit)):
        rows[sampled], tally[sampled] = row, tally[row]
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
    best, best_feature = -1, 0
    together = candidates - candidates % _TOGETHER if len(rows) >= _MANY_ROWS else 0
    for drawn in range(len(order)):
        if drawn >= candidates and best >= 0:
            break
        if drawn >= together:
            top = _best_of_few(
                codes, np.uint64(draw(order, drawn, stream)), rows, tally, total, balance, histogram
            )
        else:
            if drawn % _TOGETHER == 0:
                for ahead in range(_TOGETHER):
                    draw(order, drawn + ahead, stream)
                _fill(histogram, codes, order, drawn, rows, tally)
            top = _best_of_all(histogram, np.uint64(drawn % _TOGETHER), total, balance)
        if top > best | (BINS - 1):
            best, best_feature = top, order[drawn]
    weight = (total & _ZEROS) + balance * (total >> _SHIFT)
    gain = np.int64(best & -BINS).view(np.float64) / weight if best >= 0 else -1.0
    return best_feature, best & (BINS - 1), gain


@inlined
def _best_of_few(
    codes: np.ndarray,
    feature: int,
    rows: np.ndarray,
    tally: np.ndarray,
    total: int,
    balance: float,
    histogram: np.ndarray,
) -> int:
    """The best cut's `_rank`, looking only at the bins that a small node occupies."""
    one, occupied = np.uint64(1), np.uint64(0)
    for at in range(len(rows)):
        code = codes[feature, rows[at]]
        histogram[0, code] += tally[at]
        occupied |= one << code
    left, top = 0, -1
    while True:
        cut = trailing_zeros(occupied)
        left += histogram[0, cut]
        histogram[0, cut] = 0
        occupied &= occupied - one
        if not occupied:
            return top
        top = max(top, _rank(np.float64(left & _ZEROS), np.float64(left >> _SHIFT), total, balance, cut))


@inlined
def _fill(
    histograms: np.ndarray,
    codes: np.ndarray,
    order: np.ndarray,
    first: int,
    rows: np.ndarray,
    tally: np.ndarray,
) -> None:
    a, b, c, d = order[first], order[first + 1], order[first + 2], order[first + 3]
    for at in range(len(rows)):
        row, count = rows[at], tally[at]
        histograms[0, codes[np.uint64(a), row]] += count
        histograms[1, codes[np.uint64(b), row]] += count
        histograms[2, codes[np.uint64(c), row]] += count
        histograms[3, codes[np.uint64(d), row]] += count


@inlined
def _best_of_all(histograms: np.ndarray, which: int, total: int, balance: float) -> int:
    """The same from a full histogram, in a loop that the processor runs on several bins at once."""
    left, top = 0, -1
    for cut in range(BINS):
        left += histograms[which, cut]
        histograms[which, cut] = left
    for cut in range(BINS):
        left = histograms[which, cut]
        histograms[which, cut] = 0
        rank = _rank(np.float64(np.int32(left)), np.float64(np.int32(left >> _SHIFT)), total, balance, cut)
        top = max(top, rank if (left != 0) & (left != total) else -1)
    return top


@inlined
def _rank(zeros: float, ones: float, total: int, balance: float, cut: int) -> int:
    """A cut's gain, whose bits sort as it does, with the bin in the last of them. That spares a branch."""
    all_zeros, all_ones = np.float64(total & _ZEROS), np.float64(total >> _SHIFT)
    surplus, left_weight = ones * all_zeros - zeros * all_ones, zeros + balance * ones
    gain = surplus * surplus / (left_weight * (all_zeros + balance * all_ones - left_weight))
    return int(np.float64(gain).view(np.int64) & -BINS | np.int64(cut))
