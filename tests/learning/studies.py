"""Synthetic tables, and a whole training run in one call."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from radnest.columns import record_columns
from radnest.learning.dataset import Dataset
from radnest.learning.validation.nested import plan_tasks, run_task
from radnest.learning.validation.reruns import plan_reruns
from radnest.outcomes.measurement.kind import MeasuredOutcome
from radnest.outcomes.time_to_event.kind import TimeToEvent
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
    return Dataset(
        features, pd.Series(y, ids), record_columns(kinds), volume=pd.Series(random.lognormal(size=rows), ids)
    )


RELATED = ["cyberknife-sfs", "invasion-nomogram", "metastasis-velocity", "grade-grid"]


def smaller(preset):
    """Changes that keep every part of a preset, with a small budget. TabPFN has tests of its own."""
    settings = load_preset(preset).model_dump(mode="json")["model"]
    for design in settings["named"].values():
        if design.get("search"):
            design.update(trials=2, search=design["search"] | {"trees": [15], "min_child_weight": [1.25]})
        if "selections" in design:
            design["selections"] = design["selections"][:2]
    few = {name: [{"trees": 6}] for name in ("random_forest", "xgboost", "lightgbm", "catboost")}
    return QUICK | {
        "validation.inner_repeats": 1,
        "validation.random_splits": min(load_preset(preset).validation.random_splits, 2),
        "model.named": settings["named"],
        "model.classifiers": [name for name in settings["classifiers"] if name != "tabpfn"],
        "model.candidates": settings["candidates"] | few,
    }


def small(preset, **changes):
    return load_preset(preset).changed(smaller(preset) | changes)


def with_regions(data):
    """Some columns move to a rim and an edge. There are three sites, and half the rows are read twice."""
    names = {"image1": "rim_a", "image2": "rim_b", "image3": "edge_a", "image4": "edge_b"}
    features, random = data.features.rename(columns=names), np.random.default_rng(len(data))
    kinds = {names.get(name, name): record.group for name, record in data.records.items()}
    images = features[[name for name in features if kinds[name] == "radiomics"]].iloc[::2]
    noise = np.where(images.columns == "image5", 3, 0.05)
    second = images + noise * random.normal(size=images.shape)
    sites = pd.Series(np.array(["A", "B", "C"])[np.arange(len(data)) % 3], features.index, object)
    return replace(data, features=features, records=record_columns(kinds), sites=sites, replicates=(second,))


def train(development, protocol):
    tasks = plan_tasks(development, protocol)
    jobs = {task.name: partial(run_task, task, development, protocol) for task in tasks}
    return {name: unpack(pack(job())) for name, job in (jobs | plan_reruns(development, protocol)).items()}


def of_kind(data, name):
    """The same rows with another kind of outcome, which follows from the yes or no."""
    noise = np.random.default_rng(len(data)).normal(size=len(data))
    if name == "time":
        months = np.exp(3.5 - 1.5 * data.outcome + 0.4 * noise)
        outcome = pd.DataFrame({"outcome": (months < 40).astype(int), "months": months.clip(upper=40)})
        return replace(data, outcome=outcome, outcome_kind=TimeToEvent(horizon=12))
    if name == "measurement":
        return replace(data, outcome=20 * data.outcome + 5 * noise, outcome_kind=MeasuredOutcome())
    return data
