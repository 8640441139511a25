"""Making sure that every leaf of a tree rests on five real patients.

A library counts rows or weights. Synthetic rows and a patient's other lesions would pass for patients there,
and CatBoost sets no least size at all.
"""

import numpy as np

from radnest.classifiers.sample import Sample
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.fitted.trees import LEAF, Trees


def prune_small_leaves(trees: Trees, sample: Sample) -> Trees:
    """Drop each split that sets fewer than five of the sample's real patients apart.

    Those few patients then go the same way as the others. A node both of whose sides are too small becomes
    a leaf, with the mean answer of the rows that reach it. Trees that need no pruning are given back as is.
    """
    x = sample.x[sample.real]
    nodes = len(trees.feature)
    visited_node, visiting_row = _visits(trees, x)
    visiting_patient = np.unique(sample.patients[sample.real], return_inverse=True)[1][visiting_row]
    is_large = _patients_in_each_node(visited_node, visiting_patient, nodes) >= FEWEST_PATIENTS
    is_large[trees.roots] = True
    if is_large.all():
        return trees

    is_split = trees.feature != LEAF
    left_is_large = is_split & is_large[trees.left]
    right_is_large = is_split & is_large[trees.right]
    stays_a_split = left_is_large & right_is_large
    becomes_a_leaf = is_split & ~stays_a_split
    # A split with just one large side is skipped. Every other large node is kept, as a split or a leaf.
    is_kept = is_large & (left_is_large == right_is_large)
    replacement = _replacements(trees, left_is_large, right_is_large)
    new_number = (np.cumsum(is_kept) - 1)[replacement]

    mean_answer = _mean_answers(trees, x, visited_node, visiting_row)
    return Trees(
        roots=new_number[trees.roots],
        feature=np.where(stays_a_split, trees.feature, LEAF)[is_kept],
        threshold=np.where(stays_a_split, trees.threshold, 0.0)[is_kept],
        left=np.where(stays_a_split, new_number[trees.left], LEAF)[is_kept],
        right=np.where(stays_a_split, new_number[trees.right], LEAF)[is_kept],
        value=np.where(becomes_a_leaf, mean_answer, trees.value)[is_kept],
    )


def _visits(trees: Trees, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Walk every row down every tree. Give two arrays with an entry for each node passed: node and row."""
    node = np.repeat(trees.roots, len(x))
    row = np.tile(np.arange(len(x)), len(trees.roots))
    nodes_by_depth = []
    rows_by_depth = []
    while len(node):
        nodes_by_depth.append(node)
        rows_by_depth.append(row)
        goes_on = trees.feature[node] != LEAF
        node = node[goes_on]
        row = row[goes_on]
        goes_left = x[row, trees.feature[node]] <= trees.threshold[node]
        node = np.where(goes_left, trees.left[node], trees.right[node])
    return np.concatenate(nodes_by_depth), np.concatenate(rows_by_depth)


def _patients_in_each_node(visited_node: np.ndarray, visiting_patient: np.ndarray, nodes: int) -> np.ndarray:
    """Count the different patients who reach each node."""
    # One number stands for a pair of patient and node, so that a patient's second lesion is a repeat.
    pairs = np.unique(visited_node + visiting_patient * nodes)
    return np.bincount(pairs % nodes, minlength=nodes)


def _replacements(trees: Trees, left_is_large: np.ndarray, right_is_large: np.ndarray) -> np.ndarray:
    """Give the node that takes each node's place: itself, or what is kept of its one large side."""
    only_left = left_is_large & ~right_is_large
    only_right = right_is_large & ~left_is_large
    itself = np.arange(len(trees.feature))
    replacement = np.select([only_left, only_right], [trees.left, trees.right], itself)
    # A child that steps in may be skipped in its turn.
    while (replacement[replacement] != replacement).any():
        replacement = replacement[replacement]
    return replacement


def _mean_answers(
    trees: Trees, x: np.ndarray, visited_node: np.ndarray, visiting_row: np.ndarray
) -> np.ndarray:
    """Give, for each node, the mean of what its tree answers for the rows that reach it (0 if none does)."""
    nodes = len(trees.feature)
    visited_tree = np.searchsorted(trees.roots, visited_node, "right") - 1
    answers = trees.value[trees.leaves(x)]  # Trees by rows.
    totals = np.bincount(visited_node, answers[visited_tree, visiting_row], nodes)
    rows = np.bincount(visited_node, minlength=nodes)
    return totals / np.maximum(rows, 1)
