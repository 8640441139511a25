"""Sorting, adding up and grouping within each row of an array, for thousands of short rows at once."""

from collections.abc import Iterator

import numpy as np

_CELLS_AT_ONCE = 2**17
# A column for every possible value is faster than sorting, unless that makes rows this many times as long.
_COLUMNS_AN_ENTRY = 3


def ranks_within_rows(values: np.ndarray) -> np.ndarray:
    """Number each row's distinct values from 0, in rising order: the row 7, 3, 7, 4 gives 2, 0, 2, 1."""
    order, sorted_ranks = _sorted_ranks(values)
    ranks = np.empty(values.shape, np.intp)
    ranks.ravel()[order] = sorted_ranks
    return ranks


def totals_by_value(values: np.ndarray, *amounts: np.ndarray) -> list[np.ndarray]:
    """Add up, within each row, the amounts that belong to equal values. There is a result for each `amounts`.

    The values are whole numbers from 0. A row's totals stand in the rising order of its values, with zeros
    between or after them. So the values 7, 3, 7 with the amounts 1, 2, 4 give the totals 2 and 5.
    """
    width = int(values.max()) + 1
    if width <= _COLUMNS_AN_ENTRY * values.shape[1]:
        columns = values.astype(np.intp)
        return [tabulate_rows(columns, one, width) for one in amounts]
    order, ranks = _sorted_ranks(values)
    width = int(ranks[:, -1].max()) + 1
    return [tabulate_rows(ranks, one.take(order), width) for one in amounts]


def tabulate_rows(columns: np.ndarray, amounts: np.ndarray, width: int) -> np.ndarray:
    """Give a table of this width, in which each amount is added to a column of its own row."""
    row_count = len(amounts)
    cells = columns + width * np.arange(row_count)[:, None]
    return np.bincount(cells.ravel(), amounts.ravel(), row_count * width).reshape(row_count, width)


def rows_by_length(lengths: np.ndarray) -> Iterator[tuple[np.ndarray, int]]:
    """Yield the numbers of rows that have the same length, with that length.

    A group is small enough to hold a square table for each of its rows in memory.
    """
    for length in np.flatnonzero(np.bincount(lengths)).tolist():
        rows = np.flatnonzero(lengths == length)
        rows_at_once = _CELLS_AT_ONCE // length**2 + 1
        for first in range(0, len(rows), rows_at_once):
            yield rows[first : first + rows_at_once], length


def _sorted_ranks(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the positions in the flattened array that sort each row, and the values' ranks in that order."""
    row_count, width = values.shape
    order = np.argsort(values, axis=1)
    order += width * np.arange(row_count)[:, None]
    rising = values.take(order)
    is_new = np.zeros(values.shape, bool)
    is_new[:, 1:] = rising[:, 1:] != rising[:, :-1]
    return order, is_new.cumsum(axis=1)
