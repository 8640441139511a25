"""Predicting for many scans on several cores."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from radnest.model.predict import Job
from radnest.model.prediction import Prediction
from radnest.study.parallel import Crashed, Workers, guarded

_FEWEST_WORTH_STARTING_WORKERS = 10


def on_workers(workers: Workers, jobs: Mapping[str, Job]) -> Iterator[tuple[str, Prediction]]:
    """A patient whose files stop a worker gets no probability, and the reason."""
    if len(jobs) < _FEWEST_WORTH_STARTING_WORKERS and workers.jobs is None:
        workers = replace(workers, jobs=1)
    for name, result in workers.run("Predicting", jobs, lambda name: partial(guarded, jobs[name])):
        yield name, Prediction(name, doubts=[result.reason]) if isinstance(result, Crashed) else result
