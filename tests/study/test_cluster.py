"""A real Dask cluster of separate processes, on loopback."""

import os
import signal
from dataclasses import replace
from functools import partial

import pytest
from distributed import Client, LocalCluster
from tqdm import tqdm

from radnest.errors import InputError
from radnest.study.parallel import Crashed, Workers
from tests.studies import QUICK, opened, published
from tests.study.test_other_outcomes import sheet, study_of

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def client():
    from dask import config

    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 60, "memory_limit": 0}
    with (
        config.set({"distributed.scheduler.allowed-failures": 1}),
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster, set_as_default=False) as made,
    ):
        yield made


def test_a_study_ends_the_same_although_a_worker_is_killed(client, small_cohort, trained_folder, tmp_path):
    victims = list(client.run(os.getpid).values())

    class Killing(tqdm):
        def update(self):
            super().update()
            if self.desc == "Measuring" and self.n == 20:
                os.kill(victims[0], signal.SIGKILL)

    study, _ = opened(tmp_path / "study", {**QUICK, "split.test_share": 0.15})
    study.workers = replace(study.workers, bar=Killing, scheduler=client.scheduler.address)
    study.use_table(small_cohort.table)
    study.add_scans(small_cohort.scans)
    study.run("train")
    assert victims[0] not in client.run(os.getpid).values()
    assert published(study.folder.path) == published(trained_folder)


@pytest.mark.parametrize("kind", ["time", "measurement"])
def test_every_kind_of_outcome_is_trained_as_on_one_core(client, tmp_path, kind):
    alone, shared = (study_of(tmp_path / name, kind, sheet(kind)) for name in ("alone", "shared"))
    shared.workers = replace(shared.workers, scheduler=client.scheduler.address)
    for study in (alone, shared):
        study.run("train")
    assert shared.performance().equals(alone.performance())
    assert shared.predictions().equals(alone.predictions())


def test_a_job_that_kills_every_worker_costs_only_itself(client):
    def job_for(name):
        return partial(os._exit, 1) if name == "1" else partial(int, name)

    done = dict(Workers(scheduler=client.scheduler.address).run("Counting", "012", job_for))
    assert isinstance(done.pop("1"), Crashed) and done == {"0": 0, "2": 2}


def test_an_address_that_is_none_is_refused():
    with pytest.raises(InputError, match="No Dask scheduler"):
        dict(Workers(scheduler="nonsense://").run("Counting", "0", lambda name: int))
