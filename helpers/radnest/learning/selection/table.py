"""The training rows as the selectors see them.

A *predictor* is one column of the user's table. Here a number is still one column, but a category has become
several indicator columns, which must be kept or dropped together.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from radnest.learning.validation.folds import draw_folds


@dataclass(frozen=True, eq=False)
class SelectionTable:
    """A table from which to select, with its outcome and what belongs together in it."""

    x: np.ndarray
    """Rows by columns, imputed and z-scored."""
    y: np.ndarray
    """Each row's outcome, 0 or 1."""
    seed: int
    """Fixes folds and forests."""
    patients: np.ndarray
    """Each row's patient, as a number."""
    blocks: np.ndarray
    """Each column's predictor, as a number. A categorical predictor's indicator columns share one."""

    @classmethod
    def checked(
        cls,
        x: np.ndarray,
        y: np.ndarray,
        seed: int,
        groups: np.ndarray | None = None,
        blocks: np.ndarray | None = None,
    ) -> Self:
        """Make the table, raising ValueError if the arrays do not fit together.

        Without `groups`, each row is a patient. Without `blocks`, each column is a predictor.
        """
        x = np.asarray(x, dtype=float)
        y = np.asarray(y)
        if x.ndim != 2 or x.size == 0 or y.shape != (len(x),) or not np.isfinite(x).all():
            raise ValueError("Selection needs a table without missing values, and an outcome for each row.")
        if set(np.unique(y)) != {0, 1}:
            raise ValueError("Selection needs an outcome with exactly two classes, 0 and 1.")
        rows, columns = x.shape
        return cls(x, y.astype(np.int64), seed, _numbered(groups, rows), _numbered(blocks, columns))

    def only(self, columns: np.ndarray) -> Self:
        """Give the table with just these columns, in this order."""
        return replace(self, x=self.x[:, columns], blocks=self.blocks[columns])

    def predictors(self, columns: np.ndarray | None = None) -> list[np.ndarray]:
        """Give, for each predictor, the indices of all its columns.

        With `columns`, give only the predictors that they belong to, in the order in which they come up.
        """
        columns_of: dict[int, list[int]] = {}
        for column, block in enumerate(self.blocks.tolist()):
            columns_of.setdefault(block, []).append(column)
        wanted = self.blocks
        if columns is not None:
            wanted = self.blocks[columns]
        each_once = dict.fromkeys(wanted.tolist())
        return [np.array(columns_of[block]) for block in each_once]

    def whole_predictors(self, columns: np.ndarray, most: int | None = None) -> np.ndarray:
        """Give all columns of the predictors that `columns` belong to, or of the first `most` of those."""
        return join_columns(self.predictors(columns)[:most])

    def held_out(self, folds: int) -> list[np.ndarray]:
        """Draw stratified folds of patients, and give for each fold whether it holds out each row.

        A fold that would hold out nobody, or the whole of a class, is left out.
        """
        fold_of_row = draw_folds(self.y, self.patients, folds, np.random.default_rng(self.seed))
        masks = []
        for fold in np.unique(fold_of_row):
            is_held_out = fold_of_row == fold
            if has_both_classes(self.y[~is_held_out]):
                masks.append(is_held_out)
        return masks


def has_both_classes(y: np.ndarray) -> bool:
    """Tell whether there is a row with the event and a row without it."""
    return bool(0 < y.sum() < len(y))


def join_columns(predictors: list[np.ndarray]) -> np.ndarray:
    """Give the columns of these predictors as one array of indices, which may be empty."""
    if not predictors:
        return np.empty(0, dtype=np.int64)
    return np.concatenate(predictors)


def _numbered(labels: np.ndarray | None, count: int) -> np.ndarray:
    """Give numbers from 0 in place of the labels. Without labels, each item gets a number of its own."""
    if labels is None:
        return np.arange(count)
    if len(labels) != count:
        raise ValueError(f"Selection needs {count} group or block labels, but got {len(labels)}.")
    _, numbers = np.unique(labels, return_inverse=True)
    return numbers
