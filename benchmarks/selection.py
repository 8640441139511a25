"""Speed of feature selection, and Boruta's agreement with BorutaPy.

    python benchmarks/selection.py [TABLE.csv ...] [--borutapy SEEDS]

A table has an ``ID`` column, a 0/1 ``Target`` column and features. Times are CPU seconds on one thread.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import combinations, product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import TypeAdapter
from sklearn.ensemble import RandomForestClassifier
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from radnest.protocol.selection import SelectionSettings, SelectionStep

Data = tuple[np.ndarray, np.ndarray]
SETTINGS = SelectionSettings()
CHAINS = {
    "mann_whitney, spearman, forward": [{"method": name} for name in ("mann_whitney", "spearman", "forward")],
    "pearson, f_test, stepwise": [{"method": name} for name in ("pearson", "f_test", "stepwise")],
    "t_test, mrmr, rfe": [{"method": "t_test"}, {"method": "mrmr", "keep": 20}, {"method": "rfe"}],
}


def synthetic(rows: int, columns: int, related: float) -> Data:
    """Families of eight correlated columns; the share `related` also follows one of six causes."""
    random = np.random.default_rng(0)
    families, causes = random.normal(size=(rows, columns // 8)), random.normal(size=(rows, 6))
    x = families[:, random.integers(columns // 8, size=columns)]
    x += random.normal(size=x.shape) * random.uniform(0.1, 1, columns)
    pull = random.uniform(0, 2, columns) * (random.random(columns) < related)
    x += causes[:, random.integers(6, size=columns)] * pull
    y = 0.6 * causes.sum(axis=1) + random.logistic(size=rows) > 1
    return StandardScaler().fit_transform(x), y.astype(int)


def read(path: Path) -> Data:
    frame = pd.read_csv(path)
    features = frame.drop(columns=["ID", "Target"]).select_dtypes("number")
    x = StandardScaler().fit_transform(features.fillna(features.median()).fillna(0))
    return x, frame["Target"].to_numpy()


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def compiling() -> float:
    from radnest.classifiers.trees.growing import forest_mean, grow_extra_trees
    from radnest.learning.selection.consensus import vote

    x, y = synthetic(40, 16, 1)
    grow = partial(grow_extra_trees, trees=1, min_leaf=5, max_depth=20, columns_tried=1, seed=0)
    trees, growing = timed(grow, x, y, np.ones(len(y)), np.arange(len(y)))
    return growing + timed(forest_mean, trees, x)[1] + timed(vote, x, y, SETTINGS, 0)[1]


def filtered(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    from radnest.learning.selection.filters import apply_filters, auc_distance

    return x[:, apply_filters(x, auc_distance(x, y), SETTINGS)]


def speed(x: np.ndarray, y: np.ndarray) -> dict[str, Any]:
    from radnest.learning.selection.consensus import vote
    from radnest.learning.selection.steps import select

    runs = [timed(vote, x, y, SETTINGS, seed)[1] for seed in range(5 if len(y) < 500 else 1)]
    row = {"size": "{} x {}".format(*x.shape), "filtered": filtered(x, y).shape[1], "vote": np.mean(runs)}
    for name, steps in CHAINS.items() if len(y) < 500 else ():
        row[name] = timed(select, x, y, TypeAdapter(list[SelectionStep]).validate_python(steps), 0)[1]
    return row


def agreement(x: np.ndarray, y: np.ndarray, seeds: int) -> dict[str, Any]:
    """Mean Jaccard overlap of the confirmed sets."""
    from boruta import BorutaPy

    from radnest.learning.selection.boruta import boruta

    def reference(seed: int) -> np.ndarray:
        forest = RandomForestClassifier(max_depth=5, class_weight="balanced")
        return np.flatnonzero(BorutaPy(forest, n_estimators="auto", random_state=seed).fit(x, y).support_)

    def overlap(pairs: Any) -> float:
        return np.mean([len({*a} & {*b}) / len({*a, *b}) if len(a) + len(b) else 1 for a, b in pairs])

    x = filtered(x, y)
    theirs, their_times = zip(*(timed(reference, seed) for seed in range(seeds)), strict=True)
    ours, our_times = zip(*(timed(boruta, x, y, 5, 100, 0.05, seed) for seed in range(20)), strict=True)
    return {
        "BorutaPy with itself": overlap(combinations(theirs, 2)),
        "radnest with BorutaPy": overlap(product(ours, theirs)),
        "BorutaPy confirms": np.mean([len(found) for found in theirs]),
        "radnest confirms": np.mean([len(found) for found in ours]),
        "BorutaPy s": np.mean(their_times),
        "radnest s": np.mean(our_times),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", type=Path)
    parser.add_argument("--borutapy", type=int, default=0, metavar="SEEDS", help="compare instead of timing")
    arguments = parser.parse_args()
    tables = {path.name.split(".")[0]: read(path) for path in arguments.tables}
    with tempfile.TemporaryDirectory() as cache, threadpool_limits(1):
        os.environ["NUMBA_CACHE_DIR"] = cache  # Read when Numba is imported, hence the late imports.
        print(f"Compiling all kernels: {compiling():.1f} s")
        if arguments.borutapy:
            rows = {name: agreement(*data, arguments.borutapy) for name, data in tables.items()}
        else:
            tables["synthetic, the main paper's size"] = synthetic(140, 151, 0.3)
            tables["synthetic, a tenth related"] = synthetic(1300, 2000, 0.1)
            tables["synthetic, half related"] = synthetic(1300, 2000, 0.5)
            rows = {name: speed(*data) for name, data in tables.items()}
    print(pd.DataFrame.from_dict(rows, orient="index").round(2).to_string())


if __name__ == "__main__":
    main()
