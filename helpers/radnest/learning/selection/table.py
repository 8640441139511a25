"""The training rows as selectors see them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from radnest.learning.validation.folds import draw_folds


@dataclass(frozen=True, eq=False)
class SelectionTable:
    x: np.ndarray
    """Rows by columns, imputed and z-scored."""
    y: np.ndarray
    seed: int
    patients: np.ndarray
    """Each row's patient."""
    blocks: np.ndarray
    """Each column's predictor. A categorical predictor's indicator columns share a number."""

    @classmethod
    def checked(
        cls,
        x: np.ndarray,
        y: np.ndarray,
        seed: int,
        groups: np.ndarray | None = None,
        blocks: np.ndarray | None = None,
    ) -> Self:
        x, y = np.asarray(x, dtype=float), np.asarray(y)
        if x.ndim != 2 or not x.size or y.shape != x.shape[:1] or not np.isfinite(x).all():
            raise ValueError("Selection needs a table without missing values, and an outcome for each row.")
        if set(np.unique(y)) != {0, 1}:
            raise ValueError("Selection needs an outcome with exactly two classes, 0 and 1.")
        return cls(x, y.astype(np.int64), seed, _numbered(groups, len(x)), _numbered(blocks, x.shape[1]))

    def only(self, columns: np.ndarray) -> Self:
        return replace(self, x=self.x[:, columns], blocks=self.blocks[columns])

    def predictors(self, columns: np.ndarray | None = None) -> list[np.ndarray]:
        """All columns of each predictor that `columns` mention, in the order of first mention."""
        mentioned = self.blocks if columns is None else self.blocks[columns]
        members: dict[int, list[int]] = {}
        for column, block in enumerate(self.blocks.tolist()):
            members.setdefault(block, []).append(column)
        return [np.array(members[block]) for block in dict.fromkeys(mentioned.tolist())]

    def whole(self, columns: np.ndarray, most: int | None = None) -> np.ndarray:
        """All columns of the first `most` predictors that `columns` mention."""
        return joined(self.predictors(columns)[:most])

    def held_out(self, folds: int) -> list[np.ndarray]:
        """Each fold's held-out rows. Folds that hold out nobody, or a whole class, are left out."""
        fold = draw_folds(self.y, self.patients, folds, np.random.default_rng(self.seed))
        masks = [fold == number for number in np.unique(fold)]
        return [mask for mask in masks if has_both_classes(self.y[~mask])]


def has_both_classes(y: np.ndarray) -> bool:
    return bool(0 < y.sum() < len(y))


def joined(predictors: list[np.ndarray]) -> np.ndarray:
    return np.concatenate([np.empty(0, dtype=np.int64), *predictors])


def _numbered(labels: np.ndarray | None, count: int) -> np.ndarray:
    if labels is None:
        return np.arange(count)
    if len(labels) != count:
        raise ValueError(f"Selection needs {count} group or block labels, but got {len(labels)}.")
    return np.unique(labels, return_inverse=True)[1]
