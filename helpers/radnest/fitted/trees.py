"""A forest as plain arrays, evaluated with NumPy alone."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from radnest.packing import State

LEAF = -1
_INDICES = ("roots", "feature", "left", "right")
_WALKS_AT_ONCE = 2**20


@dataclass(frozen=True, eq=False)
class Trees:
    """The nodes of all trees, one tree after another. A child always comes after its parent."""

    roots: np.ndarray
    """Each tree's first node."""
    feature: np.ndarray
    """The column that a node tests, or `LEAF`."""
    threshold: np.ndarray
    """A row goes left when its value is at most this."""
    left: np.ndarray
    right: np.ndarray
    value: np.ndarray
    """What the tree answers for rows that end in the node."""

    @property
    def columns(self) -> np.ndarray:
        """The columns that some node tests."""
        return np.unique(self.feature[self.feature != LEAF])

    def checked(self, x: np.ndarray) -> np.ndarray:
        """`x` as a table of floats that has every column the trees ask for."""
        x = np.ascontiguousarray(x, dtype=float)
        if x.ndim != 2 or x.shape[1] <= self.feature.max():
            raise ValueError(f"The trees need {self.feature.max() + 1} columns, but got shape {x.shape}.")
        return x

    def leaves(self, x: np.ndarray) -> np.ndarray:
        """The node in which each row ends, as trees by rows."""
        x = self.checked(x)
        node = np.repeat(self.roots, len(x))
        walking = np.flatnonzero(self.feature[node] != LEAF)
        while len(walking):
            at = node[walking]
            goes_left = x[walking % len(x), self.feature[at]] <= self.threshold[at]
            node[walking] = at = np.where(goes_left, self.left[at], self.right[at])
            walking = walking[self.feature[at] != LEAF]
        return node.reshape(len(self.roots), len(x))

    def mean(self, x: np.ndarray) -> np.ndarray:
        """Each row's mean answer. Added tree by tree, so a row scores the same alone as in a batch."""
        batches = np.array_split(self.checked(x), 1 + len(x) * len(self.roots) // _WALKS_AT_ONCE)
        totals = [self.value[self.leaves(batch)].cumsum(axis=0)[-1] for batch in batches]
        return np.concatenate(totals) / len(self.roots)

    def to_state(self) -> State:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Raises ValueError unless every walk from a root is sure to end in a leaf of the same tree."""
        try:
            trees = cls(**{field.name: _vector(state, field.name) for field in fields(cls)})
        except (KeyError, TypeError) as error:
            raise ValueError(f"The trees are incomplete: {error}") from error
        if not trees._is_sound():
            raise ValueError("The trees' nodes do not fit together.")
        return trees

    def _ends(self) -> np.ndarray:
        return np.append(self.roots[1:], len(self.feature))

    def _is_sound(self) -> bool:
        if len({len(array) for name, array in self.to_state().items() if name != "roots"}) != 1:
            return False
        if self.roots[0] != 0 or (self._ends() <= self.roots).any() or self.feature.min() < LEAF:
            return False
        splits = np.flatnonzero(self.feature != LEAF)
        end = np.repeat(self._ends(), self._ends() - self.roots)[splits]
        children = np.stack([self.left[splits], self.right[splits]])
        return bool(((children > splits) & (children < end)).all()) and (
            len(np.unique(children)) == children.size
        )


def _vector(state: State, name: str) -> np.ndarray:
    array = np.asarray(state[name]).astype(np.int64 if name in _INDICES else np.float64, casting="safe")
    if array.ndim != 1 or not len(array) or not np.isfinite(array).all():
        raise ValueError(f"The trees' {name} is not a list of numbers.")
    return array
