"""Running the whole procedure again and again: on random splits, and on shuffled outcomes.

Both use the development set alone, and neither has a say in the final model.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from radnest.columns import FINAL_MODEL
from radnest.learning.candidate_models import CandidateModels, Options, Part, distinct, parts_of
from radnest.learning.dataset import Dataset
from radnest.learning.validation.folds import draw_folds
from radnest.learning.validation.nested import OuterFold, outer_folds, run_task, tasks_for
from radnest.learning.validation.results import NestedResults
from radnest.outcomes.kind import OutcomeTable
from radnest.packing import State
from radnest.protocol import Protocol

_TENTHS_HELD_OUT = (0, 3, 6)
"""A random split draws ten stratified folds and holds these out, which makes it 7:3."""
_SPLIT_STREAM = 1001
_SHUFFLE_STREAM = 1002
"""Splits and shuffles have streams of random numbers of their own, beyond any repeat's."""


def plan_reruns(development: Dataset, protocol: Protocol) -> dict[str, Callable[[], State]]:
    """Give a job for each random split and each permutation that the protocol asks for, by name."""
    jobs: dict[str, Callable[[], State]] = {}
    for number in range(1, protocol.validation.random_splits + 1):
        jobs[f"split{number}"] = partial(_run_random_split, number, development, protocol)
    for number in range(1, protocol.validation.permutations + 1):
        jobs[f"permutation{number}"] = partial(_run_permutation, number, development, protocol)
    return jobs


def split_table(nested: NestedResults) -> pd.DataFrame:
    """Give, for each random `split` and each `model`, the main measure in the 30% that were held out."""
    rows = []
    for number in range(1, nested.protocol.validation.random_splits + 1):
        for model, value in nested.states[f"split{number}"].items():
            rows.append((number, model, value))
    return pd.DataFrame(rows, columns=["split", "model", nested.data.outcome_kind.measure])


def permutation_table(nested: NestedResults) -> pd.DataFrame:
    """Give each `permutation` with its nested measure. Number 0 is the real outcomes, in the first repeat."""
    measure = nested.data.outcome_kind.measure
    values = [_mean_main_measure(nested, nested.first_repeat, nested.models.final_options)]
    for number in range(1, nested.protocol.validation.permutations + 1):
        values.append(nested.states[f"permutation{number}"][measure])
    return pd.DataFrame({"permutation": range(len(values)), measure: values})


def permutation_p(values: pd.Series) -> float:
    """Give the fraction of runs that did as well as the first, which had the real outcomes.

    That run counts too, so p is never 0.
    """
    return float((values >= values.iloc[0] - 1e-12).mean())


def shuffled_outcomes(data: Dataset, random: np.random.Generator) -> OutcomeTable:
    """Let patients swap the outcomes of all their rows with patients who have as many rows."""
    patients = data.patients
    rows_by_patient = np.argsort(patients, kind="stable")
    rows_of_own_patient = np.bincount(patients)[patients][rows_by_patient]
    donor = np.arange(len(data))
    for size in np.unique(rows_of_own_patient):
        rows = rows_by_patient[rows_of_own_patient == size].reshape(-1, size)  # Patients by their rows.
        donor[rows] = random.permutation(rows)
    ids = data.features.index
    return data.outcome.loc[ids[donor]].set_axis(ids)


def _run_random_split(number: int, development: Dataset, protocol: Protocol) -> State:
    """Train the final, named and baseline models on a random 70%, and judge each on the rest."""
    data = development.shuffled(protocol.seed)
    random = np.random.default_rng([protocol.seed, _SPLIT_STREAM, number])
    tenth = draw_folds(data.strata, data.patients, 10, random)
    fold = OuterFold(_SPLIT_STREAM, number, np.isin(tenth, _TENTHS_HELD_OUT))

    candidates = CandidateModels.of(development, protocol.model)
    models: dict[str, Options] = {FINAL_MODEL: candidates.final_options}
    for name, model in candidates.other_named.items():
        models[name] = [[model]]
    models.update(candidates.baselines)
    parts = []
    for options in models.values():
        parts += parts_of(options)

    results = _fit_in_folds(parts, [fold], development, protocol)
    return {name: _mean_main_measure(results, [fold], options) for name, options in models.items()}


def _run_permutation(number: int, development: Dataset, protocol: Protocol) -> State:
    """Run one repeat of the final model's nested validation, selection included, on shuffled outcomes."""
    random = np.random.default_rng([protocol.seed, _SHUFFLE_STREAM, number])
    data = replace(development, outcome=shuffled_outcomes(development.shuffled(protocol.seed), random))
    folds = [fold for fold in outer_folds(data.shuffled(protocol.seed), protocol) if fold.repeat == 1]
    options = CandidateModels.of(data, protocol.model).final_options
    results = _fit_in_folds(parts_of(options), folds, data, protocol)
    return {data.outcome_kind.measure: _mean_main_measure(results, folds, options)}


def _fit_in_folds(
    parts: Iterable[Part], folds: list[OuterFold], data: Dataset, protocol: Protocol
) -> NestedResults:
    tasks = tasks_for(distinct(parts), folds, kept_by_repeat={})
    states = {task.name: run_task(task, data, protocol) for task in tasks}
    return NestedResults(states, data, protocol)


def _mean_main_measure(results: NestedResults, folds: list[OuterFold], options: Options) -> float:
    values = []
    for fold in folds:
        predictions = results.model(fold, options).held_out_predictions()
        values.append(results.data.outcome_kind.main_measure(results.y[fold.held_out], predictions))
    return float(pd.Series(values).mean())
