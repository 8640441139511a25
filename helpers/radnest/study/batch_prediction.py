"""This module predicts for many new patients' scans on several cores."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from radnest.model.predict import Job
from radnest.model.prediction import Prediction
from radnest.study.parallel import Crashed, Workers, guarded

_FEWEST_WORTH_STARTING_WORKERS = 10


def predict_on_workers(workers: Workers, jobs: Mapping[str, Job]) -> Iterator[tuple[str, Prediction]]:
    """Run each patient's job, and yield their ID with their prediction.

    A patient whose files stop a worker gets the reason in place of a prediction.
    """
    if len(jobs) < _FEWEST_WORTH_STARTING_WORKERS and workers.jobs is None:
        workers = replace(workers, jobs=1)
    for name, result in workers.run("Predicting", jobs, lambda name: partial(guarded, jobs[name])):
        if isinstance(result, Crashed):
            yield name, Prediction(name, doubts=[result.reason])
        else:
            yield name, result
