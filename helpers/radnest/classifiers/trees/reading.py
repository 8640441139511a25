"""Reading the fitted trees of scikit-learn, XGBoost, LightGBM and CatBoost into plain arrays."""

import json
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from radnest.fitted.trees import LEAF, Trees

Node = float | tuple[int, float, Any, Any]
"""A leaf's value; or a column, its threshold, and the library's own handles of the left and right child."""


def read_sklearn_trees(estimators: Iterable[Any]) -> Trees:
    """A leaf answers with its share of class 1."""

    def arrays(tree: Any) -> list[list]:
        share = tree.value[:, 0, 1] / tree.value[:, 0].sum(axis=1)
        return [
            part.tolist()
            for part in (tree.feature, tree.threshold, tree.children_left, tree.children_right, share)
        ]

    return _for_single_precision(_walked(((arrays(one.tree_), 0) for one in estimators), _from_arrays))


def read_xgboost_trees(booster: Any) -> Trees:
    """It must have been trained from a base score of ½, whose log-odds are 0."""
    names = ("split_indices", "split_conditions", "left_children", "right_children", "split_conditions")
    stored = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]
    trees = _walked((([tree[name] for name in names], 0) for tree in stored), _from_arrays)
    below = np.nextafter(trees.threshold.astype(np.float32), np.float32(-np.inf))  # XGBoost asks "less than".
    return _for_single_precision(replace(trees, threshold=below.astype(float)))


def read_lightgbm_trees(booster: Any) -> Trees:
    def read(node: dict) -> Node:
        if "leaf_value" in node:
            return float(node["leaf_value"])
        return node["split_feature"], node["threshold"], node["left_child"], node["right_child"]

    return _walked((tree["tree_structure"] for tree in booster.dump_model()["tree_info"]), read)


def read_catboost_trees(model: Any) -> Trees:
    """Its trees ask one question at each depth, and the answers are the bits of a leaf's number."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.json")
        model.save_model(str(path), format="json")
        stored = json.loads(path.read_text(encoding="utf-8"))

    def read(node: tuple[dict, int, int]) -> Node:
        tree, depth, leaf = node
        if depth == len(tree["splits"] or ()):
            return float(tree["leaf_values"][leaf])
        split = tree["splits"][depth]
        children = (tree, depth + 1, leaf), (tree, depth + 1, leaf + 2**depth)
        return split["float_feature_index"], float(np.float32(split["border"])), *children

    return _for_single_precision(_walked(((tree, 0, 0) for tree in stored["oblivious_trees"]), read))


def _from_arrays(node: tuple[list[list], int]) -> Node:
    arrays, at = node
    feature, threshold, left, right, value = arrays
    if left[at] < 0:
        return float(value[at])
    return feature[at], threshold[at], (arrays, left[at]), (arrays, right[at])


def _walked(tops: Iterable[Any], read: Callable[[Any], Node]) -> Trees:
    roots: list[int] = []
    nodes: list[tuple[int, float, int, int, float]] = []
    for top in tops:
        roots.append(len(nodes))
        queue = [top]
        for handle in queue:
            node = read(handle)
            if isinstance(node, tuple):
                child = roots[-1] + len(queue)
                nodes.append((node[0], node[1], child, child + 1, 0.0))
                queue += node[2:]
            else:
                nodes.append((LEAF, 0.0, LEAF, LEAF, node))
    return Trees(np.array(roots), *map(np.array, zip(*nodes, strict=True)))


def _for_single_precision(trees: Trees) -> Trees:
    """Thresholds that send a number the way that it would go if it were first rounded to 32 bits."""
    nearest = trees.threshold.astype(np.float32)
    last_left = np.where(nearest > trees.threshold, np.nextafter(nearest, np.float32(-np.inf)), nearest)
    first_right = np.nextafter(last_left, np.float32(np.inf))
    return replace(trees, threshold=(last_left.astype(float) + first_right) / 2)
