"""Reading the fitted trees of scikit-learn, XGBoost, LightGBM and CatBoost into plain arrays.

Each library stores a tree in its own way. So each has a function that reads one node, given a handle of
the library's own kind, and `_read_trees` walks from the roots to the leaves with that function.
"""

import json
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from radnest.fitted.trees import LEAF, Trees

_Node = float | tuple[int, float, Any, Any]
"""A leaf's value; or a split's column, its threshold, and the handles of its left and right child."""


class _NodeLists(NamedTuple):
    """One tree as scikit-learn and XGBoost store it, with an entry a node. A leaf has a negative child."""

    feature: list[int]
    threshold: list[float]
    left: list[int]
    right: list[int]
    value: list[float]


def read_sklearn_trees(estimators: Iterable[Any]) -> Trees:
    """Read scikit-learn's decision trees. A leaf answers with its weighted fraction of events."""
    roots = []
    for estimator in estimators:
        tree = estimator.tree_
        class_weights = tree.value[:, 0]  # Nodes by classes.
        event_fraction = class_weights[:, 1] / class_weights.sum(axis=1)
        lists = _NodeLists(
            tree.feature.tolist(),
            tree.threshold.tolist(),
            tree.children_left.tolist(),
            tree.children_right.tolist(),
            event_fraction.tolist(),
        )
        roots.append((lists, 0))
    return _for_single_precision(_read_trees(roots, _read_listed_node))


def read_xgboost_trees(booster: Any) -> Trees:
    """Read an XGBoost model. It must have been trained from a base score of ½, whose log-odds are 0."""
    stored = json.loads(booster.save_raw("json"))
    roots = []
    for tree in stored["learner"]["gradient_booster"]["model"]["trees"]:
        lists = _NodeLists(
            feature=tree["split_indices"],
            threshold=tree["split_conditions"],
            left=tree["left_children"],
            right=tree["right_children"],
            value=tree["split_conditions"],  # A leaf keeps its value where a split keeps its threshold.
        )
        roots.append((lists, 0))
    trees = _read_trees(roots, _read_listed_node)
    # XGBoost sends a row left if it is less than the threshold, which is "at most the number before it".
    just_below = np.nextafter(trees.threshold.astype(np.float32), np.float32(-np.inf))
    return _for_single_precision(replace(trees, threshold=just_below.astype(float)))


def read_lightgbm_trees(booster: Any) -> Trees:
    """Read a LightGBM model. It compares in double precision, so its thresholds stay as they are."""
    roots = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    return _read_trees(roots, _read_lightgbm_node)


def read_catboost_trees(model: Any) -> Trees:
    """Read a CatBoost model, which shows its trees only in a file."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.json")
        model.save_model(str(path), format="json")
        stored = json.loads(path.read_text(encoding="utf-8"))
    roots = [(tree, 0, 0) for tree in stored["oblivious_trees"]]
    return _for_single_precision(_read_trees(roots, _read_catboost_node))


def _read_listed_node(handle: tuple[_NodeLists, int]) -> _Node:
    """Read a node whose handle is its tree and its number."""
    tree, node = handle
    if tree.left[node] < 0:
        return float(tree.value[node])
    return tree.feature[node], tree.threshold[node], (tree, tree.left[node]), (tree, tree.right[node])


def _read_lightgbm_node(node: dict) -> _Node:
    if "leaf_value" in node:
        return float(node["leaf_value"])
    return node["split_feature"], node["threshold"], node["left_child"], node["right_child"]


def _read_catboost_node(handle: tuple[dict, int, int]) -> _Node:
    """Read a node whose handle is its tree, its depth, and the number of the first leaf below it.

    CatBoost's trees ask one question at each depth, and the answers are the bits of a leaf's number.
    """
    tree, depth, leaf = handle
    splits = tree["splits"] or ()
    if depth == len(splits):
        return float(tree["leaf_values"][leaf])
    column = splits[depth]["float_feature_index"]
    threshold = float(np.float32(splits[depth]["border"]))
    return column, threshold, (tree, depth + 1, leaf), (tree, depth + 1, leaf + 2**depth)


def _read_trees(root_handles: Iterable[Any], read_node: Callable[[Any], _Node]) -> Trees:
    """Number the nodes of each tree breadth first, so that a child always comes after its parent."""
    roots = []
    nodes: list[tuple[int, float, int, int, float]] = []  # Feature, threshold, left, right and value.
    for root_handle in root_handles:
        root = len(nodes)
        roots.append(root)
        queue = [root_handle]
        for handle in queue:  # The queue grows while it is read.
            node = read_node(handle)
            if isinstance(node, tuple):
                column, threshold, left_handle, right_handle = node
                left = root + len(queue)
                nodes.append((column, threshold, left, left + 1, 0.0))
                queue += (left_handle, right_handle)
            else:
                nodes.append((LEAF, 0.0, LEAF, LEAF, node))
    arrays = [np.array(entries) for entries in zip(*nodes, strict=True)]
    return Trees(np.array(roots), *arrays)


def _for_single_precision(trees: Trees) -> Trees:
    """Move the thresholds so that a number goes the way that it would if first rounded to 32 bits.

    These libraries round their input, and a frozen model does not. The new threshold lies midway between
    the last 32-bit number that goes left and the first that goes right, which is where rounding changes.
    """
    nearest = trees.threshold.astype(np.float32)
    last_left = np.where(nearest > trees.threshold, np.nextafter(nearest, np.float32(-np.inf)), nearest)
    first_right = np.nextafter(last_left, np.float32(np.inf))
    return replace(trees, threshold=(last_left.astype(float) + first_right) / 2)
