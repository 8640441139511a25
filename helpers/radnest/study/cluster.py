"""This module sends jobs to a Dask cluster, through joblib."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import Any

from distributed import Client, KilledWorker
from joblib import Parallel
from joblib._dask import DaskDistributedBackend
from joblib.externals.loky.process_executor import TerminatedWorkerError

from radnest import __version__
from radnest.errors import InputError

_PATIENCE_SECONDS = 10


class Cluster:
    """A connection to a Dask scheduler whose workers will give the same results as this machine."""

    def __init__(self, address: str) -> None:
        try:
            self._client = Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
            self._client.wait_for_workers(1, _PATIENCE_SECONDS)
        except (OSError, ValueError):
            raise InputError(f"No Dask scheduler with a worker answers at {address}.") from None

        # Limits on threads hold for a whole process, and the result of N4 depends on them.
        if max(self._client.nthreads().values()) > 1:
            raise InputError("Each Dask worker must have one thread. Start them with --nthreads 1.")

        try:
            versions = set(self._client.run(_installed_version).values())
        except ImportError:
            versions = set()
        if versions != {__version__}:
            raise InputError(f"Each Dask worker needs radnest {__version__}, as on this machine.")

    @property
    def cores(self) -> int:
        """The number of workers that are alive, or 1 while there is none."""
        return max(len(self._client.nthreads()), 1)

    def results(self, calls: Iterable[Any]) -> Iterator[Any]:
        """Yield the results of joblib's delayed calls as they finish.

        Dask moves a dead worker's jobs to other workers, and gives up on a job that keeps killing them. That
        is raised as the error which a dead worker on this machine gives.
        """
        backend = _DaskBackend(client=self._client)
        try:
            parallel = Parallel(n_jobs=-1, backend=backend, return_as="generator_unordered", batch_size=1)
            yield from parallel(calls)
        except KilledWorker as error:
            raise TerminatedWorkerError(str(error)) from None


class _DaskBackend(DaskDistributedBackend):
    """This is joblib's link to Dask, mended for workers that die."""

    def effective_n_jobs(self, n_jobs: int) -> int:
        """Count at least two workers. With only one alive, joblib would run the jobs in this process."""
        return max(len(self.client.nthreads()), 2)

    def submit(self, func: Callable[[], Any], callback: Callable[[Any], object]) -> Future:
        """Start a job, and report its failure. joblib would wait for ever for one that Dask has given up."""

        def report_failure(done: Future) -> None:
            error = done.exception()
            if error:
                callback(error)

        future = super().submit(func, callback)
        future.add_done_callback(report_failure)
        return future


def _installed_version() -> str:
    return __version__
