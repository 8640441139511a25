"""This module runs many independent jobs on several cores, and shows their progress."""

import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, TextIO, TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config
from joblib.externals.loky.process_executor import TerminatedWorkerError
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from radnest.errors import InputError, counted
from radnest.packing import State

if TYPE_CHECKING:
    from radnest.study.cluster import Cluster

Job = Callable[[], Any]
"""A job is a call without arguments that can be pickled, so that another process can make it."""
_Result = TypeVar("_Result")

BAR_FORMAT = "{desc}: {percentage:3.0f}%|{bar}| {n}/{total} [{elapsed} gone, {remaining} left]"
_SECONDS_BETWEEN_UPDATES_ON_SCREEN = 0.5
_SECONDS_BETWEEN_UPDATES_IN_A_LOG = 15
_SECONDS_THAT_COUNT_AS_A_MINUTE = 50


@dataclass(frozen=True)
class Crashed:
    """This stands in for the result of a job that failed for a reason that may pass. It is never stored."""

    reason: str = "The program stopped while working on these files, most likely for lack of memory."


def guarded(work: Callable[..., _Result], *arguments: Any) -> _Result | State | Crashed:
    """Do one patient's work such that their trouble cannot stop the others.

    Bad input gives a `refusal` with its message. Any other error gives `Crashed`.
    """
    from radnest.imaging.threads import one_thread  # Workers that only train do without ITK.

    try:
        with one_thread():
            return work(*arguments)
    except InputError as error:
        return {"refusal": str(error)}
    except Exception as error:
        return Crashed(f"The files could not be processed ({type(error).__name__}: {error}).")


def _in_a_notebook() -> bool:
    """Tell whether output goes to a notebook's cell. Only a kernel replaces the stream with its own."""
    return type(sys.stderr).__module__.startswith("ipykernel")


def _progress_stream() -> TextIO:
    """Give standard error, which keeps progress apart from results; but a notebook would show that in red."""
    if _in_a_notebook():
        return sys.stdout
    return sys.stderr


def _print_progress(sentence: str) -> None:
    print(sentence, file=_progress_stream())


def _text_bar(*items: Any, **options: Any) -> tqdm:
    """Make a progress bar of text. In a log file every update stays, so there it makes few."""
    interval: float = _SECONDS_BETWEEN_UPDATES_IN_A_LOG
    if _in_a_notebook() or sys.stderr.isatty():
        interval = _SECONDS_BETWEEN_UPDATES_ON_SCREEN
    return tqdm(*items, **options, file=_progress_stream(), bar_format=BAR_FORMAT, mininterval=interval)


@dataclass(frozen=True)
class Workers:
    """These settings say where work is done and how it is shown. None of them changes a result."""

    jobs: int | None = None
    """The number of cores to use. None means all."""
    say: Callable[[str], None] = _print_progress
    """Shows a sentence to the user."""
    bar: Callable[..., Any] = _text_bar
    """Makes a progress bar, as `tqdm` does."""
    scheduler: str | None = None
    """The address of a Dask scheduler, whose workers then do the jobs."""

    @property
    def cores(self) -> int:
        """The number of jobs that run at a time."""
        if self.scheduler:
            return self._cluster.cores
        return self.jobs or cpu_count()

    def announce(self, doing: str, count: int, noun: str, seconds_each: float) -> None:
        """Say what is about to be done and how long it should take, as in "Preparing 40 scans. ..."."""
        seconds = count * seconds_each / self.cores
        if seconds < _SECONDS_THAT_COUNT_AS_A_MINUTE:
            estimate = "under a minute"
        else:
            minutes = round(seconds / 60)
            estimate = f"about {counted(minutes, 'minute')}"
        self.say(f"{doing} {counted(count, noun)}. This should take {estimate}.")

    def run(
        self, label: str, names: Iterable[str], job_for: Callable[[str], Job]
    ) -> Iterator[tuple[str, Any]]:
        """Yield each name with the result of its job, in the order in which they finish.

        Jobs are built only as workers come free. A job that kills its worker gives `Crashed`.
        """
        unfinished = dict.fromkeys(names)
        if not unfinished:
            return
        with self.bar(total=len(unfinished), desc=label) as bar, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module=r"joblib\.")
            while unfinished:
                for name, result in self._run_until_a_crash(list(unfinished), job_for):
                    del unfinished[name]
                    bar.update()
                    yield name, result

    def _run_until_a_crash(
        self, names: list[str], job_for: Callable[[str], Job]
    ) -> Iterator[tuple[str, Any]]:
        """Run the jobs. If a worker dies, settle those that were under way, and leave the rest."""
        under_way: dict[str, Job] = {}

        def calls() -> Iterator[Any]:
            for name in names:
                under_way[name] = job_for(name)
                yield delayed(_run_on_one_thread)(name, under_way[name])

        try:
            for name, result in self._results(calls(), self.cores):
                del under_way[name]
                yield name, result
        except TerminatedWorkerError:
            yield from self._run_one_by_one(dict(under_way))

    def _run_one_by_one(self, suspects: Mapping[str, Job]) -> Iterator[tuple[str, Any]]:
        """Run each job alone, to find out which of them kills its worker."""
        for name, job in suspects.items():
            call = delayed(_run_on_one_thread)(name, job)
            try:
                # With one core, joblib would run the job in this very process.
                yield from self._results([call], cores=2)
            except TerminatedWorkerError:
                yield name, Crashed()

    def _results(self, calls: Iterable[Any], cores: int) -> Iterator[tuple[str, Any]]:
        if self.scheduler:
            return self._cluster.results(calls)
        with parallel_config(backend="loky", inner_max_num_threads=1):
            parallel = Parallel(cores, return_as="generator_unordered", batch_size=1, max_nbytes=None)
            return parallel(calls)

    @cached_property
    def _cluster(self) -> "Cluster":
        if not find_spec("distributed"):
            raise InputError('A scheduler needs Dask. Run: pip install "dask[distributed]"')
        from radnest.study.cluster import Cluster

        return Cluster(str(self.scheduler))


def _run_on_one_thread(name: str, job: Job) -> tuple[str, Any]:
    with _thread_pools(len(sys.modules)).limit(limits=1):
        return name, job()


@lru_cache(maxsize=1)
def _thread_pools(imported_modules: int) -> ThreadpoolController:
    """Find the libraries that run threads. That is slow, so it is done again only after a new import."""
    return ThreadpoolController()
