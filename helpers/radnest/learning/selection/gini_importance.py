"""Gini importance from a class-balanced random forest. Only the importances are kept, never the trees.

The method is the usual one (Breiman 2001). Each tree sees a bootstrap sample. Each node tries the square
root of the number of columns, and splits where the Gini impurity falls most. A column's importance is its
part of the whole fall in a tree, averaged over the trees.

Boruta grows thousands of these trees in every fold, so three devices make them fast.

- Columns are cut into 64 bins beforehand. A node then counts its rows into a histogram, and sorts nothing.
- A *tally* holds the counts of both classes in one integer: the non-events in its low 32 bits and the events
  in its high ones. One addition then adds both.
- A *ranked cut* holds a cut's gain and its bin in one integer, which sorts as the gain does. Taking the
  maximum then finds the best cut without an `if`, whose outcome the processor could not foresee.

Indices are made unsigned in the inner loops, which spares Numba its test for negative ones.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from radnest.compiling import draw, inlined, kernel, uniform

BINS = 64
"""Columns are cut into this many quantile bins: one machine word then says which bins a node occupies."""

# `tally >> _EVENT_SHIFT` is a tally's number of events, and `tally & _NON_EVENT_BITS` that of non-events.
_EVENT_SHIFT = 32
_NON_EVENT_BITS = 2**_EVENT_SHIFT - 1

# `ranked & _BIN_BITS` is a ranked cut's bin, and `ranked & _GAIN_BITS` holds the bits of its gain.
_BIN_BITS = BINS - 1
_GAIN_BITS = ~_BIN_BITS
_NO_CUT = -1

# A node with many rows fills the histograms of four columns together, in one pass over its rows.
_MANY_ROWS = 32
_COLUMNS_A_PASS = 4


def forest_importance(
    binned: np.ndarray, y: np.ndarray, trees: int, depth: int, stream: np.ndarray
) -> np.ndarray:
    """Give each column's Gini importance. They add up to 1, or are all 0 if no tree could split.

    Args:
        binned: The table as ``quantile_bins(x, BINS)`` gives it: bin numbers, as columns by rows.
        y: Each row's outcome.
        trees: How many trees to grow.
        depth: The most splits on the way from a root to a leaf.
        stream: The random numbers, which are advanced.
    """
    columns = len(binned)
    events = int(y.sum())
    event_weight = (len(y) - events) / events  # A non-event weighs 1, so both classes weigh the same in all.
    row_tallies = np.where(y == 1, 1 << _EVENT_SHIFT, 1)
    columns_tried = int(columns**0.5)
    column_order = np.arange(columns)
    histograms = np.zeros((_COLUMNS_A_PASS, BINS), np.int64)
    importance = np.zeros(columns)
    _add_importance_of_trees(
        np.ascontiguousarray(binned),
        row_tallies,
        event_weight,
        int(trees),
        int(depth),
        columns_tried,
        stream,
        column_order,
        histograms,
        importance,
    )
    total = importance.sum()
    if total == 0:
        return importance
    return importance / total


@kernel
def _add_importance_of_trees(
    binned: np.ndarray,
    row_tallies: np.ndarray,
    event_weight: float,
    trees: int,
    max_depth: int,
    columns_tried: int,
    stream: np.ndarray,
    column_order: np.ndarray,
    histograms: np.ndarray,
    importance: np.ndarray,
) -> None:
    """Grow the trees, and add to `importance` each column's part of each tree's fall in impurity."""
    row_count = len(row_tallies)
    # The rows of the bootstrap sample, and beside each its tally, which counts it as often as it was drawn.
    rows = np.empty(row_count, np.uint32)
    tallies = np.empty(row_count, np.int64)
    # A stack of the nodes that wait to be split. A node's rows are rows[start:end].
    starts = np.empty(2 * row_count, np.int64)
    ends = np.empty(2 * row_count, np.int64)
    depths = np.empty(2 * row_count, np.int64)
    # The splits that the present tree has made.
    split_columns = np.empty(row_count, np.int64)
    split_gains = np.empty(row_count, np.float64)

    for _ in range(trees):
        starts[0] = 0
        ends[0] = _draw_bootstrap_sample(row_tallies, rows, tallies, stream)
        depths[0] = 0
        waiting = 1
        splits = 0
        tree_gain = 0.0
        while waiting:
            waiting -= 1
            start = starts[waiting]
            end = ends[waiting]
            depth = depths[waiting]
            node_tally = 0
            for at in range(start, end):
                node_tally += tallies[at]
            if node_tally >> _EVENT_SHIFT == 0 or node_tally & _NON_EVENT_BITS == 0:
                continue  # The node holds one class only.

            column, cut, gain = _best_split(
                binned,
                rows[start:end],
                tallies[start:end],
                node_tally,
                event_weight,
                columns_tried,
                column_order,
                histograms,
                stream,
            )
            if gain < 0:
                continue
            split_columns[splits] = column
            split_gains[splits] = gain
            splits += 1
            tree_gain += gain

            if depth + 1 < max_depth:
                # Each row is swapped to the end of the left side, which grows only if the row belongs there.
                middle = start
                for at in range(start, end):
                    row = rows[at]
                    rows[at], rows[middle] = rows[middle], row
                    tallies[at], tallies[middle] = tallies[middle], tallies[at]
                    middle += binned[column, row] <= cut
                starts[waiting] = start
                ends[waiting] = middle
                depths[waiting] = depth + 1
                starts[waiting + 1] = middle
                ends[waiting + 1] = end
                depths[waiting + 1] = depth + 1
                waiting += 2

        if tree_gain > 0:
            for split in range(splits):
                importance[split_columns[split]] += split_gains[split] / tree_gain


@kernel
def _draw_bootstrap_sample(
    row_tallies: np.ndarray, rows: np.ndarray, tallies: np.ndarray, stream: np.ndarray
) -> int:
    """Draw as many rows as there are, with replacement, and give the number of different rows drawn.

    Those rows are written to the front of `rows`, and their tallies to the front of `tallies`.
    """
    row_count = len(row_tallies)
    for row in range(row_count):
        tallies[row] = 0
    for _ in range(row_count):
        row = int(uniform(stream) * row_count)
        tallies[row] += row_tallies[row]
    sampled = 0
    for row in range(row_count):
        rows[sampled] = row
        tallies[sampled] = tallies[row]
        sampled += tallies[row] != 0  # A row that was never drawn is overwritten by the next.
    return sampled


@kernel
def _best_split(
    binned: np.ndarray,
    rows: np.ndarray,
    tallies: np.ndarray,
    node_tally: int,
    event_weight: float,
    columns_tried: int,
    column_order: np.ndarray,
    histograms: np.ndarray,
    stream: np.ndarray,
) -> tuple[int, int, float]:
    """Give the column of a node's best split, the last bin on its left side, and its gain.

    `columns_tried` columns are drawn, and more for as long as all of them have been constant. The gain is
    negative if every column is constant. `histograms` is working space, all zeros before and after.
    """
    tried_in_passes = 0
    if len(rows) >= _MANY_ROWS:
        tried_in_passes = columns_tried - columns_tried % _COLUMNS_A_PASS

    best = _NO_CUT
    best_column = 0
    for drawn in range(len(column_order)):
        if drawn >= columns_tried and best >= 0:
            break
        if drawn >= tried_in_passes:
            column = np.uint64(draw(column_order, drawn, stream))
            ranked = _best_cut_of_column(binned, column, rows, tallies, node_tally, event_weight, histograms)
        else:
            place_in_pass = drawn % _COLUMNS_A_PASS
            if place_in_pass == 0:
                for ahead in range(_COLUMNS_A_PASS):
                    draw(column_order, drawn + ahead, stream)
                _fill_four_histograms(histograms, binned, column_order, drawn, rows, tallies)
            ranked = _best_cut_of_histogram(histograms, np.uint64(place_in_pass), node_tally, event_weight)
        if ranked > (best | _BIN_BITS):  # Only a higher gain wins, and not the same gain in a later bin.
            best = ranked
            best_column = column_order[drawn]

    gain = -1.0
    if best >= 0:
        node_weight = (node_tally & _NON_EVENT_BITS) + event_weight * (node_tally >> _EVENT_SHIFT)
        gain = np.int64(best & _GAIN_BITS).view(np.float64) / node_weight
    return best_column, best & _BIN_BITS, gain


@inlined
def _best_cut_of_column(
    binned: np.ndarray,
    column: int,
    rows: np.ndarray,
    tallies: np.ndarray,
    node_tally: int,
    event_weight: float,
    histograms: np.ndarray,
) -> int:
    """Give the best ranked cut of one column, looking only at the bins that the node's rows occupy."""
    one = np.uint64(1)
    occupied = np.uint64(0)  # Bit b is set if some row lies in bin b.
    for at in range(len(rows)):
        row_bin = binned[column, rows[at]]
        histograms[0, row_bin] += tallies[at]
        occupied |= one << row_bin

    left_tally = 0
    best = _NO_CUT
    while True:
        cut = trailing_zeros(occupied)  # The lowest bin that is still occupied.
        left_tally += histograms[0, cut]
        histograms[0, cut] = 0
        occupied &= occupied - one  # This clears that bin's bit.
        if not occupied:
            return best  # A cut after the last bin would leave nothing on the right.
        left_non_events = np.float64(left_tally & _NON_EVENT_BITS)
        left_events = np.float64(left_tally >> _EVENT_SHIFT)
        best = max(best, _ranked_cut(left_non_events, left_events, node_tally, event_weight, cut))


@inlined
def _fill_four_histograms(
    histograms: np.ndarray,
    binned: np.ndarray,
    column_order: np.ndarray,
    start: int,
    rows: np.ndarray,
    tallies: np.ndarray,
) -> None:
    """Count the rows into the histograms of the four columns from ``column_order[start]`` on."""
    first = np.uint64(column_order[start])
    second = np.uint64(column_order[start + 1])
    third = np.uint64(column_order[start + 2])
    fourth = np.uint64(column_order[start + 3])
    for at in range(len(rows)):
        row = rows[at]
        tally = tallies[at]
        histograms[0, binned[first, row]] += tally
        histograms[1, binned[second, row]] += tally
        histograms[2, binned[third, row]] += tally
        histograms[3, binned[fourth, row]] += tally


@inlined
def _best_cut_of_histogram(histograms: np.ndarray, which: int, node_tally: int, event_weight: float) -> int:
    """Give the best ranked cut of one filled histogram, and empty it.

    The running totals get a loop of their own, and the counts pass through 32 bits, so that the processor
    can run the second loop on several bins at once.
    """
    left_tally = 0
    for cut in range(BINS):
        left_tally += histograms[which, cut]
        histograms[which, cut] = left_tally

    best = _NO_CUT
    for cut in range(BINS):
        left_tally = histograms[which, cut]
        histograms[which, cut] = 0
        left_non_events = np.float64(np.int32(left_tally))
        left_events = np.float64(np.int32(left_tally >> _EVENT_SHIFT))
        ranked = _ranked_cut(left_non_events, left_events, node_tally, event_weight, cut)
        leaves_a_side_empty = (left_tally == 0) | (left_tally == node_tally)
        if leaves_a_side_empty:
            ranked = _NO_CUT
        best = max(best, ranked)
    return best


@inlined
def _ranked_cut(
    left_non_events: float, left_events: float, node_tally: int, event_weight: float, cut: int
) -> int:
    """Give the gain of the cut with these counts on its left, packed with its bin into one integer.

    The gain, once divided by the node's weight, is the fall in weighted Gini impurity, but for a factor
    that is the same in the whole forest. The bits of a float that is not negative sort as its value does.
    The last six of them are given up to hold the bin.
    """
    non_events = np.float64(node_tally & _NON_EVENT_BITS)
    events = np.float64(node_tally >> _EVENT_SHIFT)
    surplus = left_events * non_events - left_non_events * events
    left_weight = left_non_events + event_weight * left_events
    right_weight = non_events + event_weight * events - left_weight
    gain = surplus * surplus / (left_weight * right_weight)
    gain_bits = np.float64(gain).view(np.int64) & _GAIN_BITS
    return int(gain_bits | np.int64(cut))
