"""Synthetic tables, and a whole training run in one call."""

import numpy as np
import pandas as pd

from radnest.learning.dataset import Dataset
from radnest.learning.nested import plan_tasks, run_task
from radnest.packing import pack, unpack
from radnest.protocol.files import load_preset

QUICK = {"validation.repeats": 1, "validation.outer_folds": 3, "validation.inner_folds": 3}


def quick(preset="recommended", **model):
    return load_preset(preset).changed(QUICK | {f"model.{name}": value for name, value in model.items()})


def synthetic(rows=90, width=8, effect=1.5, seed=0):
    """`image0` and, half as much, `age` carry the signal."""
    random = np.random.default_rng(seed)
    y = (random.permutation(rows) < 0.4 * rows).astype(float)
    ids = pd.Index([f"P{number:03}" for number in range(rows)], name="id")
    features = pd.DataFrame(random.normal(size=(rows, width)), ids, [f"image{at}" for at in range(width)])
    kinds = dict.fromkeys(features, "radiomics") | {
        "lacunarity": "fractal",
        "age": "clinical",
        "sex": "clinical",
    }
    features["image0"] += effect * y
    features["lacunarity"] = np.where(random.random(rows) < 0.1, np.nan, random.lognormal(size=rows))
    features["age"] = 60 + 10 * (random.normal(size=rows) + effect / 2 * y)
    features["sex"] = pd.Series(
        random.choice(["female", "male", None], rows, p=[0.55, 0.4, 0.05]), ids, object
    )
    return Dataset(features, pd.Series(y, ids), kinds, volume=pd.Series(random.lognormal(size=rows), ids))


def train(development, protocol):
    tasks = plan_tasks(development, protocol)
    return {task.name: unpack(pack(run_task(task, development, protocol))) for task in tasks}
