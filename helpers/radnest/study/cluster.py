"""Sending jobs to a Dask cluster, through joblib."""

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
    def __init__(self, address: str) -> None:
        try:
            self._client = Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
            self._client.wait_for_workers(1, _PATIENCE_SECONDS)
        except (OSError, ValueError):
            raise InputError(f"No Dask scheduler with a worker answers at {address}.") from None
        if max(self._client.nthreads().values()) > 1:  # Limits on threads are per process, and N4 needs them.
            raise InputError("Each Dask worker must have one thread. Start them with --nthreads 1.")
        try:
            versions = set(self._client.run(_version).values())
        except ImportError:
            versions = set()
        if versions != {__version__}:
            raise InputError(f"Each Dask worker needs radnest {__version__}, as on this machine.")

    @property
    def cores(self) -> int:
        return max(len(self._client.nthreads()), 1)

    def results(self, calls: Iterable[Any]) -> Iterator[Any]:
        """Dask moves a dead worker's jobs to others, and gives up on one that keeps killing them."""
        backend = _Backend(client=self._client)
        try:
            yield from Parallel(-1, backend, return_as="generator_unordered", batch_size=1)(calls)
        except KilledWorker as error:
            raise TerminatedWorkerError(str(error)) from None


class _Backend(DaskDistributedBackend):
    def effective_n_jobs(self, n_jobs: int) -> int:
        """While only one worker is alive, joblib would run the jobs in this very process."""
        return max(len(self.client.nthreads()), 2)

    def submit(self, func: Callable[[], Any], callback: Callable[[Any], object]) -> Future:
        """joblib would wait for ever for a job that Dask has given up on."""
        future = super().submit(func, callback)
        future.add_done_callback(lambda done: done.exception() and callback(done.exception()))
        return future


def _version() -> str:
    return __version__
