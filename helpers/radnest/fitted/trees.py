"""Decision trees as plain arrays."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from radnest.packing import State

LEAF = -1
_WHOLE_NUMBER_FIELDS = ("roots", "feature", "left", "right")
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
        """Give `x` as a table of floats. Raise ValueError if it lacks a column that the trees test."""
        x = np.ascontiguousarray(x, dtype=float)
        if x.ndim != 2 or x.shape[1] <= self.feature.max():
            raise ValueError(f"The trees need {self.feature.max() + 1} columns, but got shape {x.shape}.")
        return x

    def leaves(self, x: np.ndarray) -> np.ndarray:
        """Give the node in which each row ends, as trees by rows. All rows walk down all trees together."""
        x = self.checked(x)
        node = np.repeat(self.roots, len(x))
        walking = np.flatnonzero(self.feature[node] != LEAF)
        while len(walking):
            row = walking % len(x)
            parent = node[walking]
            goes_left = x[row, self.feature[parent]] <= self.threshold[parent]
            child = np.where(goes_left, self.left[parent], self.right[parent])
            node[walking] = child
            walking = walking[self.feature[child] != LEAF]
        return node.reshape(len(self.roots), len(x))

    def mean(self, x: np.ndarray) -> np.ndarray:
        """Give each row's mean answer over the trees."""
        batch_count = 1 + len(x) * len(self.roots) // _WALKS_AT_ONCE
        totals = []
        for batch in np.array_split(self.checked(x), batch_count):
            answers = self.value[self.leaves(batch)]
            totals.append(answers.cumsum(axis=0)[-1])  # In order, so a row rounds alike in any batch.
        return np.concatenate(totals) / len(self.roots)

    def to_state(self) -> State:
        """Give the trees as plain data."""
        return dict(vars(self))

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Rebuild the trees. Raise ValueError unless every walk is sure to end in a leaf of its own tree."""
        try:
            trees = cls(**{field.name: _read_vector(state, field.name) for field in fields(cls)})
        except (KeyError, TypeError) as error:
            raise ValueError(f"The trees are incomplete: {error}") from error
        if not trees._is_sound():
            raise ValueError("The trees' nodes do not fit together.")
        return trees

    def _is_sound(self) -> bool:
        for array in (self.threshold, self.left, self.right, self.value):
            if len(array) != len(self.feature):
                return False
        ends = np.append(self.roots[1:], len(self.feature))
        if self.roots[0] != 0 or (ends <= self.roots).any() or self.feature.min() < LEAF:
            return False
        parents = np.flatnonzero(self.feature != LEAF)
        end_of_own_tree = np.repeat(ends, ends - self.roots)[parents]
        children = np.stack([self.left[parents], self.right[parents]])
        if (children <= parents).any() or (children >= end_of_own_tree).any():
            return False
        return len(np.unique(children)) == children.size


def _read_vector(state: State, name: str) -> np.ndarray:
    number_type = np.int64 if name in _WHOLE_NUMBER_FIELDS else np.float64
    array = np.asarray(state[name]).astype(number_type, casting="safe")
    if array.ndim != 1 or len(array) == 0 or not np.isfinite(array).all():
        raise ValueError(f"The trees' {name} is not a list of numbers.")
    return array
