"""Making sure that every leaf rests on five real patients.

A library counts rows or weights. Synthetic rows and a patient's other lesions would pass for patients there,
and CatBoost sets no least size at all.
"""

import numpy as np

from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.fitted.trees import LEAF, Trees


def pruned(trees: Trees, x: np.ndarray, patients: np.ndarray) -> Trees:
    """Drop each split that sets fewer than five of these patients apart: they go the others' way.

    A node both of whose sides are too small becomes a leaf, with the mean answer of the rows that reach it.
    """
    nodes = len(trees.feature)
    visited, row = _visits(trees, x)
    patient = np.unique(patients, return_inverse=True)[1][row]
    is_large = np.bincount(np.unique(visited + patient * nodes) % nodes, minlength=nodes) >= FEWEST_PATIENTS
    is_large[trees.roots] = True
    if is_large.all():
        return trees
    is_split = trees.feature != LEAF
    left, right = is_split & is_large[trees.left], is_split & is_large[trees.right]
    stand_in = np.select([left & ~right, right & ~left], [trees.left, trees.right], np.arange(nodes))
    while (stand_in[stand_in] != stand_in).any():
        stand_in = stand_in[stand_in]
    kept = is_large & (left == right)
    place = (np.cumsum(kept) - 1)[stand_in]

    tree = np.searchsorted(trees.roots, visited, "right") - 1
    answers = trees.value[trees.leaves(x)][tree, row]
    mean = np.bincount(visited, answers, nodes) / np.maximum(np.bincount(visited, minlength=nodes), 1)
    stays = left & right
    return Trees(
        place[trees.roots],
        np.where(stays, trees.feature, LEAF)[kept],
        np.where(stays, trees.threshold, 0.0)[kept],
        np.where(stays, place[trees.left], LEAF)[kept],
        np.where(stays, place[trees.right], LEAF)[kept],
        np.where(is_split & ~stays, mean, trees.value)[kept],
    )


def _visits(trees: Trees, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every node that a row passes, and that row."""
    node, row = np.repeat(trees.roots, len(x)), np.tile(np.arange(len(x)), len(trees.roots))
    steps = []
    while len(node):
        steps.append((node, row))
        goes_on = trees.feature[node] != LEAF
        node, row = node[goes_on], row[goes_on]
        goes_left = x[row, trees.feature[node]] <= trees.threshold[node]
        node = np.where(goes_left, trees.left[node], trees.right[node])
    nodes, rows = zip(*steps, strict=True)
    return np.concatenate(nodes), np.concatenate(rows)
