"""Running the procedure again and again: on random splits, and on shuffled outcomes.

Both use the development set alone, and neither has a say in the delivered model.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from radnest.learning.candidate_models import CandidateModels, Options, key, parts_of
from radnest.learning.dataset import Dataset
from radnest.learning.validation.folds import draw_folds
from radnest.learning.validation.nested import Fold, outer_folds, run_task, tasks_for
from radnest.learning.validation.results import NestedResults
from radnest.packing import State
from radnest.protocol import Protocol
from radnest.stats.auc import auc

_TENTHS_HELD_OUT = 3
_SPLITS, _SHUFFLES = 1001, 1002
"""Their own streams of random numbers, beyond any repeat's."""


def plan_reruns(development: Dataset, protocol: Protocol) -> dict[str, Callable[[], State]]:
    settings = protocol.validation
    return {
        f"{name}{number}": partial(work, number, development, protocol)
        for name, work, count in (
            ("split", _random_split, settings.random_splits),
            ("permutation", _permutation, settings.permutations),
        )
        for number in range(1, count + 1)
    }


def split_table(done: NestedResults) -> pd.DataFrame:
    """`split`, `model` and its `auc` in the 30% held out."""
    rows = [
        (number, model, value)
        for number in range(1, done.protocol.validation.random_splits + 1)
        for model, value in done.states[f"split{number}"].items()
    ]
    return pd.DataFrame(rows, columns=["split", "model", "auc"])


def permutation_table(done: NestedResults) -> pd.DataFrame:
    """`permutation` and its nested `auc`. Number 0 is the real outcomes, in the first repeat's folds."""
    first = [fold for fold in done.outer if fold.repeat == 1]
    count = done.protocol.validation.permutations
    shuffled = [done.states[f"permutation{number}"]["auc"] for number in range(1, count + 1)]
    aucs = [_mean_auc(done, first, done.lineup.options), *shuffled]
    return pd.DataFrame({"permutation": range(count + 1), "auc": aucs})


def permutation_p(table: pd.DataFrame) -> float:
    """The real outcomes count as one of the shuffles, so p is never 0."""
    return float((table["auc"] >= table["auc"].iloc[0] - 1e-12).mean())


def shuffled_outcomes(data: Dataset, random: np.random.Generator) -> pd.Series:
    """Patients swap all their rows' outcomes with patients who have as many rows."""
    y, patients = data.y, data.patients
    order = np.argsort(patients, kind="stable")
    sizes = np.bincount(patients)[patients][order]
    for size in np.unique(sizes):
        rows = order[sizes == size].reshape(-1, size)
        y[rows] = y[random.permutation(rows)]
    return pd.Series(y, data.features.index, float)


def _random_split(number: int, development: Dataset, protocol: Protocol) -> State:
    data, lineup = development.shuffled(protocol.seed), CandidateModels.of(development, protocol.model)
    tenth = draw_folds(data.y, data.patients, 10, np.random.default_rng([protocol.seed, _SPLITS, number]))
    fold = Fold(_SPLITS, number, np.isin(tenth, np.arange(_TENTHS_HELD_OUT) * 3))
    others = {name: [[model]] for name, model in lineup.others.items()}
    models: dict[str, Options] = {"delivered": lineup.options, **others, **lineup.baselines}
    done = _run(list(models.values()), [fold], development, protocol)
    return {name: _mean_auc(done, [fold], options) for name, options in models.items()}


def _permutation(number: int, development: Dataset, protocol: Protocol) -> State:
    random = np.random.default_rng([protocol.seed, _SHUFFLES, number])
    data = replace(development, outcome=shuffled_outcomes(development.shuffled(protocol.seed), random))
    folds = [fold for fold in outer_folds(data.shuffled(protocol.seed), protocol) if fold.repeat == 1]
    options = CandidateModels.of(data, protocol.model).options
    return {"auc": _mean_auc(_run([options], folds, data, protocol), folds, options)}


def _run(models: list[Options], folds: list[Fold], data: Dataset, protocol: Protocol) -> NestedResults:
    parts = {key(part): part for options in models for part in parts_of(options)}
    states = {task.name: run_task(task, data, protocol) for task in tasks_for(parts.values(), folds)}
    return NestedResults(states, data, protocol)


def _mean_auc(done: NestedResults, folds: list[Fold], options: Options) -> float:
    aucs = [auc(done.y[fold.held_out], done.model(fold, options).held_out_probability()) for fold in folds]
    return float(pd.Series(aucs).mean())
