"""Growing extremely randomised trees (Geurts, Ernst and Wehenkel 2006) for two classes, in Numba.

Every tree sees all rows. At each node a few columns are drawn, each is cut at one random point, and the cut
that lowers the Gini impurity most is taken. A cut is never one of the training values.

The kernels make two concessions to speed. Their inner loops multiply by a truth value where an `if` would
be plainer, since the processor cannot foresee which way a row goes and each wrong guess is costly. And they
index with unsigned integers, which spares Numba its test for negative indices.
"""

import numpy as np

from radnest.compiling import draw, kernel, random_stream, uniform
from radnest.fitted.trees import LEAF, Trees

_NO_PATIENT = -1


def grow_extra_trees(
    x: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    patients: np.ndarray,
    *,
    trees: int,
    min_leaf: int,
    max_depth: int,
    columns_tried: int,
    seed: int,
) -> Trees:
    """Grow a forest, each of whose leaves answers with the weighted fraction of events among its rows.

    Args:
        x: The predictors, as rows by columns, without missing values.
        y: Each row's outcome, 0 or 1.
        weights: Each row's weight, above zero.
        patients: Each row's patient.
        trees: How many trees to grow.
        min_leaf: The fewest patients in a leaf, whatever their weights and numbers of rows.
        max_depth: The most splits on the way from a root to a leaf.
        columns_tried: How many columns are drawn at each node.
        seed: Fixes the columns and the cuts.
    """
    # Compiled code does not notice an index beyond the end of an array, so the shapes are checked here.
    x = np.asarray(x, dtype=float)
    if x.ndim != 2 or not len(x) == len(y) == len(weights) == len(patients) or not np.isfinite(x).all():
        raise ValueError("Trees need a table without missing values, and an outcome and weight for each row.")
    if len(x) == 0 or trees < 1 or min_leaf < 1 or weights.min() <= 0:
        raise ValueError("A forest needs at least one tree, rows with weight, and one patient a leaf.")

    # With each patient's rows side by side, patients can be counted in one pass over a node's rows.
    patient_numbers = np.unique(patients, return_inverse=True)[1]
    by_patient = np.argsort(patient_numbers, kind="stable")
    weight = weights[by_patient].astype(float)

    most_nodes = trees * 2 * len(x)
    roots = np.empty(trees, np.int64)
    feature = np.empty(most_nodes, np.int64)
    threshold = np.empty(most_nodes)
    left = np.empty(most_nodes, np.int64)
    value = np.empty(most_nodes)
    nodes = _grow_forest(
        np.ascontiguousarray(x[by_patient].T),
        weight,
        weight * y[by_patient],
        patient_numbers[by_patient],
        min_leaf,
        max_depth,
        columns_tried,
        random_stream(seed),
        roots,
        feature,
        threshold,
        left,
        value,
    )
    left = left[:nodes].copy()
    right = np.where(left == LEAF, LEAF, left + 1)
    return Trees(roots, feature[:nodes].copy(), threshold[:nodes].copy(), left, right, value[:nodes].copy())


def forest_mean(trees: Trees, x: np.ndarray) -> np.ndarray:
    """Give each row's mean answer over the trees. It is exactly ``trees.mean(x)``, only faster."""
    x = trees.checked(x)
    total = np.zeros(len(x))
    _add_answers(trees.roots, trees.feature, trees.threshold, trees.left, trees.right, trees.value, x, total)
    return total / len(trees.roots)


@kernel
def _grow_forest(
    columns: np.ndarray,
    weight: np.ndarray,
    event_weight: np.ndarray,
    patient: np.ndarray,
    min_leaf: int,
    max_depth: int,
    columns_tried: int,
    stream: np.ndarray,
    roots: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    left: np.ndarray,
    value: np.ndarray,
) -> int:
    """Fill the last five arrays, as `Trees` describes them, and give the number of nodes.

    `columns` is the table as columns by rows. `event_weight` is a row's weight if it has the event, and
    otherwise 0. Nodes are made breadth first, and a right child always directly follows its left one.
    """
    row_count = len(weight)
    column_order = np.empty(len(columns), np.int64)
    for column in range(len(columns)):
        column_order[column] = column

    # The rows of a tree's n-th node are rows[starts[n]:ends[n]]. A split reorders them, left side first.
    rows = np.empty(row_count, np.int64)
    going_right = np.empty(row_count, np.int64)
    starts = np.empty(2 * row_count, np.int64)
    ends = np.empty(2 * row_count, np.int64)
    depths = np.empty(2 * row_count, np.int64)

    nodes = 0
    for tree in range(len(roots)):
        root = nodes
        roots[tree] = root
        nodes += 1
        for row in range(row_count):
            rows[row] = row
        starts[0] = 0
        ends[0] = row_count
        depths[0] = 0

        node = root
        while node < nodes:
            start = starts[node - root]
            end = ends[node - root]
            depth = depths[node - root]
            total = 0.0
            events = 0.0
            for at in range(start, end):
                total += weight[rows[at]]
                events += event_weight[rows[at]]

            column = LEAF
            cut = 0.0
            has_both_classes = 0 < events < total
            if depth < max_depth and end - start >= 2 * min_leaf and has_both_classes:
                column, cut = _best_random_cut(
                    columns,
                    weight,
                    event_weight,
                    patient,
                    rows[start:end],
                    total,
                    events,
                    min_leaf,
                    columns_tried,
                    column_order,
                    stream,
                )
            feature[node] = column
            threshold[node] = cut
            value[node] = events / total
            left[node] = LEAF

            if column != LEAF:
                # Each row is written to both sides, and only its own side moves on. Both sides keep their
                # order, so that a patient's rows stay side by side.
                middle = start
                for at in range(start, end):
                    row = rows[at]
                    rows[middle] = row
                    going_right[at - middle] = row
                    middle += columns[column, row] <= cut
                for at in range(middle, end):
                    rows[at] = going_right[at - middle]

                left[node] = nodes
                child = nodes - root
                starts[child] = start
                ends[child] = middle
                depths[child] = depth + 1
                starts[child + 1] = middle
                ends[child + 1] = end
                depths[child + 1] = depth + 1
                nodes += 2
            node += 1
    return nodes


@kernel
def _best_random_cut(
    columns: np.ndarray,
    weight: np.ndarray,
    event_weight: np.ndarray,
    patient: np.ndarray,
    rows: np.ndarray,
    total: float,
    events: float,
    min_leaf: int,
    columns_tried: int,
    column_order: np.ndarray,
    stream: np.ndarray,
) -> tuple[int, float]:
    """Give the column and threshold of a node's best random cut. The column is `LEAF` if no cut will do.

    One cut is tried in each of `columns_tried` columns, and in more for as long as all of them have been
    constant. `total` and `events` are the weights of the node's `rows`, and of those with the event.
    """
    best_gain = -1.0
    best_column = LEAF
    best_cut = 0.0
    any_varied = False
    for drawn in range(len(column_order)):
        if drawn >= columns_tried and any_varied:
            break
        column = draw(column_order, drawn, stream)

        lowest = np.inf
        highest = -np.inf
        for row in rows:
            value = columns[column, np.uint64(row)]
            if value < lowest:
                lowest = value
            if value > highest:
                highest = value
        cut = lowest + uniform(stream) * (highest - lowest)
        if not lowest < cut < highest:
            continue
        any_varied = True

        left_total = 0.0
        left_events = 0.0
        left_patients = 0
        right_patients = 0
        last_on_left = _NO_PATIENT
        last_on_right = _NO_PATIENT
        for signed_row in rows:
            row = np.uint64(signed_row)
            goes_left = columns[column, row] <= cut
            goes_right = not goes_left
            left_total += goes_left * weight[row]
            left_events += goes_left * event_weight[row]
            # A row counts as a patient unless the last row on its side was the same patient's.
            left_patients += goes_left & (patient[row] != last_on_left)
            right_patients += goes_right & (patient[row] != last_on_right)
            last_on_left += goes_left * (patient[row] - last_on_left)
            last_on_right += goes_right * (patient[row] - last_on_right)

        # This is the fall in Gini impurity, but for a factor that is the same for all cuts of the node.
        surplus = left_events * total - left_total * events
        gain = surplus * surplus / (left_total * (total - left_total))
        if left_patients >= min_leaf and right_patients >= min_leaf and gain > best_gain:
            best_gain = gain
            best_column = column
            best_cut = cut
    return best_column, best_cut


@kernel
def _add_answers(
    roots: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    value: np.ndarray,
    x: np.ndarray,
    total: np.ndarray,
) -> None:
    """Walk each row of `x` down each tree, and add the answer of the leaf to the row's `total`."""
    for root in roots:
        for row in range(len(x)):
            node = root
            while feature[node] != LEAF:
                if x[row, feature[node]] <= threshold[node]:
                    node = left[node]
                else:
                    node = right[node]
            total[row] += value[node]
