"""Running many independent jobs on several cores, with progress shown."""

import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config
from joblib.externals.loky.process_executor import TerminatedWorkerError
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from radnest.errors import InputError, counted
from radnest.packing import State

if TYPE_CHECKING:
    from radnest.study.cluster import Cluster

Job = Callable[[], Any]
"""A picklable call without arguments."""
_Result = TypeVar("_Result")

BAR_FORMAT = "{desc}: {percentage:3.0f}%|{bar}| {n}/{total} [{elapsed} gone, {remaining} left]"


@dataclass(frozen=True)
class Crashed:
    """In place of a job's result: it failed for a reason that may pass, so the failure is not stored."""

    reason: str = "The program stopped while working on these files, most likely for lack of memory."


def guarded(work: Callable[..., _Result], *arguments: Any) -> _Result | State | Crashed:
    """One patient's trouble must not stop the others. Bad input becomes a `refusal`."""
    from radnest.imaging.threads import one_thread  # Workers that only train do without ITK.

    try:
        with one_thread():
            return work(*arguments)
    except InputError as error:
        return {"refusal": str(error)}
    except Exception as error:
        return Crashed(f"The files could not be processed ({type(error).__name__}: {error}).")


def _to_stderr(sentence: str) -> None:
    print(sentence, file=sys.stderr)


def _text_bar(*items: Any, **options: Any) -> tqdm:
    """In a log file every update stays, so there are few."""
    return tqdm(*items, **options, bar_format=BAR_FORMAT, mininterval=0.5 if sys.stderr.isatty() else 15)


@dataclass(frozen=True)
class Workers:
    """How work is done and shown. Nothing here changes a result."""

    jobs: int | None = None
    say: Callable[[str], None] = _to_stderr
    bar: Callable[..., Any] = _text_bar
    scheduler: str | None = None
    """The address of a Dask scheduler, whose workers then do the jobs."""

    @property
    def cores(self) -> int:
        return self._cluster.cores if self.scheduler else self.jobs or cpu_count()

    def announce(self, doing: str, count: int, noun: str, seconds_each: float) -> None:
        seconds = count * seconds_each / self.cores
        estimate = "under a minute" if seconds < 50 else f"about {counted(round(seconds / 60), 'minute')}"
        self.say(f"{doing} {counted(count, noun)}. This should take {estimate}.")

    def run(
        self, label: str, names: Iterable[str], job_for: Callable[[str], Job]
    ) -> Iterator[tuple[str, Any]]:
        """Each name with its job's result, as they finish. Jobs are built only as workers come free."""
        left = dict.fromkeys(names)
        if not left:
            return
        with self.bar(total=len(left), desc=label) as bar, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module=r"joblib\.")
            while left:
                for name, result in self._until_a_crash(list(left), job_for):
                    del left[name]
                    bar.update()
                    yield name, result

    def _until_a_crash(self, names: list[str], job_for: Callable[[str], Job]) -> Iterator[tuple[str, Any]]:
        under_way: dict[str, Job] = {}

        def calls() -> Iterator[Any]:
            for name in names:
                under_way[name] = job_for(name)
                yield delayed(_single_threaded)(name, under_way[name])

        try:
            for name, result in self._results(calls(), self.cores):
                del under_way[name]
                yield name, result
        except TerminatedWorkerError:
            yield from self._one_by_one(dict(under_way))

    def _one_by_one(self, suspects: Mapping[str, Job]) -> Iterator[tuple[str, Any]]:
        for name, job in suspects.items():
            try:
                # With one core joblib would run the job in this very process.
                yield from self._results([delayed(_single_threaded)(name, job)], cores=2)
            except TerminatedWorkerError:
                yield name, Crashed()

    def _results(self, calls: Iterable[Any], cores: int) -> Iterator[tuple[str, Any]]:
        if self.scheduler:
            return self._cluster.results(calls)
        with parallel_config(backend="loky", inner_max_num_threads=1):
            return Parallel(cores, return_as="generator_unordered", batch_size=1, max_nbytes=None)(calls)

    @cached_property
    def _cluster(self) -> "Cluster":
        if not find_spec("distributed"):
            raise InputError('A scheduler needs Dask. Run: pip install "dask[distributed]"')
        from radnest.study.cluster import Cluster

        return Cluster(str(self.scheduler))


def _single_threaded(name: str, job: Job) -> tuple[str, Any]:
    with threadpool_limits(1):
        return name, job()
