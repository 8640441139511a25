"""Timing a whole process from a cold start, with the memory of all its workers."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.0f} CPU s), {self.gigabytes:.2f} GB"


def python(*words: object) -> Cost:
    """Numba's cache starts empty, as on Colab. The memory is the highest sum of resident sizes."""
    with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryFile("w+") as log:
        before, start, peak = _children_cpu(), time.perf_counter(), 0
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        process = psutil.Popen([sys.executable, *map(str, words)], stdout=log, stderr=log, env=environment)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(one.memory_info().rss for one in [process, *process.children(True)]))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.25)
        if process.returncode:
            log.seek(0)
            raise subprocess.SubprocessError(log.read())
        return Cost(time.perf_counter() - start, _children_cpu() - before, peak / 1e9)


def radnest(*words: object) -> Cost:
    return python("-m", "radnest", *words)


def _children_cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
