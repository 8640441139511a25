"""Stacks of texture matrices, in two forms that the same formulas can read.

A texture matrix counts things by two numbers, i and j. A whole region's matrix is well filled, and is counted
into a table. A voxel's surroundings fill only a few cells, so their matrix is kept as a list of the things.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from radnest.features.formulas import Distribution
from radnest.features.rows import ranks_within_rows, rows_by_length, tabulate_rows


class MatrixStack:
    """Matrices that are lists: `i`, `j` and `counts` have a row for each matrix, and a cell may repeat."""

    def __init__(self, i: np.ndarray, j: np.ndarray, counts: np.ndarray) -> None:
        self.i = i
        self.j = j
        self.total = counts.sum(axis=1)
        """Each matrix's sum. If that is 0, the matrix's features mean nothing."""
        self.p = counts / np.where(self.total > 0, self.total, 1)[:, None]
        """Each count as a fraction of that sum."""

    @cached_property
    def cells(self) -> Distribution:
        """The joint distribution of i and j. Its values only tell the cells apart."""
        return Distribution(self.i * (self.j.max() + 1) + self.j, self.p)

    @cached_property
    def of_i(self) -> Distribution:
        """The distribution of i alone."""
        return Distribution(self.i, self.p)

    @cached_property
    def of_j(self) -> Distribution:
        """The distribution of j alone."""
        return Distribution(self.j, self.p)

    def of(self, values: np.ndarray) -> Distribution:
        """Give the distribution of a whole number that follows from i and j, such as their sum."""
        return Distribution(values, self.p)

    def expected(self, terms: np.ndarray) -> np.ndarray:
        """Give Σ p × term for each matrix, from terms that follow from i and j."""
        return np.vecdot(self.p, terms)

    def tables(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield some matrices' numbers with their probabilities as square tables, until all have come.

        A table has rows and columns only for the values that its own matrix lists.
        """
        rows = ranks_within_rows(self.i)
        columns = ranks_within_rows(self.j)
        sides = np.maximum(rows, columns).max(axis=1) + 1
        for matrices, side in rows_by_length(sides):
            flat = tabulate_rows(rows[matrices] * side + columns[matrices], self.p[matrices], side * side)
            yield matrices, flat.reshape(-1, side, side)


class TabulatedStack(MatrixStack):
    """Matrices that are tables with the same rows and columns, which is much faster if they are well filled.

    Here `i` and `j` are single lists, of the cells that any of the matrices fills.
    """

    def __init__(self, counts: np.ndarray, i_of_rows: np.ndarray, j_of_columns: np.ndarray) -> None:
        """`counts` is matrices by rows by columns."""
        self._i_of_rows = i_of_rows.astype(np.float64)
        self._j_of_columns = j_of_columns.astype(np.float64)
        self._counts = counts
        filled = np.flatnonzero(counts.any(axis=0))
        rows, columns = np.divmod(filled, len(j_of_columns))
        counts_of_filled = counts.reshape(len(counts), -1).take(filled, axis=1)
        super().__init__(self._i_of_rows.take(rows), self._j_of_columns.take(columns), counts_of_filled)

    @cached_property
    def of_i(self) -> Distribution:
        """The distribution of i alone, from the sums of the rows."""
        return Distribution(self._i_of_rows, self._counts.sum(axis=2) / self.total[:, None])

    @cached_property
    def of_j(self) -> Distribution:
        """The distribution of j alone, from the sums of the columns."""
        return Distribution(self._j_of_columns, self._counts.sum(axis=1) / self.total[:, None])

    def of(self, values: np.ndarray) -> Distribution:
        """Give the distribution of a whole number that follows from i and j, over 0, 1, 2, and so on."""
        width = int(values.max()) + 1
        p = tabulate_rows(values.astype(np.intp), self.p, width)
        return Distribution(np.arange(width, dtype=np.float64), p)

    def tables(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield the numbers of all the matrices at once, with their tables of probabilities."""
        yield np.arange(len(self.total)), self._counts / self.total[:, None, None]
