"""This module hands jobs to other processes, and keeps what they tell.

Two take the usual jobs, so that the app can still look things up while one of them trains. The threads here
never touch a widget: the app looks at a `BackgroundTask` when the browser asks for news.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from queue import SimpleQueue
from threading import Event, Lock, Thread, Timer
from typing import Any

import psutil

from radnest.app.background.progress import Progress
from radnest.errors import InputError

_PROCESSES = {"usual": 2, "network": 1}
"""The number of processes in each lane. The neural network has one of its own, which keeps it loaded."""
_SECONDS_TO_SAVE_AND_STOP = 0.8
_CRASHED = "The work ended unexpectedly, most likely for lack of memory. Finished work is kept: try again."
_SENTENCES_THAT_BEGIN_WORK = ("Working out", "Writing", "Installing")

Job = Callable[..., Any]
"""A function of a module, which takes `Workers` first. Its arguments and its result must be picklable."""


class FaultError(Exception):
    """A job failed through radnest's own fault. The message is the traceback."""


class BackgroundTask:
    """This is one job with its arguments, from the moment that it is handed in."""

    def __init__(self, job: Job, arguments: Sequence[Any], cores: int | None, lane: str = "usual") -> None:
        self.progress: Progress | None = None
        self.is_stopped = False
        self.finished = Event()
        self._order = pickle.dumps((Path.cwd(), cores, job, arguments))
        self._ending: tuple[str, Any] = ("refusal", _CRASHED)
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = Lock()
        start_processes(lane).put(self)

    def result(self) -> Any:
        """Give the finished job's result, or raise what it raised."""
        kind, content = self._ending
        if kind == "refusal":
            raise InputError(content)
        if kind == "fault":
            raise FaultError(content)
        return content

    def stop(self) -> None:
        """Ask the job to stop, and end its process if it has not done so within a second."""
        with self._lock:
            if self.finished.is_set() or self.is_stopped:
                return
            self.is_stopped = True
            if self._process is None:
                self.finished.set()
                return
            _close_input(self._process)
            timer = Timer(_SECONDS_TO_SAVE_AND_STOP, _kill, [self._process])
            timer.daemon = True
            timer.start()

    def run_in(self, process: "subprocess.Popen[bytes]") -> bool:
        """Have a process do the job, and tell whether it is fit for another."""
        assert process.stdin and process.stdout
        with self._lock:
            if self.is_stopped:
                return True
            self._process = process
        has_ended_well = False
        try:
            pickle.dump(self._order, process.stdin)
            process.stdin.flush()
            while not has_ended_well:
                has_ended_well = self._hear(*pickle.load(process.stdout))
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            _kill(process)
        with self._lock:
            if self.is_stopped:
                _kill(process)
            self.finished.set()
        return has_ended_well and not self.is_stopped

    def _hear(self, kind: str, content: Any) -> bool:
        """Note a piece of news, and tell whether it was the last."""
        if kind == "progress":
            self.progress = content
        elif kind == "said":
            if content.startswith(_SENTENCES_THAT_BEGIN_WORK):
                self.progress = Progress(content)
        else:
            self._ending = (kind, content)
            return True
        return False


@cache
def start_processes(lane: str) -> "SimpleQueue[BackgroundTask]":
    """Start a lane's processes, once for each kernel, and give the queue from which they take tasks."""
    queue: SimpleQueue[BackgroundTask] = SimpleQueue()
    for _ in range(_PROCESSES[lane]):
        Thread(target=_serve, args=(queue,), daemon=True).start()
    return queue


def _serve(queue: "SimpleQueue[BackgroundTask]") -> None:
    """Keep one process at work. One that was stopped, or has died, is replaced."""
    process = _new_process()
    while True:
        task = queue.get()
        if process.poll() is not None:
            process = _new_process()
        if not task.run_in(process):
            _close_input(process)
            process = _new_process()


def _new_process() -> "subprocess.Popen[bytes]":
    """Start a worker that imports this very radnest, and nothing from the working folder."""
    search_path = os.pathsep.join(filter(None, sys.path))
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "radnest.app.background.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": search_path, "MPLBACKEND": "agg"},
        start_new_session=True,  # The notebook's stop button is for its cells, and a session can give way.
    )


def _close_input(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError):
        if process.stdin:
            process.stdin.close()


def _kill(process: "subprocess.Popen[bytes]") -> None:
    """End a process, and all those that it started."""
    if process.poll() is None:
        with suppress(psutil.Error):
            for child in psutil.Process(process.pid).children(recursive=True):
                child.kill()
        process.kill()
    process.wait()
